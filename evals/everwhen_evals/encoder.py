"""The encoder that the evals use."""

from collections.abc import Sequence

from platformdirs import user_cache_path

from everwhen import LocalEmbedder


def cached_embedder() -> LocalEmbedder:
    """The default encoder, with its output kept between runs."""
    return LocalEmbedder(cache_dir=user_cache_path("everwhen") / "evals")


class HistoryCachingEmbedder:
    """Caches a history but never a question, so that each system's search pays for encoding."""

    name = LocalEmbedder.name

    def __init__(self) -> None:
        self.asking = False
        self._cached, self._plain = cached_embedder(), LocalEmbedder()

    def embed(self, texts: Sequence[str]) -> list[list[float]]:
        """A unit vector for each text."""
        return (self._plain if self.asking else self._cached).embed(texts)
