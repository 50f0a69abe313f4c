"""Find where a message's sentences begin and end."""

import re

from everwhen.text.english.words import ABBREVIATIONS

_SHORTENED = "".join(rf"(?<!\b{word}\.)" for word in ABBREVIATIONS)
_BREAK = re.compile(rf"(?<=[.!?…]){_SHORTENED}(?<!\b[a-z]\.[a-z]\.)[\"'”’)]?\s+|\n\s*", re.I)


def split_sentences(text: str) -> list[tuple[int, int]]:
    """The offsets of each sentence, without the white space around it."""
    starts = [len(text) - len(text.lstrip()), *(found.end() for found in _BREAK.finditer(text))]
    ends = zip(starts, [*starts[1:], len(text)], strict=True)
    spans = ((start, start + len(text[start:end].rstrip())) for start, end in ends)
    return [(start, end) for start, end in spans if start < end]
