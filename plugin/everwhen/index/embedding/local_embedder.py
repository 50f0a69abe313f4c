"""The default embedder: MiniLM, run in this process."""

import os
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path

from everwhen.index.embedding import model_files
from everwhen.index.embedding.encoding import QuestionEncoding, vector_of
from everwhen.index.embedding.minilm import MOST_WINDOWS, MiniLM, Passes
from everwhen.index.embedding.output_cache import OutputCache, text_digest
from everwhen.model.errors import EmbedderError
from everwhen.process.forks import unforked
from everwhen.process.threads import in_parallel

_models: dict[Path, MiniLM] = {}
_loading = threading.Lock()


def _renew_lock() -> None:
    global _loading
    _loading = threading.Lock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_renew_lock)


class LocalEmbedder:
    """`Xenova/all-MiniLM-L6-v2` as int8 ONNX: 23 MB, English, fetched on first use.

    Args:
        model_dir: A folder that holds the model, for offline installs; else `EVERWHEN_MODEL_DIR`.
            Nothing is downloaded into a named folder except by `fetch`.
        cache_dir: A folder in which to keep output, so that several stores encode a text once.
    """

    name = f"{model_files.REPOSITORY}@{model_files.REVISION}"

    def __init__(
        self,
        model_dir: str | os.PathLike[str] | None = None,
        cache_dir: str | os.PathLike[str] | None = None,
    ) -> None:
        self._model_dir = model_dir
        self._cache = OutputCache(Path(cache_dir).expanduser()) if cache_dir else None

    def fetch(self) -> Path:
        """Download the model unless it is there, check its hashes, and return its folder."""
        return model_files.fetch(self._folder())

    def embed(self, texts: Sequence[str]) -> list[list[float]]:
        """A unit vector for each text, made from its first 256 tokens."""
        if self._cache is not None:  # It holds whole encodings only.
            return [vector_of(blob).tolist() for blob in self._encode(texts)]
        made = {text: vector_of(passes.packed()).tolist() for text, passes in self._run(texts, 1)}
        return [made[text] for text in texts]

    def _encode(self, texts: Sequence[str]) -> list[bytes]:
        digests = {text: text_digest(self.name, text) for text in texts}
        blobs = self._cache.get(list(digests.values())) if self._cache else {}
        if missing := [text for text, digest in digests.items() if digest not in blobs]:
            made = {digests[text]: passes.packed() for text, passes in self._run(missing)}
            if self._cache is not None:
                self._cache.put(made)
            blobs |= made
        return [blobs[digests[text]] for text in texts]

    def _encode_question(self, text: str) -> QuestionEncoding:
        model = self._model()
        with unforked:
            return model.encode_question(text)

    def _evict(self, texts: Sequence[str]) -> None:
        if self._cache is not None:
            self._cache.evict([text_digest(self.name, text) for text in texts])

    def _run(
        self, texts: Sequence[str], windows: int = MOST_WINDOWS
    ) -> Iterator[tuple[str, Passes]]:
        """Each distinct text with its passes, as they come."""
        model = self._model()

        def read(text: str) -> tuple[str, Passes]:
            with unforked:
                return text, model.read(text, windows)

        # The longest first, so that all threads end together.
        return in_parallel(read, sorted(dict.fromkeys(texts), key=len, reverse=True))

    def _folder(self) -> Path:
        return model_files.chosen_folder(self._model_dir) or model_files.cached_folder()

    def _needs_download(self) -> bool:
        if model_files.chosen_folder(self._model_dir):
            return False
        folder = self._folder()
        return folder not in _models and not model_files.is_complete(folder)

    def _model(self) -> MiniLM:
        folder = self._folder()
        if folder in _models:
            return _models[folder]
        with _loading:
            if folder not in _models:
                _models[folder] = self._load(folder)
        return _models[folder]

    def _load(self, folder: Path) -> MiniLM:
        if model_files.chosen_folder(self._model_dir):
            model_files.check(folder)
            return _open(folder)
        with model_files.fetched(folder) as filled:
            return _open(filled)


def _open(folder: Path) -> MiniLM:
    try:
        with unforked:
            return MiniLM(folder)
    except Exception as error:  # ONNX Runtime's errors share no base class.
        raise EmbedderError(f"The model in {folder} won't load: {error}") from error
