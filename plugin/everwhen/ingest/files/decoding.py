"""Turn a file's bytes into text."""

from charset_normalizer import from_bytes

from everwhen.ingest.files.turns import BadFileError

UTF8 = "utf_8"


def decode(data: bytes, encoding: str | None) -> tuple[str, str]:
    """The text, with "\\n" for every line ending, and its encoding's name.

    `encoding` is for a file that is not UTF-8 and has no byte-order mark.
    """
    text, name = _decode(data, encoding)
    if text.count("\0") * 20 > len(text):
        raise BadFileError("this is not text. If it is UTF-16 or UTF-32, pass --encoding.")
    text = text.lstrip("\ufeff").removesuffix("\x1a")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text, name


def _decode(data: bytes, encoding: str | None) -> tuple[str, str]:
    wide = ["utf_16_le", "utf_16_be"] if b"\0" in data else []
    try:
        # The detector takes some valid UTF-8 for Windows-1252. ISO 2022 is all ASCII.
        if not wide and not (encoding and data.isascii()):
            return data.decode(), UTF8
    except UnicodeDecodeError:
        pass
    allowed = [UTF8, "utf_16", "utf_32", *([encoding] if encoding else [*wide, "cp1252"])]
    match = from_bytes(
        data, cp_isolation=allowed, threshold=10 if encoding else 0.2, preemptive_behaviour=False
    ).best()
    if match is None:
        raise BadFileError(
            f"this is not {encoding or 'UTF-8, and its encoding is unclear'}. "
            "Pass the right --encoding, such as cp1251, or save the file as UTF-8."
        )
    return str(match), match.encoding
