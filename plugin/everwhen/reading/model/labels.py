"""What the reader is given and what it puts out, as training and reading both need it."""

from itertools import accumulate, pairwise

import numpy as np

from everwhen.index.embedding.encoding import Floats
from everwhen.reading.statement import TOPICS

# One of these for each token.
VALUES = (
    *("none", "name", "lives_in", "works_at", "works_as", "likes", "dislikes", "owns", "diet"),
    *("allergic_to", "health", "relation", "event", "when"),
)
# Any of these for each token. The first three are of a value: it begins to hold, it ends, and this
# is its first word. The rest are the clauses that a token is part of, and an instruction's start.
MARKS = (
    *("begins", "ends", "first"),
    *("instruction", "!instruction", "detail", "correction", "!correction", "request", "opens"),
)
# Any of these for each sentence. The three predicates say that it tells of the speaker's own.
KINDS = (
    *("lasting", "instruction", "!instruction", "plan", "!plan", "correction", "request", "ends"),
    *("lives_in", "works_at", "works_as", "essential", "unclear", "passing"),
    *(f"topic {topic}" for topic in TOPICS if topic not in ("instruction", "plan")),
)
TELLING = KINDS.index("essential")  # The kinds from here on only describe what is lasting.
# One of these for a whole request.
REQUESTS = ("chat", "general", "recall", "advice", "profile", "list", "recap", "upcoming")
POINTER = 24  # The width of the query and key by which a value points at its subject.
SHAPES = 5
WINDOW = 320  # Tokens in one pass.

_EDGES = [0, *accumulate([*map(len, (VALUES, MARKS, KINDS, REQUESTS)), 1, POINTER, POINTER])]
WIDTH = _EDGES[-1]
VALUE, MARK, KIND, REQUEST, SPEAKER, QUERY, KEY = (slice(*pair) for pair in pairwise(_EDGES))


def shapes_of(text: str, spans: list[tuple[int, int]], own: int) -> Floats:
    """What word pieces don't show: capitals, word starts, line breaks, and the earlier turns.

    Those are the text before the offset `own`.
    """
    shapes = [
        (
            text[start].isupper(),
            text[start:end].isupper(),
            start != last,
            "\n" in text[gap:start],
            start < own,
        )
        for (last, gap), (start, end) in pairwise([(-1, 0), *spans])
    ]
    return np.array(shapes, np.float32).reshape(-1, SHAPES)
