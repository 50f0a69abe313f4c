"""Turn a file's bytes into text, or say that its encoding is unclear."""

import codecs
import re

from everwhen.ingest.files.turns import BadFileError, line_at

_MARKS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_SAMPLE = 65_536

# These bytes mean the same in the Western, Central European and Turkish code pages.
_SHARED = set("áâäçéëíîóôöúüß€‘’“”„–—…•«»°§©®™·\xa0")
# These don't (è is Czech č, ê is Polish ę), so they count only beside a letter of their language.
_BESIDE = {"é": "èêûùïœ", "à": "àèêìòùûïœ", "ã": "ãõê", "ñ": "ñ¿¡", "å": "åæø", "ï": "ï"}
_NOT_WESTERN = re.compile(r"[À-ÿ]{4}|[a-z][À-Þ]|[A-Z][À-Þ][a-z]|[A-Za-z][€„•°§©«][a-z]")
_POUNDS = re.compile(r"£(?=\d)")


def decode(data: bytes, encoding: str | None) -> str:
    """The text, with "\\n" for every line ending. `encoding` is for a file that is not UTF-8."""
    text = _decode(data, encoding).lstrip("\ufeff").removesuffix("\x1a")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _decode(data: bytes, encoding: str | None) -> str:
    for mark, name in _MARKS:
        if data.startswith(mark):
            return _strictly(data, name)
    sample = data[:_SAMPLE]
    if sample.count(0) * 20 > len(sample):
        return _strictly(data, encoding) if _is_wide(encoding) else _unmarked_utf16(data)
    # ISO 2022 is valid UTF-8 too, but for its escapes.
    if b"\x1b$" not in sample:
        try:
            return data.decode("utf-8")
        except UnicodeDecodeError:
            pass
    if encoding:
        return _strictly(data, encoding)
    text = data.decode("cp1252", "replace")
    if not data.isascii() and data.decode("utf-8", "ignore").isascii() and _is_western(text):
        return text
    raise _unclear(data)


def _strictly(data: bytes, encoding: str | None) -> str:
    name = encoding or "utf-8"
    try:
        return data.decode(name)
    except UnicodeError as error:
        before = data[: getattr(error, "start", 0)].decode("latin-1")
        raise BadFileError(
            f"this is not valid {name}. Save the file as UTF-8, or pass the right --encoding.",
            line_at(before, len(before)),
        ) from None


def _is_wide(encoding: str | None) -> bool:
    return codecs.lookup(encoding or "utf-8").name.startswith(("utf-16", "utf-32"))


def _unmarked_utf16(data: bytes) -> str:
    even, odd = data[:_SAMPLE:2].count(0), data[1:_SAMPLE:2].count(0)
    if min(even, odd) * 10 > max(even, odd):
        raise BadFileError("this is not text. If it is UTF-16 or UTF-32, pass --encoding.")
    return _strictly(data, "utf-16-le" if odd > even else "utf-16-be")


def _is_western(text: str) -> bool:
    """Whether Windows-1252 gives Western European text. A detector guesses on short files."""
    found = {char for char in set(_POUNDS.sub("", text).lower()) if not char.isascii()}
    allowed = _SHARED.union(*(rest for letter, rest in _BESIDE.items() if letter in found))
    return found <= allowed and not _NOT_WESTERN.search(text)


def _unclear(data: bytes) -> BadFileError:
    from charset_normalizer import from_bytes

    try:
        offset = data.decode("utf-8").find("\x1b$")
    except UnicodeDecodeError as error:
        offset = error.start
    guess = from_bytes(data[max(0, offset - _SAMPLE) : offset + _SAMPLE]).best()
    hint = f"it may be {guess.encoding}" if guess else "such as cp1252"
    return BadFileError(
        f"this is not UTF-8, and its encoding is unclear. Pass --encoding ({hint}), "
        "or save the file as UTF-8.",
        line_at(data[:offset].decode("latin-1"), offset),
    )
