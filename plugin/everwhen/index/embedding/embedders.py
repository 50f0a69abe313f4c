"""Take any kind of embedder, and give the rest of the index one way to call it."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol, runtime_checkable

import numpy as np

from everwhen.index.embedding.encoding import Floats, QuestionEncoding, pack, unit
from everwhen.index.embedding.local_embedder import LocalEmbedder, Seen
from everwhen.model.errors import EmbedderError, InvalidArgumentError

_LONGEST_INPUT = 6_000  # Characters: under the limits of the hosted embedding models.


@runtime_checkable
class Embedder(Protocol):
    """Turns texts into vectors.

    Give it a `name` attribute, and change that whenever its vectors change. Without one, it is
    recognised by the vector that it gives for a fixed sentence.
    """

    def embed(self, texts: Sequence[str]) -> Sequence[Sequence[float]]:
        """One vector for each text, all of one length."""


class _LangChainEmbeddings(Protocol):
    def embed_documents(self, texts: list[str]) -> list[list[float]]: ...


class _LlamaIndexEmbedding(Protocol):
    def get_query_embedding(self, query: str) -> list[float]: ...


EmbedderLike = Embedder | _LangChainEmbeddings | _LlamaIndexEmbedding | Callable[[list[str]], Any]

DEFAULT_EMBEDDER = LocalEmbedder()


class Encoder:
    """Calls a user's embedder, and checks what it returns."""

    local = False

    def __init__(self, embedder: Any) -> None:
        self._embedder = embedder
        self._texts: Callable[[list[str]], Any]
        self._question: Callable[[str], Any] | None = None
        if isinstance(embedder, type):
            raise InvalidArgumentError(f"embedder is a class. Pass {embedder.__name__}() instead.")
        if hasattr(embedder, "embed_documents"):
            self._texts, self._question = embedder.embed_documents, embedder.embed_query
        elif hasattr(embedder, "get_text_embedding_batch"):
            self._texts = embedder.get_text_embedding_batch
            self._question = embedder.get_query_embedding
        elif hasattr(embedder, "embed"):
            self._texts = lambda texts: list(embedder.embed(texts))
        elif callable(embedder):
            self._texts = embedder
        else:
            raise InvalidArgumentError(
                "embedder must have an embed(texts) method, or be a LangChain or LlamaIndex "
                f"embedding object, a function or None, not {type(embedder).__name__}."
            )
        name = getattr(embedder, "name", None)
        self.named = isinstance(name, str) and bool(name)
        self.name = (
            str(name) if self.named else getattr(embedder, "__name__", type(embedder).__name__)
        )

    def encode(self, texts: Sequence[str], seen: Seen | None = None) -> list[bytes]:
        """A packed encoding for each text. The local model shows `seen` its passes."""
        cut = [text[:_LONGEST_INPUT] for text in texts]
        return [pack(vector) for vector in self._checked(lambda: self._texts(cut), len(cut))]

    def question(self, text: str) -> QuestionEncoding:
        """The encoding of a question."""
        cut, ask = text[:_LONGEST_INPUT], self._question
        [vector] = self._checked(lambda: [ask(cut)] if ask else self._texts([cut]), 1)
        return QuestionEncoding(unit(vector))

    def evict(self, texts: Callable[[], Sequence[str]]) -> None:
        """Destroy any copy of these texts' encodings outside the store."""
        if isinstance(self._embedder, LocalEmbedder) and self._embedder._cache is not None:
            whole = texts()
            self._embedder._evict([*{*whole, *(text[:_LONGEST_INPUT] for text in whole)}])

    def needs_download(self) -> bool:
        """Whether a call would first have to fetch a model."""
        return False

    def _checked(self, call: Callable[[], Any], count: int) -> Floats:
        try:
            vectors = np.asarray(call(), np.float32)
        except Exception as error:  # It is the user's code, and may raise anything.
            raise EmbedderError(
                f"The embedder {self.name} failed ({type(error).__name__}: {error}). Nothing is "
                "lost: recall goes on by words, and encoding will be tried again."
            ) from error
        if vectors.ndim != 2 or len(vectors) != count or not 0 < vectors.shape[1] < 2**16:
            raise EmbedderError(
                f"The embedder {self.name} must return one vector for each text. "
                f"For {count} texts it returned the shape {vectors.shape}."
            )
        if not np.isfinite(vectors).all():
            raise EmbedderError(f"The embedder {self.name} returned NaN or infinity.")
        return vectors


class LocalEncoder(Encoder):
    """Calls the default model, which gives token states as well."""

    local = True
    _embedder: LocalEmbedder

    def encode(self, texts: Sequence[str], seen: Seen | None = None) -> list[bytes]:
        return self._embedder._encode(texts, seen)

    def question(self, text: str) -> QuestionEncoding:
        return self._embedder._encode_question(text)

    def needs_download(self) -> bool:
        return self._embedder._needs_download()


def encoder_for(embedder: EmbedderLike) -> Encoder:
    """The encoder that calls `embedder`. A subclass with its own `embed` is called through it."""
    if isinstance(embedder, LocalEmbedder):
        if type(embedder).embed is LocalEmbedder.embed:
            return LocalEncoder(embedder)
        encoder = Encoder(embedder)
        encoder.named = embedder.name != LocalEmbedder.name
        return encoder
    return Encoder(embedder)
