"""Every error that everwhen raises.

EverwhenError
├── InvalidArgumentError    also a ValueError: a bad argument, a bad file or a limit passed
├── StoreError              the store can't be opened, read or written
├── EmbedderError           the embedder failed, or its model can't be had
├── DistillerError          the distiller failed while flush() waited for it
└── MissingExtraError       also an ImportError: an optional package is not installed

None derives from RuntimeError, which LlamaIndex reports as "Detected nested async".
"""


class EverwhenError(Exception):
    """The base of every error that everwhen raises."""


class InvalidArgumentError(EverwhenError, ValueError):
    """An argument or an input file can't be used. Nothing was written."""


class StoreError(EverwhenError):
    """The store can't be opened, read or written."""


class EmbedderError(EverwhenError):
    """The embedder failed, or its model can't be had."""


class DistillerError(EverwhenError):
    """The distiller failed. Nothing is lost: its turns are stored, and can be recalled."""


class MissingExtraError(EverwhenError, ImportError):
    """A feature needs an extra that is not installed."""

    @classmethod
    def naming(cls, extra: str, feature: str) -> "MissingExtraError":
        """Say which extra `feature` needs, and how to install it."""
        return cls(
            f'{feature} needs everwhen\'s "{extra}" extra. '
            f'From a checkout of everwhen, run: pip install ".[{extra}]"'
        )
