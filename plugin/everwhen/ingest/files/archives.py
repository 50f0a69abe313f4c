"""Read the conversations in a ChatGPT or Claude export's .zip, without unpacking it."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

from everwhen.ingest.files.decoding import decode
from everwhen.ingest.files.json_chats import read_json
from everwhen.ingest.files.turns import BadFileError, Turn

LARGEST_FILE = 2_000_000_000

# A large ChatGPT export has conversations-000.json, conversations-001.json and so on.
_CONVERSATIONS = re.compile(r"conversations(?:-\d+)?\.jsonl?", re.IGNORECASE)


def read_archive(path: Path, encoding: str | None) -> Iterator[Turn]:
    """The turns of every conversations file in the archive."""
    for name, data in _members(path):
        try:
            for turn in read_json(decode(data, encoding)[0]):
                turn.place = f"{name}, {turn.place}"
                yield turn
        except BadFileError as error:
            raise BadFileError(error.cause, f"{name}, {error.place}".rstrip(", ")) from None


def _members(path: Path) -> Iterator[tuple[str, bytes]]:
    try:
        with zipfile.ZipFile(path) as archive:
            named = [(info.filename.rpartition("/")[2], info) for info in archive.infolist()]
            wanted = [(name, info) for name, info in named if _CONVERSATIONS.fullmatch(name)]
            if not wanted:
                raise BadFileError(
                    "the archive has no conversations.json. Unpack it and import the folder."
                )
            if sum(info.file_size for _, info in wanted) > LARGEST_FILE:
                raise BadFileError(
                    f"its conversations unpack to more than {LARGEST_FILE:,} bytes. "
                    "Unpack it and import the folder."
                )
            for name, info in sorted(wanted, key=lambda pair: pair[0]):
                with archive.open(info) as member:
                    # With no size, a member that understates its own is inflated whole.
                    yield name, member.read(info.file_size + 1)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise BadFileError(
            f"the archive can't be read ({error!s:.100}). Download it again, or unpack it."
        ) from None
