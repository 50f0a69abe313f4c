"""What the judge is given and what it puts out, as training and judging both need it."""

from everwhen.index.embedding.tokens import Tokenizer

VERDICTS = ("keeps", "ends", "same")
MARKERS = (1, 2)  # The pieces that open the reader's input, and close each part of it.

_EARLIER, _LATER = 56, 88  # Tokens.
_AROUND = 320  # Characters.


def as_earlier(sentence: str, value: str) -> str:
    """A sentence may say several things, so the one in question is named."""
    is_part = value and value in sentence and len(value) < len(sentence) - 1
    return f"{value}: {sentence}" if is_part else sentence


def as_later(message: str, sentence: tuple[int, int]) -> str:
    """A sentence with as much of its message as there is room for."""
    room = max(_AROUND - (sentence[1] - sentence[0]), 0)
    start = max(sentence[0] - max(room // 2, room - (len(message) - sentence[1])), 0)
    start = message.rfind(" ", 0, start) + 1 if start else 0
    return message[start : max(start + _AROUND, sentence[1])]


def pieces_of(tokenizer: Tokenizer, earlier: str, later: str) -> list[int]:
    """The network's input."""
    first = tokenizer.tokens(earlier, _EARLIER).pieces
    start, end = MARKERS
    return [start, *first, end, *tokenizer.tokens(later, _LATER).pieces, end]
