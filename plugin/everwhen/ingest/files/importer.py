"""Import a file or a folder: choose each file's reader, and count what was done."""

import codecs
import os
import re
from collections.abc import Callable
from pathlib import Path

from everwhen.ingest.files.archives import LARGEST_FILE, read_archive
from everwhen.ingest.files.chats import store_turns
from everwhen.ingest.files.decoding import UTF8, decode
from everwhen.ingest.files.documents import Shelf, printable
from everwhen.ingest.files.json_chats import read_json
from everwhen.ingest.files.listing import list_files
from everwhen.ingest.files.tables import read_table
from everwhen.ingest.files.turns import BadFileError
from everwhen.ingest.writer import Writer
from everwhen.model.errors import InvalidArgumentError
from everwhen.model.results import ImportReport

_DOCUMENTS = (".md", ".markdown", ".mdx", ".txt", ".text", ".rst")
_CHATS = {".json": read_json, ".jsonl": read_json, ".ndjson": read_json}
_CHATS |= {".csv": read_table, ".tsv": read_table}
_STORE_FILES = (".sqlite", ".db", ".lock")
_FENCE = re.compile(r"\s*+```\w*+ *+\n")
_EXPORT = re.compile(r'\W{0,8}\{(?:[^\n]*?,)?\s*+"everwhen_export"\s*+:')


def import_path(
    writer: Writer,
    path: str | os.PathLike[str],
    *,
    restore: Callable[[Path], int],
    day_first: bool | None = None,
    encoding: str | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> ImportReport:
    """Import what `path` names. A bad file is an error, but in a folder it is only skipped."""
    _check_options(day_first, encoding)
    root = _existing(path)
    is_folder = root.is_dir()
    files, left_out = list_files(root) if is_folder else ([root], {})
    base = root if is_folder else root.parent
    skipped = {_name(file, base): reason for file, reason in left_out.items()}
    meter = _Meter([_size(file) for file in files], progress)
    run = _Run(writer, files, restore, day_first, encoding, meter.within_file)
    for file in files:
        name = _name(file, base)
        try:
            run.take(file, name)
        except BadFileError as error:
            # The cause may quote the file, and messages end up in logs.
            error.cause = writer.cleaned(error.cause)
            if not is_folder:
                raise InvalidArgumentError(error.naming(printable(os.fspath(path)))) from None
            skipped[name] = f"{error.place}: {error.cause}" if error.place else error.cause
        meter.next_file()
    return ImportReport(
        files=run.files,
        written=run.written,
        unchanged=run.unchanged,
        skipped=dict(sorted(skipped.items())),
        encodings=run.encodings,
    )


class _Meter:
    """Tells the caller how many of the bytes are done."""

    def __init__(self, sizes: list[int], progress: Callable[[int, int], None] | None) -> None:
        self._sizes, self._progress = sizes[::-1], progress
        self._done, self._total = 0, sum(sizes)
        self._tell(0)

    def within_file(self, share: float) -> None:
        self._tell(self._done + int(self._sizes[-1] * share))

    def next_file(self) -> None:
        self._done += self._sizes.pop()
        self._tell(self._done)

    def _tell(self, done: int) -> None:
        if self._progress:
            self._progress(done, self._total)


class _Run:
    """One import's settings and counts."""

    def __init__(
        self,
        writer: Writer,
        files: list[Path],
        restore: Callable[[Path], int],
        day_first: bool | None,
        encoding: str | None,
        advance: Callable[[float], None],
    ) -> None:
        self._writer, self._all, self._restore = writer, files, restore
        self._day_first, self._encoding, self._advance = day_first, encoding, advance
        self._shelf: Shelf | None = None
        self.files = self.written = self.unchanged = 0
        self.encodings: dict[str, str] = {}

    def take(self, file: Path, name: str) -> None:
        try:
            if not file.is_file():
                raise BadFileError("it is not a regular file. Save it as one first.")
            if _is_export(file):
                written, records, self._shelf = self._restore(file), _count_events(file), None
            else:
                before = self._writer.written
                records, written = self._store(file, name), self._writer.written - before
        except OSError as error:
            raise BadFileError(f"it can't be read ({error.strerror}).") from None
        except InvalidArgumentError as error:
            raise BadFileError(str(error)) from None
        self.files += 1
        self.written += written
        self.unchanged += max(0, records - written)

    def _store(self, file: Path, name: str) -> int:
        suffix = file.suffix.lower()
        if suffix in _DOCUMENTS:
            self._shelf = self._shelf or Shelf(self._writer, self._all)
            self._shelf.put(file, name, self._text(file, name))
            return 1
        if suffix == ".zip":
            turns = list(read_archive(file, self._encoding))
        elif suffix in _CHATS:
            turns = list(_CHATS[suffix](_unfenced(self._text(file, name))))
        else:
            kinds = ", ".join([*_CHATS, ".zip", *_DOCUMENTS])
            raise BadFileError(f"this kind of file is not supported. Use one of {kinds}.")
        return store_turns(self._writer, turns, self._day_first, self._advance)

    def _text(self, file: Path, name: str) -> str:
        if _size(file) > LARGEST_FILE:
            raise BadFileError(f"it is larger than {LARGEST_FILE:,} bytes. Split it.")
        text, encoding = decode(file.read_bytes(), self._encoding)
        if encoding != UTF8:
            self.encodings[name] = encoding
        if not text or text.isspace():
            raise BadFileError("it is empty.")
        return text


def _check_options(day_first: object, encoding: str | None) -> None:
    if day_first is not None and not isinstance(day_first, bool):
        raise InvalidArgumentError(f"day_first must be True, False or None, not {day_first!r:.80}.")
    try:
        if encoding is not None:
            "a".encode(codecs.lookup(encoding).name)
    except (LookupError, TypeError, ValueError):
        raise InvalidArgumentError(
            f"{encoding!r:.80} is not a text encoding. Use one such as cp1252 or shift_jis."
        ) from None


def _existing(path: str | os.PathLike[str]) -> Path:
    if not isinstance(path, str | os.PathLike) or not os.fspath(path):
        raise InvalidArgumentError(f"path must name a file or a folder, not {path!r:.80}.")
    try:
        given = Path(path).expanduser()
        resolved = given.resolve(strict=True)
        # A link to a file keeps its own name, which says what kind of file it is.
        return resolved if resolved.is_dir() else given.parent.resolve() / given.name
    except (OSError, ValueError, RuntimeError) as error:
        why = getattr(error, "strerror", None) or error
        raise InvalidArgumentError(
            f"{printable(os.fspath(path))}: it can't be opened ({why}). Check the path."
        ) from None


def _name(file: Path, base: Path) -> str:
    return printable(file.relative_to(base).as_posix())


def _size(file: Path) -> int:
    try:
        return file.stat().st_size
    except OSError:
        return 0


def _unfenced(text: str) -> str:
    """Data that was copied from a chat often keeps its code fence."""
    opening = _FENCE.match(text)
    if not opening or not text.rstrip().endswith("\n```"):
        return text
    return "\n" * opening[0].count("\n") + text[opening.end() :].rstrip().removesuffix("```")


def _is_export(file: Path) -> bool:
    # The store may lie in the folder, and closing a database's file drops this process's locks.
    if file.suffix.lower().startswith(_STORE_FILES):
        return False
    with file.open("rb") as opened:
        start = opened.read(4096)
    return bool(_EXPORT.match(start.replace(b"\0", b"").decode("ascii", "replace")))


def _count_events(export: Path) -> int:
    with export.open("rb") as opened:
        return sum(b'"digest"' in line for line in opened)
