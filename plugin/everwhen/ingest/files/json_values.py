"""Split JSON or JSON Lines into its top-level values, each with its line."""

import json
import re
from collections.abc import Iterator
from typing import Any

from everwhen.ingest.files.turns import BadFileError, line_at, objects, shown

# Files that were joined end to end keep their byte-order marks.
_SPACE = re.compile(r"[\s\ufeff]*+")


def json_values(text: str) -> Iterator[tuple[str, int, Any]]:
    """The place, array and value of each item.

    A top-level array is read an item at a time, so an export's tree is never whole in memory.
    Such arrays are numbered from one; a value outside any has 0.
    """
    line, counted = 1, 0

    def read(offset: int) -> tuple[str, Any, int]:
        nonlocal line, counted
        line, counted = line + text.count("\n", counted, offset), offset
        value, end = _decode(text, offset, f"line {line}")
        return f"line {line}", value, _skip(text, end)

    offset, arrays = _skip(text, 0), 0
    while offset < len(text):
        if text[offset] != "[":
            place, value, offset = read(offset)
            yield place, 0, value
            continue
        offset, arrays, count, before = _skip(text, offset + 1), arrays + 1, 0, ""
        while not text.startswith("]", offset):
            place, value, offset = read(offset)
            count += 1
            yield f"{place}, item {count}" if place == before else place, arrays, value
            before = place
            if not text.startswith((",", "]"), offset):
                raise _invalid("Expecting ',' or ']'", line_at(text, offset))
            if text[offset] == ",":
                offset = _skip(text, offset + 1)
        offset = _skip(text, offset + 1)


def by_id(text: str) -> dict[str, Any]:
    """The objects of an array, such as a list of users, by their ids."""
    return {str(one.get("id")): one for one in objects([item[2] for item in json_values(text)])}


def _skip(text: str, offset: int) -> int:
    space = _SPACE.match(text, offset)
    return space.end() if space else offset


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    result = dict(pairs)
    if len(result) < len(pairs):
        for name, value in pairs:
            if result[name] != value:
                raise BadFileError(f"an object has two values for {shown(name)}. Keep one.")
    return result


# pandas writes NaN for a missing value.
_DECODER = json.JSONDecoder(object_pairs_hook=_object, parse_constant=lambda _: None)


def _decode(text: str, offset: int, place: str) -> tuple[Any, int]:
    try:
        return _DECODER.raw_decode(text, offset)
    except json.JSONDecodeError as error:
        # A line that was cut short shows only where the next one starts.
        is_next = text.count("\n", offset, error.pos) == 1 and error.colno == 1
        raise _invalid(error.msg, place if is_next else f"line {error.lineno}") from None
    except BadFileError as error:
        raise BadFileError(error.cause, place) from None
    except RecursionError:
        raise BadFileError("the JSON is nested too deeply to be a chat.", place) from None
    except ValueError:
        raise _invalid("A number is too long", place) from None


def _invalid(why: str, place: str) -> BadFileError:
    why = why.removesuffix(" at").removesuffix(" starting")
    return BadFileError(f"this is not valid JSON ({why}). Mend it, or export it again.", place)
