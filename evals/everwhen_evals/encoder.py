"""The encoder that the evals use."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from tempfile import TemporaryDirectory
from typing import Any

from platformdirs import user_cache_path

from everwhen import Embedder, LocalEmbedder, Memory

# As everwhen reads a long text, in tokens. A test holds the two together.
WINDOW, MOST_WINDOWS = 254, 4


def cached_embedder() -> LocalEmbedder:
    """The default encoder, with its output kept between runs."""
    return LocalEmbedder(cache_dir=user_cache_path("everwhen") / "evals")


def load_tokenizer() -> Any:
    """The default model's tokenizer, which neither pads nor cuts."""
    import tokenizers

    description = json.loads((LocalEmbedder().fetch() / "tokenizer.json").read_text("utf-8"))
    plain = json.dumps(description | {"padding": None, "truncation": None})
    tokenizer = tokenizers.Tokenizer.from_str(plain)
    return getattr(tokenizer, "compile", lambda: tokenizer)()  # tokenizers 0.x has no such step.


def in_windows(texts: Sequence[str]) -> list[str]:
    """The texts as a memory reads them. `embed` alone would stop after each one's first window."""
    tokenizer = load_tokenizer()
    windows: list[str] = []
    for text in texts:
        ids = tokenizer.encode(text.encode(errors="replace").decode(), add_special_tokens=False).ids
        starts = range(0, len(ids), WINDOW)[:MOST_WINDOWS]
        cut = (tokenizer.decode(ids[start : start + WINDOW]) for start in starts)
        windows += cut if len(starts) > 1 else [text]
    return windows


class HistoryCachingEmbedder:
    """Caches a history but never a question, so that each system's search pays for encoding."""

    name = LocalEmbedder.name

    def __init__(self) -> None:
        self.asking = False
        self._cached, self._plain = cached_embedder(), LocalEmbedder()

    def embed(self, texts: Sequence[str]) -> list[list[float]]:
        """A unit vector for each text."""
        return (self._plain if self.asking else self._cached).embed(texts)


@contextmanager
def scratch_memory(**options: Any) -> Iterator[Memory]:
    """A Memory with its defaults, in a temporary folder."""
    # Without its model a Memory goes on with words alone, which would be another result.
    LocalEmbedder().fetch()
    with (
        TemporaryDirectory(prefix="everwhen-", ignore_cleanup_errors=True) as folder,
        Memory(folder, embedder=cached_embedder(), **options) as memory,
    ):
        yield memory


def embedders() -> dict[str, Embedder | None]:
    """One embedder for each profile of weights. The second gives no token states."""
    return {"words": None, "vectors": HistoryCachingEmbedder(), "tokens": cached_embedder()}
