"""The default embedder: MiniLM, run in this process."""

import os
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from everwhen.index.embedding import model_files
from everwhen.index.embedding.encoding import QuestionEncoding, vector_of
from everwhen.index.embedding.minilm import MOST_WINDOWS, MiniLM, Passes
from everwhen.index.embedding.output_cache import OutputCache, text_digest
from everwhen.model.errors import EmbedderError
from everwhen.process.forks import unforked

_MOST_THREADS = 8

# ONNX Runtime reads this as it loads. Its own switch comes too late to stop the uploader thread,
# which would also abort a forked child at its exit.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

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
        cached = self._cache is not None  # The cache holds whole encodings only.
        encode = self._encode if cached else lambda all_: self._run(all_, first_window=True)
        return [vector_of(blob).tolist() for blob in encode(texts)]

    def _encode(self, texts: Sequence[str]) -> list[bytes]:
        if self._cache is None:
            return self._run(texts)
        digests = [text_digest(self.name, text) for text in texts]
        blobs = self._cache.get(digests)
        missing = {d: text for d, text in zip(digests, texts, strict=True) if d not in blobs}
        if missing:
            made = dict(zip(missing, self._run(list(missing.values())), strict=True))
            self._cache.put(made)
            blobs |= made
        return [blobs[digest] for digest in digests]

    def _encode_question(self, text: str) -> QuestionEncoding:
        model = self._model()
        with unforked:
            return model.encode_question(text)

    def _evict(self, texts: Sequence[str]) -> None:
        if self._cache is not None:
            self._cache.evict([text_digest(self.name, text) for text in texts])

    def _run(self, texts: Sequence[str], first_window: bool = False) -> list[bytes]:
        model = self._model()

        def read(text: str) -> Passes:
            with unforked:
                return model.read(text, 1 if first_window else MOST_WINDOWS)

        threads = min(len(texts), os.cpu_count() or 1, _MOST_THREADS)
        if threads < 2 or not threading.main_thread().is_alive():  # Pools refuse work at exit.
            return [read(text).packed() for text in texts]
        with ThreadPoolExecutor(threads, "everwhen-encode") as pool:
            longest_first = sorted(set(texts), key=len, reverse=True)  # So that all end together.
            # Packed here, since each NumPy call would make the pool queue for the GIL again.
            readings = zip(longest_first, pool.map(read, longest_first), strict=True)
            made = {text: reading.packed() for text, reading in readings}
        return [made[text] for text in texts]

    def _folder(self) -> Path:
        return model_files.chosen_folder(self._model_dir) or model_files.default_folder()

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
                if model_files.chosen_folder(self._model_dir):
                    model_files.check(folder)
                else:
                    model_files.fetch(folder)
                try:
                    with unforked:
                        _models[folder] = MiniLM(folder)
                except Exception as error:  # ONNX Runtime's errors share no base class.
                    raise EmbedderError(f"The model in {folder} won't load: {error}") from error
        return _models[folder]
