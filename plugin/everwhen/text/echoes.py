"""Take everwhen's own blocks out of a message into which they have come back."""

_OPEN, _CLOSE = "<memory>", "</memory>"


def without_echoes(text: str) -> str:
    """The text less each block of remembered lines. An XML element with a bare value stays."""
    if _CLOSE not in text:
        return text
    *closed, rest = text.split(_CLOSE)
    kept = []
    for part in closed:
        before, opened, inside = part.rpartition(_OPEN)
        is_echo = opened and len(inside[:200].split()) > 2
        kept.append(before if is_echo else part + _CLOSE)
    return "".join([*kept, rest]).strip()
