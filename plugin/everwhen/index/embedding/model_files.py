"""Find the default encoder's files on disk, or fetch them, and check their hashes."""

import functools
import hashlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from everwhen.model.errors import EmbedderError
from everwhen.process.forks import unforked

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
WEIGHTS = "onnx/model_quantized.onnx"
TOKENIZER = "tokenizer.json"
SHA256 = {
    WEIGHTS: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    TOKENIZER: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
}


def chosen_folder(model_dir: str | os.PathLike[str] | None) -> Path | None:
    """The folder that the user named, by argument or environment, if any."""
    named = model_dir or os.environ.get("EVERWHEN_MODEL_DIR")
    return Path(named).expanduser() if named else None


def default_folder() -> Path:
    """Where the model is kept when no folder is named."""
    with unforked:
        from platformdirs import user_cache_path

    try:
        return user_cache_path("everwhen") / "models" / REVISION
    except RuntimeError:  # A container's user may have no home. Nothing can be kept under this.
        return Path(os.devnull, "models")


def cached_folder() -> Path:
    """The default folder; or if the model can't be put there, the hub client's copy of it."""
    return _or_the_hubs_copy(default_folder())


def is_complete(folder: Path) -> bool:
    """Whether every file of the model is in `folder`."""
    with suppress(OSError):  # It may be within a folder that this user can't enter.
        return all((folder / name).is_file() for name in SHA256)
    return False


def check(folder: Path) -> None:
    """Raise unless `folder` holds exactly the pinned model."""
    for name in SHA256:
        if not (folder / name).is_file():
            raise EmbedderError(
                f"The model folder {folder} has no {name}. "
                "Fill it with `everwhen fetch-model FOLDER` on a machine that is online."
            )
        if not _is_pinned(folder, name):
            raise EmbedderError(
                f"{folder / name} is not the file of {REPOSITORY} that everwhen pins: "
                "its SHA-256 differs. Run `everwhen fetch-model` to replace it."
            )


def fetch(folder: Path) -> Path:
    """Download whatever `folder` lacks, with a progress bar on stderr."""
    for name in SHA256:
        try:
            for afresh in (False, True):  # The hub client's own cached copy may be damaged.
                if not _is_pinned(folder, name):
                    _download(folder, name, afresh)
        except Exception as error:  # The hub client raises many unrelated types.
            raise EmbedderError(
                f"Could not download {name} of {REPOSITORY} ({type(error).__name__}: {error}). "
                "Offline, set EVERWHEN_MODEL_DIR to a folder made by `everwhen fetch-model`."
            ) from error
    check(folder)
    return folder


@contextmanager
def fetched(folder: Path) -> Iterator[Path]:
    """As `fetch`, but into a passing folder if this one lacks the model and is read-only."""
    with ExitStack() as cleanup:
        if not is_writable(folder) and not all(_is_pinned(folder, name) for name in SHA256):
            with suppress(OSError):  # With nowhere to write, `fetch` says what to do.
                folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        yield fetch(folder)


def is_writable(path: Path) -> bool:
    """Whether this process could write in a folder, once it had made it."""
    for place in (path, *path.parents):
        with suppress(OSError):
            if place.exists():
                return place.is_dir() and os.access(place, os.W_OK | os.X_OK)
    return False


@functools.cache
def _or_the_hubs_copy(folder: Path) -> Path:
    if is_complete(folder) or is_writable(folder):
        return folder
    with unforked:
        from huggingface_hub import try_to_load_from_cache

    with suppress(OSError):
        tokenizer = try_to_load_from_cache(REPOSITORY, TOKENIZER, revision=REVISION)
        if isinstance(tokenizer, str) and is_complete(copy := Path(tokenizer).parent):
            return copy
    return folder


def _download(folder: Path, name: str, afresh: bool) -> None:
    with unforked:
        from huggingface_hub import constants, hf_hub_download, try_to_load_from_cache

    source: object = None
    with suppress(OSError):
        source = None if afresh else try_to_load_from_cache(REPOSITORY, name, revision=REVISION)
    hubs_cache = Path(constants.HF_HUB_CACHE)  # With no home, it begins with a bare "~".
    can_keep = hubs_cache.is_absolute() and is_writable(hubs_cache)
    target = folder / name
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(".partial", dir=folder) as scratch:
        if not isinstance(source, str):
            source = hf_hub_download(
                REPOSITORY,
                name,
                revision=REVISION,
                cache_dir=None if can_keep else scratch,
                force_download=afresh,
                token=False,
                # The client's own describes the user's installation.
                headers={"user-agent": "everwhen"},
            )
        Path(shutil.copyfile(str(source), Path(scratch, "whole"))).replace(target)


def _is_pinned(folder: Path, name: str) -> bool:
    try:
        with (folder / name).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest() == SHA256[name]
    except OSError:
        return False
