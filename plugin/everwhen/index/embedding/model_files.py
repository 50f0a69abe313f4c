"""Find the default encoder's files on disk, or fetch them, and check their hashes."""

import hashlib
import os
import shutil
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

    return user_cache_path("everwhen") / "models" / REVISION


def is_complete(folder: Path) -> bool:
    """Whether every file of the model is in `folder`."""
    return all((folder / name).is_file() for name in SHA256)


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


def _download(folder: Path, name: str, afresh: bool) -> None:
    with unforked:
        from huggingface_hub import hf_hub_download

    source = hf_hub_download(
        REPOSITORY,
        name,
        revision=REVISION,
        force_download=afresh,
        token=False,
        headers={"user-agent": "everwhen"},  # The client's own describes the user's installation.
    )
    target = folder / name
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f"{target.name}.{os.getpid()}.partial")
    shutil.copyfile(source, partial)
    partial.replace(target)


def _is_pinned(folder: Path, name: str) -> bool:
    try:
        with (folder / name).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest() == SHA256[name]
    except OSError:
        return False
