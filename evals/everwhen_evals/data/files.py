"""Stream the records of a JSON file, plain or compressed, with errors that say where."""

import gzip
import hashlib
import json
import lzma
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import BufferedIOBase
from pathlib import Path
from typing import Any, TypeVar

import ijson

from everwhen import InvalidArgumentError

_T = TypeVar("_T")
_BLOCK = 1 << 20
_BYTE_ORDER_MARK = b"\xef\xbb\xbf"


def read_records(path: Path, what: str, parse: Callable[[Any], _T]) -> Iterator[_T]:
    """Parse each object of a file's top-level array. `what` names the format in errors."""
    number = 0
    with open_json(path) as stream:
        head = stream.read(4096)
        if not head.removeprefix(_BYTE_ORDER_MARK).lstrip().startswith(b"["):
            raise InvalidArgumentError(f"{path} is not {what}: it must hold one JSON array.")
        stream.seek(len(_BYTE_ORDER_MARK) if head.startswith(_BYTE_ORDER_MARK) else 0)
        for number, record in enumerate(ijson.items(stream, "item", use_float=True), 1):
            try:
                if not isinstance(record, dict):
                    raise TypeError("it must be a JSON object")
                parsed = parse(record)
            except (KeyError, TypeError, ValueError, AttributeError) as error:
                fault = f"it lacks {error}" if isinstance(error, KeyError) else str(error)
                raise InvalidArgumentError(
                    f"{path}, record {number}, is not {what}: {fault.rstrip('.')}."
                ) from error
            yield parsed
    if not number:
        raise InvalidArgumentError(f"{path} is not {what}: its array is empty.")


def json_sha256(path: Path) -> str:
    """The hash of a file's content once it is decompressed."""
    digest = hashlib.sha256()
    with open_json(path) as stream:
        while block := stream.read(_BLOCK):
            digest.update(block)
    return digest.hexdigest()


def text_field(record: Any, key: str) -> str:
    """A field that must be a string."""
    value = record[key]
    if not isinstance(value, str):
        raise TypeError(f"{key!r} must be a string, not {value!r:.40}")
    return value


def question_text(record: Any) -> str:
    """The `question` field, which must say something."""
    if not (text := text_field(record, "question")).strip():
        raise ValueError("a question is blank")
    return text


@contextmanager
def open_json(path: Path) -> Iterator[BufferedIOBase]:
    """The file's bytes, decompressed. A fault in reading or parsing them names the file."""
    try:
        with _decompressed(path) as stream:
            yield stream
    except FileNotFoundError as error:
        raise InvalidArgumentError(f"There is no file {path}. Check the path.") from error
    except (ijson.JSONError, json.JSONDecodeError, UnicodeDecodeError) as error:
        fault = str(error).splitlines()[0].rstrip(".")[:120]
        raise InvalidArgumentError(
            f"{path} is not valid JSON ({fault}). If it was cut short, fetch it again."
        ) from error
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        fault = getattr(error, "strerror", None) or str(error)
        raise InvalidArgumentError(
            f"{path} can't be read ({fault}). Name a whole JSON file: plain, .gz or .xz."
        ) from error


def _decompressed(path: Path) -> BufferedIOBase:
    match path.suffix.lower():
        case ".gz":
            return gzip.GzipFile(path)
        case ".xz":
            return lzma.LZMAFile(path)
    return path.open("rb")
