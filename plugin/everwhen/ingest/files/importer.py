"""Import a file or a folder: choose each file's reader, and count what was done."""

import codecs
import functools
import os
import re
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from everwhen.ingest.files import transcripts
from everwhen.ingest.files.archives import LARGEST_FILE, read_archive
from everwhen.ingest.files.chats import store_turns
from everwhen.ingest.files.decoding import UTF8, decode
from everwhen.ingest.files.documents import Shelf, printable
from everwhen.ingest.files.formats import whatsapp
from everwhen.ingest.files.json_chats import read_json
from everwhen.ingest.files.json_values import by_id
from everwhen.ingest.files.listing import list_files
from everwhen.ingest.files.owners import check_one_owner, owners
from everwhen.ingest.files.tables import read_table
from everwhen.ingest.files.turns import BadFileError, LeftOut, Origin, Read
from everwhen.ingest.writer import Writer
from everwhen.model import checks
from everwhen.model.errors import InvalidArgumentError
from everwhen.model.results import ImportReport

_DOCUMENTS = (".md", ".markdown", ".mdx", ".txt", ".text", ".rst")
_JSON = (".json", ".jsonl", ".ndjson")
_TABLES = (".csv", ".tsv")
_STORE_FILES = (".sqlite", ".db", ".lock")
_FENCE = re.compile(r"\s*+```\w*+ *+\n")
_EXPORT = re.compile(r'\W{0,8}\{(?:[^\n]*?,)?\s*+"everwhen_export"\s*+:')


def import_path(
    writer: Writer,
    path: str | os.PathLike[str],
    *,
    restore: Callable[[Path], int],
    writer_of: Callable[[str], Writer],
    day_first: bool | None = None,
    encoding: str | None = None,
    progress: Callable[[int, int], None] | None = None,
    scope_by: str | None = None,
) -> ImportReport:
    """Import what `path` names. A bad file is an error, but in a folder it is only skipped."""
    _check_options(day_first, encoding)
    root = _existing(path)
    is_folder = root.is_dir()
    files, passed_over = list_files(root) if is_folder else ([root], {})
    base = root if is_folder else root.parent
    skipped = {_name(file, base): reason for file, reason in passed_over.items()}
    meter = _Meter([_size(file) for file in files], progress)
    options = _Options(day_first, encoding, checks.optional_name(scope_by, "scope_by"))
    run = _Run(writer, writer_of, restore, files, options, meter.within_file)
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
        left_out={writer.cleaned(kind): count for kind, count in sorted(run.left_out.items())},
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


class _Options(NamedTuple):
    day_first: bool | None
    encoding: str | None
    scope_by: str | None


class _Run:
    """One import's settings and counts."""

    def __init__(
        self,
        writer: Writer,
        writer_of: Callable[[str], Writer],
        restore: Callable[[Path], int],
        files: list[Path],
        options: _Options,
        advance: Callable[[float], None],
    ) -> None:
        self._writer, self._writer_of, self._restore = writer, functools.cache(writer_of), restore
        self._all, self._options, self._advance = files, options, advance
        self._above = functools.cache(self._listed_in)
        self._shelf: Shelf | None = None
        self.files = self.written = self.unchanged = 0
        self.encodings: dict[str, str] = {}
        self.left_out: Counter[str] = Counter()

    def take(self, file: Path, name: str) -> None:
        left_out: Counter[str] = Counter()
        try:
            if not file.is_file():
                raise BadFileError("it is not a regular file. Save it as one first.")
            if _is_export(file):
                written, records, self._shelf = self._restore(file), _count_events(file), None
            else:
                records, written = self._store(file, name, left_out)
        except OSError as error:
            raise BadFileError(f"it can't be read ({error.strerror}).") from None
        except InvalidArgumentError as error:
            raise BadFileError(str(error)) from None
        self.files += 1
        self.written += written
        self.unchanged += max(0, records - written)
        self.left_out += left_out

    def _store(self, file: Path, name: str, left_out: Counter[str]) -> tuple[int, int]:
        """How many records the file has, and how many of them were written."""
        found, before = self._read(file, name), self._writer.written
        if not isinstance(found, str | transcripts.Transcript):
            return self._store_chats(found, left_out)
        if self._options.scope_by:
            field = self._options.scope_by
            raise BadFileError(f"it has no {field!r} to choose a scope by. Import it on its own.")
        if isinstance(found, str):
            self._documents().put(file, name, found)
            records = 1
        else:
            records = transcripts.store_transcript(self._writer, found, left_out)
        return records, self._writer.written - before

    def _read(self, file: Path, name: str) -> str | transcripts.Transcript | Iterable[Read]:
        """A document's text, a coding agent's transcript, or the turns of any other chat."""
        suffix = file.suffix.lower()
        if suffix in _DOCUMENTS:
            text = self._text(file, name)
            is_chat = suffix == ".txt" and whatsapp.is_chat(file.name, text)
            # A chat that was once stored as a document must not be there twice.
            is_document = not is_chat or self._documents().holds(file, text)
            return text if is_document else whatsapp.read_chat(text)
        if suffix == ".zip":
            return read_archive(file, lambda member, data: self._decoded(f"{name}/{member}", data))
        if suffix in _TABLES:
            return read_table(_unfenced(self._text(file, name)))
        if suffix not in _JSON:
            kinds = ", ".join([*_JSON, *_TABLES, ".zip", *_DOCUMENTS])
            raise BadFileError(f"this kind of file is not supported. Use one of {kinds}.")
        is_as_written = suffix != ".json" and not self._options.encoding
        if is_as_written and (transcript := transcripts.from_file(file)):
            return transcript
        text = _unfenced(self._text(file, name))
        above = functools.partial(self._above, file.parent.parent)
        origin = Origin(file.name, printable(file.parent.name), above)
        return transcripts.from_text(text) or read_json(text, origin)

    def _documents(self) -> Shelf:
        self._shelf = self._shelf or Shelf(self._writer, self._all)
        return self._shelf

    def _store_chats(self, reads: Iterable[Read], left_out: Counter[str]) -> tuple[int, int]:
        turns = []
        for read in reads:
            if isinstance(read, LeftOut):
                left_out[read.kind] += 1
            else:
                turns.append(read)
        day_first, _, scope_by = self._options
        if scope_by:
            writers = [self._writer_of(checks.scope_name(one)) for one in owners(turns, scope_by)]
        else:
            check_one_owner(turns)
            writers = [self._writer] * len(turns)
        before = {writer: writer.written for writer in writers}
        records = store_turns(writers, turns, day_first, left_out, self._advance)
        return records, sum(writer.written - count for writer, count in before.items())

    def _listed_in(self, folder: Path, name: str) -> dict[str, Any]:
        file = folder / name
        return by_id(self._text(file, name)) if file.is_file() and not file.is_symlink() else {}

    def _text(self, file: Path, name: str) -> str:
        if _size(file) > LARGEST_FILE:
            raise BadFileError(f"it is larger than {LARGEST_FILE:,} bytes. Split it.")
        text = self._decoded(name, file.read_bytes())
        if not text or text.isspace():
            raise BadFileError("it is empty.")
        return text

    def _decoded(self, name: str, data: bytes) -> str:
        text, encoding = decode(data, self._options.encoding)
        if encoding != UTF8:
            self.encodings[name] = encoding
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
