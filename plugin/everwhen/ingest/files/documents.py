"""Give each document file a source: the one it had, the one it moved from, or a free one."""

import contextlib
import hashlib
import itertools
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path

from everwhen.ingest.files.timestamps import read_time
from everwhen.ingest.files.turns import BadFileError
from everwhen.ingest.writer import Writer
from everwhen.model.events import Event

# Digests of where a file is and of which file it is. They tell two README.md apart, and a move
# from a copy, while the store learns no absolute path.
_PATH, _INODE = "import_path", "import_inode"
_MOST_TWINS = 50
_MOST_FOLDERS_ADDED = 2

_FRONT_MATTER = re.compile(r"(---|\+\+\+)\n(.*?)\n\1(?:\n|\Z)", re.DOTALL)
_FIELD = re.compile(r"^(\w+) ?[:=](.+)$", re.MULTILINE)
_DATE_NAMES = ("updated", "lastmod", "modified", "date", "created")
_LONGEST_FRONT_MATTER = 10_000


class Shelf:
    """The scope's documents, as one import finds and changes them."""

    def __init__(self, writer: Writer, files: Iterable[Path]) -> None:
        self._writer = writer
        self._by_source = {str(event.source): event for event in writer.documents()}
        self._by_path = {
            str(event.metadata.get(_PATH)): event for event in self._by_source.values()
        }
        self._elsewhere: dict[str, list[Event]] = defaultdict(list)
        present = {_path_digest(file) for file in files}
        for event in self._by_source.values():
            if _PATH in event.metadata and str(event.metadata[_PATH]) not in present:
                self._elsewhere[event.text].append(event)

    def holds(self, file: Path, text: str) -> bool:
        """Whether this file was stored as a document, from here or from another place."""
        return _path_digest(file) in self._by_path or (
            bool(self._elsewhere) and self._writer.cleaned(text) in self._elsewhere
        )

    def put(self, file: Path, name: str, text: str) -> None:
        """Store a file's text unless it is there. `name` is its path within what is imported."""
        stored = self._writer.cleaned(text)
        marks = {_PATH: _path_digest(file), _INODE: _inode_digest(file)}
        if known := self._by_path.get(marks[_PATH]):
            if known.text != stored:
                self._add(text, str(known.source), marks, None)
            return
        moved = self._take_moved(file, stored, marks[_INODE])
        for source in _sources(file, name):
            holder = self._by_source.get(source)
            if holder is None or holder is moved:
                self._add(text, source, marks, moved.source if moved and not holder else None)
                return
            if holder.text == stored and not moved:
                # The same name and text from another place, such as a fresh checkout.
                return

    def _add(self, text: str, source: str, marks: dict[str, str], old: str | None) -> None:
        event = self._writer.add_document(
            text, source=source, at=_stated_date(text), metadata=marks, renamed_from=old
        )
        if old:
            del self._by_source[old]
        self._by_source[source] = self._by_path[marks[_PATH]] = event

    def _take_moved(self, file: Path, text: str, inode: str) -> Event | None:
        """The document with this text whose file is no longer where it was."""
        twins = self._elsewhere.get(text, [])
        for index, twin in enumerate(twins[:_MOST_TWINS]):
            places = (folder / str(twin.source) for folder in file.parents)
            was = next((at for at in places if _path_digest(at) == twin.metadata[_PATH]), None)
            if not was.exists() if was else inode and inode == twin.metadata.get(_INODE):
                return twins.pop(index)
        return None


def _stated_date(text: str) -> datetime | None:
    """The date in a document's front matter. A file's own time says only when it was copied."""
    front = _FRONT_MATTER.match(text[:_LONGEST_FRONT_MATTER])
    stated = {name.lower(): value for name, value in _FIELD.findall(front[2] if front else "")}
    for name in _DATE_NAMES:
        with contextlib.suppress(KeyError, BadFileError):
            return read_time(stated[name].strip("\"' "), None)
    return None


def _sources(file: Path, name: str) -> Iterator[str]:
    yield name
    longer = name
    # The topmost folder is never added: with it, the source would spell the absolute path.
    for folder in file.parts[2 : -len(Path(name).parts)][::-1][:_MOST_FOLDERS_ADDED]:
        longer = f"{printable(folder)}/{longer}"
        yield longer
    yield from (f"{name} ({number})" for number in itertools.count(2))


def printable(name: str) -> str:
    """A file's name as text, even if its bytes are not UTF-8."""
    return os.fsencode(name).decode("utf-8", "backslashreplace")


def _path_digest(file: Path) -> str:
    return hashlib.sha256(os.fsencode(os.path.normcase(file))).hexdigest()[:16]


def _inode_digest(file: Path) -> str:
    status = file.stat()
    identity = f"{status.st_dev}:{status.st_ino}:{status.st_mtime_ns}"
    return hashlib.sha256(identity.encode()).hexdigest()[:16] if status.st_ino else ""
