"""Read the chats in an export's .zip, without unpacking it."""

import functools
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath
from typing import Any

from everwhen.ingest.files.formats import slack, whatsapp
from everwhen.ingest.files.json_chats import read_json
from everwhen.ingest.files.json_values import by_id
from everwhen.ingest.files.turns import BadFileError, LeftOut, Origin, Read, Turn

LARGEST_FILE = 2_000_000_000

# ChatGPT and Claude, Messenger, Telegram, LlamaIndex and Slack. A large export is in parts.
_CHATS = re.compile(
    rf"conversations(?:-\d+)?\.jsonl?|(?:message_\d+|result|chat_store)\.json"
    rf"|{slack.DAY_FILE.pattern}",
    re.IGNORECASE,
)
_DEEPEST = 2
# Chats pack to about a tenth of their size. Only endless repetition packs this much tighter.
_TIGHTEST = 200
_ALWAYS_UNPACKED = 1_000_000

# From a member's name and bytes to its text.
_Decode = Callable[[str, bytes], str]


def read_archive(path: Path, decode: _Decode) -> Iterator[Read]:
    """The turns of every chat in the archive, and in the archives that it holds."""
    room = min(LARGEST_FILE, _ALWAYS_UNPACKED + _TIGHTEST * path.stat().st_size)
    reader = _Reader(decode, room)
    try:
        with zipfile.ZipFile(path) as archive:
            yield from reader.read(archive, 0)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise BadFileError(
            f"the archive can't be read ({error!s:.100}). Download it again, or unpack it."
        ) from None
    if not reader.chats:
        raise BadFileError(
            "the archive has no conversations.json or other chat. Unpack it and import the folder."
        )


class _Reader:
    """Goes through the members, within one limit on what they unpack to."""

    def __init__(self, decode: _Decode, room: int) -> None:
        self._decode, self._limit, self._room = decode, room, room
        self._numbers: dict[tuple[int, int], int] = {}
        self.chats = 0

    def read(self, archive: zipfile.ZipFile, depth: int) -> Iterator[Read]:
        listed_in = functools.cache(functools.partial(self._listed_in, archive))
        for info in sorted(archive.infolist(), key=lambda info: info.filename):
            path = PurePosixPath(info.filename.replace("\\", "/"))
            if info.is_dir() or path.name.startswith("._"):
                continue
            try:
                if path.suffix.lower() == ".zip" and depth < _DEEPEST:
                    yield from self._inner(archive, info, depth)
                else:
                    above = functools.partial(listed_in, path.parent.parent)
                    origin = Origin(path.name, path.parent.name, above)
                    yield from self._placed(self._member(archive, info, origin), str(path))
            except BadFileError as error:
                raise BadFileError(error.cause, f"{path}, {error.place}".rstrip(", ")) from None

    def _inner(self, archive: zipfile.ZipFile, info: zipfile.ZipInfo, depth: int) -> Iterator[Read]:
        if info.file_size > LARGEST_FILE:
            yield LeftOut("archive too large to look into")
            return
        with archive.open(info) as member:
            if not zipfile.is_zipfile(member):
                yield LeftOut("other file in an archive")
                return
            with zipfile.ZipFile(member) as inner:
                yield from self.read(inner, depth + 1)

    def _member(
        self, archive: zipfile.ZipFile, info: zipfile.ZipInfo, origin: Origin
    ) -> Iterator[Read]:
        if _CHATS.fullmatch(origin.name):
            self.chats += 1
            return read_json(self._text(archive, info), origin)
        if origin.name.lower().endswith(".txt"):
            with archive.open(info) as member:
                opening = member.read(20_000).replace(b"\0", b"").decode("utf-8-sig", "ignore")
            if whatsapp.is_chat(origin.name, opening):
                self.chats += 1
                return whatsapp.read_chat(self._text(archive, info))
        return iter([LeftOut("other file in an archive")])

    def _placed(self, reads: Iterator[Read], name: str) -> Iterator[Read]:
        for read in reads:
            if isinstance(read, Turn):
                read.place = f"{name}, {read.place}"
                if isinstance(read.chat, int):  # Each member numbers its own unnamed chats.
                    read.chat = self._numbers.setdefault(
                        (self.chats, read.chat), len(self._numbers)
                    )
            yield read

    def _listed_in(
        self, archive: zipfile.ZipFile, folder: PurePosixPath, name: str
    ) -> dict[str, Any]:
        try:
            return by_id(self._text(archive, archive.getinfo(str(folder / name))))
        except KeyError:
            return {}

    def _text(self, archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> str:
        self._room -= info.file_size
        if self._room < 0:
            raise BadFileError(
                f"its conversations unpack to more than {self._limit:,} bytes, the limit for an "
                "archive of this size. Unpack it and import the folder."
            )
        with archive.open(info) as member:
            # With no size, a member that understates its own is inflated whole.
            return self._decode(info.filename, member.read(info.file_size + 1))
