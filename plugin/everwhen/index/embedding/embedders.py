"""Take any kind of embedder, and give the rest of the index one way to call it."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, Protocol, runtime_checkable

import numpy as np

from everwhen.index.embedding.encoding import Floats, QuestionEncoding, pack, unit
from everwhen.index.embedding.local_embedder import LocalEmbedder
from everwhen.model.errors import EmbedderError, InvalidArgumentError
from everwhen.process import faults

_MOST_CHARACTERS = 6_000
# In UTF-8. No token is under a byte, so these fit the limits of 8,192 tokens down to 128.
_CUTS = (8_000, 4_000, 2_000, 1_000, 500, 250, 120)
_FRAMEWORKS_METHODS = ("embed_documents", "get_text_embedding_batch")


@runtime_checkable
class Embedder(Protocol):
    """Turns texts into vectors.

    Give it a `name` attribute, and change that whenever its vectors change. Without one, it is
    recognised by the vector that it gives for a fixed sentence. If it has an `embed_query(text)`
    method, that encodes the questions.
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
        if isinstance(embedder, type):
            raise InvalidArgumentError(f"embedder is a class. Pass {embedder.__name__}() instead.")
        if hasattr(embedder, "embed_documents"):
            self._texts = embedder.embed_documents
        elif hasattr(embedder, "get_text_embedding_batch"):
            self._texts = embedder.get_text_embedding_batch
        elif hasattr(embedder, "embed"):
            self._texts = lambda texts: list(embedder.embed(texts))
        elif callable(embedder):
            self._texts = embedder
        else:
            raise InvalidArgumentError(
                "embedder must have an embed(texts) method, or be a LangChain or LlamaIndex "
                f"embedding object, a function or None, not {type(embedder).__name__}."
            )
        self._questions = _query_method(embedder) or self._texts
        # Stores hold the vector that this method gave, and know their embedder by it.
        is_frameworks = any(hasattr(embedder, name) for name in _FRAMEWORKS_METHODS)
        self._probes = self._questions if is_frameworks else self._texts
        name = getattr(embedder, "name", None)
        self.named = isinstance(name, str) and bool(name)
        self.name = (
            str(name) if self.named else getattr(embedder, "__name__", type(embedder).__name__)
        )

    def encode(self, texts: Sequence[str]) -> list[bytes]:
        """A packed encoding for each text."""
        return [pack(vector) for vector in self._checked(self._texts, list(map(cut, texts)))]

    def question(self, text: str) -> QuestionEncoding:
        """The encoding of a question, or of as much of it as the embedder takes."""
        sent = cut(text)
        shorter = (beginning for _, beginning in shorter_cuts(sent))
        while True:
            try:
                return QuestionEncoding(unit(self._checked(self._questions, [sent])[0]))
            except EmbedderError as error:
                if not faults.blames_the_input(error) or not (sent := next(shorter, "")):
                    raise

    def probe(self, text: str) -> Floats:
        """The vector by which the embedder is recognised."""
        return unit(self._checked(self._probes, [text])[0])

    def evict(self, texts: Callable[[], Sequence[str]]) -> None:
        """Destroy any copy of these texts' encodings outside the store."""
        if isinstance(self._embedder, LocalEmbedder) and self._embedder._cache is not None:
            whole = texts()
            sent = (cut(text, most) for text in whole for most in _CUTS)
            self._embedder._evict([*{*whole, *sent}])

    def needs_download(self) -> bool:
        """Whether a call would first have to fetch a model."""
        return False

    def _checked(self, method: Callable[[list[str]], Any], texts: list[str]) -> Floats:
        count = len(texts)
        try:
            vectors = np.asarray(method(texts), np.float32)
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

    def encode(self, texts: Sequence[str]) -> list[bytes]:
        return self._embedder._encode(texts)

    def question(self, text: str) -> QuestionEncoding:
        return self._embedder._encode_question(text)

    def needs_download(self) -> bool:
        return self._embedder._needs_download()


def cut(text: str, most_bytes: int = _CUTS[0]) -> str:
    """The beginning of a text, as an embedder of the user's is given it."""
    return text[:_MOST_CHARACTERS].encode(errors="replace")[:most_bytes].decode(errors="ignore")


def shorter_cuts(text: str) -> Iterator[tuple[int, str]]:
    """Ever shorter beginnings of a text, each with the limit that it was cut to."""
    for most_bytes in _CUTS:
        if len(beginning := cut(text, most_bytes)) < len(text):
            yield most_bytes, beginning


def _query_method(embedder: Any) -> Callable[[list[str]], Any] | None:
    """The embedder's own way to encode a question, made to take and give a list of one."""
    if hasattr(embedder, "get_query_embedding"):  # LlamaIndex
        return lambda texts: [embedder.get_query_embedding(texts[0])]
    if hasattr(embedder, "embed_query"):
        if callable(embedder) and _takes_a_list(embedder.embed_query):
            return lambda texts: embedder.embed_query(input=texts)
        return lambda texts: np.atleast_2d(embedder.embed_query(texts[0]))
    if hasattr(embedder, "query_embed"):  # FastEmbed
        return lambda texts: list(embedder.query_embed(texts[0]))
    return None


def _takes_a_list(embed_query: Callable[..., Any]) -> bool:
    """Chroma's functions do, as `input`. LangChain's method of the same name takes one text."""
    with suppress(TypeError, ValueError):  # Native code may have no signature.
        return "input" in inspect.signature(embed_query).parameters
    return False


def encoder_for(embedder: EmbedderLike) -> Encoder:
    """The encoder that calls `embedder`. A subclass with its own `embed` is called through it."""
    if isinstance(embedder, LocalEmbedder):
        if type(embedder).embed is LocalEmbedder.embed:
            return LocalEncoder(embedder)
        encoder = Encoder(embedder)
        encoder.named = embedder.name != LocalEmbedder.name
        return encoder
    return Encoder(embedder)
