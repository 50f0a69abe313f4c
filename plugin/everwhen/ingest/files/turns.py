"""What every chat reader produces, and how it says that a file is bad."""

import functools
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import PureWindowsPath
from typing import Any, NamedTuple

_HOME = re.compile(r"\A(?:(?:mnt/\w/|var/)?(?:home|users)/[^/]++|root)(?:/|\Z)", re.IGNORECASE)


class BadFileError(Exception):
    """A cause and its place in a file. The importer adds the file's name."""

    def __init__(self, cause: str, place: str = "") -> None:
        super().__init__(cause)
        self.cause, self.place = cause, place

    def naming(self, file: str) -> str:
        """The whole message."""
        return f"{file}, {self.place}: {self.cause}" if self.place else f"{file}: {self.cause}"


@dataclass(slots=True)
class Turn:
    """One message as its file gives it.

    `message` is what `add_messages` takes, less its key and time. `when` is still as written,
    since 03/04/2025 can be read only beside the file's other dates. `chat` is the file's name for
    the conversation, or a number that tells its unnamed conversations apart. `labels` has the
    name and value of each field that might say whose it is, by the field's plain name.

    Two fields find a turn that an earlier import stored. `former` has the fields of `message` that
    the first releases read otherwise, and is None if they passed the turn over. `shown_when` is
    the time of a copy of it further up in a transcript.
    """

    place: str
    message: dict[str, Any] = field(default_factory=dict)
    chat: str | int = 0
    id: str | None = None
    when: object = None
    labels: Mapping[str, tuple[str, Any]] = field(default_factory=dict)
    former: dict[str, Any] | None = field(default_factory=dict)
    shown_when: object = None


class LeftOut(NamedTuple):
    """Something that a reader passed over. The report counts each kind."""

    kind: str


class Origin(NamedTuple):
    """A file's name and its folder's. `above` reads a JSON file beside that folder, by id."""

    name: str
    folder: str
    above: Callable[[str], dict[str, Any]]


Read = Turn | LeftOut
LineReader = Callable[[dict[str, Any], str], Iterator[Read]]


def as_object(value: object) -> dict[str, Any]:
    """A JSON object, or an empty one for anything else."""
    return value if isinstance(value, dict) else {}


def objects(value: object) -> list[dict[str, Any]]:
    """The objects in a JSON array."""
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def project(folder: object) -> dict[str, str]:
    """Metadata that names a coding agent's working folder, without the drive or home above it."""
    return dict(_project(folder)) if isinstance(folder, str) else {}


@functools.lru_cache(maxsize=64)
def _project(folder: str) -> dict[str, str]:
    path = PureWindowsPath(folder)
    below = "/".join(path.parts[1:] if path.anchor else path.parts)
    return {"project": path.name, "folder": _HOME.sub("", below) or "~"} if path.name else {}


def shown(value: object) -> str:
    """A value from a file, short and safe for a terminal."""
    text = repr(value[:60] if isinstance(value, str) else value)[:80]
    return f'"{text[1:-1]}"' if isinstance(value, str) else text


def line_at(text: str, offset: int) -> str:
    """The place of a character."""
    return f"line {text.count(chr(10), 0, offset) + 1}"
