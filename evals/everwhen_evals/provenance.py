"""Say which code, libraries and machine made a report, without any path of that machine."""

import json
import os
import platform
import shlex
import sqlite3
import subprocess
from collections.abc import Mapping, Sequence
from enum import Enum
from importlib import metadata
from pathlib import Path, PurePath
from typing import Any
from urllib.parse import urlsplit

_LIBRARIES = (
    "chromadb langchain-core langgraph llama-index-core mem0ai networkx numpy onnxruntime "
    "pydantic PyStemmer rapidfuzz tokenizers"
).split()
_CHECKOUT = Path(__file__).resolve().parents[2]


def portable(value: Any) -> Any:
    """A setting as JSON. A path keeps only its last name, and a URL loses its credentials."""
    if isinstance(value, PurePath):
        return value.name
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, list | tuple):
        return [portable(item) for item in value]
    if isinstance(value, str) and "://" in value:
        url = urlsplit(value)
        return f"{url.scheme}://{url.netloc.rpartition('@')[2]}{url.path}"
    return value


def command_line(name: str, arguments: Sequence[str], settings: Mapping[str, Any]) -> str:
    """The command that gives these portable settings. None and False are left out."""
    words = ["everwhen", "eval", name, *arguments]
    for key, value in settings.items():
        flag = "--" + key.replace("_", "-")
        for item in value if isinstance(value, list) else [value]:
            if item is True:
                words.append(flag)
            elif item is not None and item is not False:
                words += [flag, str(item)]
    return shlex.join(words)


def code() -> dict[str, Any]:
    """The version and commit. Reports and Markdown change no result, so they are not dirt."""
    commit: str | None
    dirty: bool | None = None
    if (_CHECKOUT / ".git").exists() and (_CHECKOUT / "plugin" / "everwhen").is_dir():
        commit = _git("rev-parse", "HEAD")
        changes = _git("status", "--porcelain", "--", ".", ":!evals/results", ":!*.md")
        dirty = None if changes is None else bool(changes)
    else:
        origin = json.loads(metadata.distribution("everwhen").read_text("direct_url.json") or "{}")
        commit = origin.get("vcs_info", {}).get("commit_id")
    return {"version": metadata.version("everwhen"), "commit": commit, "dirty": dirty}


def machine() -> dict[str, Any]:
    """Python, the libraries that are installed, the system and the processor."""
    libraries = {name: found for name in _LIBRARIES if (found := _version(name))}
    return {
        "python": f"{platform.python_implementation()} {platform.python_version()}",
        "libraries": libraries | {"sqlite": sqlite3.sqlite_version},
        "os": f"{platform.system()} {platform.release()}",
        "cpu": {"model": _processor(), "architecture": platform.machine(), "cores": os.cpu_count()},
    }


def _git(*arguments: str) -> str | None:
    command = ["git", "--no-optional-locks", "-C", str(_CHECKOUT), *arguments]
    try:
        return subprocess.check_output(
            command, stderr=subprocess.DEVNULL, encoding="utf-8", errors="replace"
        ).strip()
    except (OSError, subprocess.CalledProcessError):
        return None


def _version(name: str) -> str | None:
    try:
        return metadata.version(name)
    except metadata.PackageNotFoundError:
        return None


def _processor() -> str:
    # On Linux, platform.processor() gives the architecture or nothing.
    listing = Path("/proc/cpuinfo")
    for line in listing.read_text("utf-8").splitlines() if listing.exists() else []:
        if line.startswith("model name"):
            return line.partition(":")[2].strip()
    return platform.processor() or platform.machine()
