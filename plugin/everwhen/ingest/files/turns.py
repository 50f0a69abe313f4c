"""What every chat reader produces, and how it says that a file is bad."""

from dataclasses import dataclass, field
from typing import Any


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
    the conversation, or a number that tells its unnamed conversations apart.
    """

    place: str
    message: dict[str, Any] = field(default_factory=dict)
    chat: str | int = 0
    id: str | None = None
    when: object = None


def shown(value: object) -> str:
    """A value from a file, short and safe for a terminal."""
    text = repr(value[:60] if isinstance(value, str) else value)[:80]
    return f'"{text[1:-1]}"' if isinstance(value, str) else text


def line_at(text: str, offset: int) -> str:
    """The place of a character."""
    return f"line {text.count(chr(10), 0, offset) + 1}"
