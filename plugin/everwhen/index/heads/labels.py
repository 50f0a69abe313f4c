"""What the heads are given and what they put out, as training and reading both need it."""

from itertools import accumulate, pairwise

import numpy as np

from everwhen.index.embedding.encoding import Floats

# One of these for each token.
VALUES = (
    *("none", "name", "lives_in", "works_at", "works_as", "likes", "dislikes", "owns", "diet"),
    *("allergic_to", "health", "relation", "event", "when"),
)
# Any of these for each token: what happens to its value, and the clauses that it is part of.
MARKS = (
    *("begins", "ends", "first"),
    *("instruction", "!instruction", "constraint", "detail", "correction", "!correction"),
)
# Any of these for each sentence. The last three say that it tells of the speaker's own.
KINDS = (
    *("lasting", "identity", "people", "health", "taste", "constraint", "detail", "instruction"),
    *("!instruction", "plan", "!plan", "correction", "ends", "lives_in", "works_at", "works_as"),
)
# One of these for a whole request.
REQUESTS = ("chat", "general", "recall", "advice", "profile", "list", "recap", "upcoming")
POINTER = 24  # The width of the query and key by which a value points at its subject.
SHAPES = 4

_EDGES = [0, *accumulate([*map(len, (VALUES, MARKS, KINDS, REQUESTS)), 1, POINTER, POINTER])]
WIDTH = _EDGES[-1]
VALUE, MARK, KIND, REQUEST, SPEAKER, QUERY, KEY = (slice(*pair) for pair in pairwise(_EDGES))


def shapes_of(text: str, spans: list[tuple[int, int]]) -> Floats:
    """What the encoder can't see: capitals, word starts and line breaks."""
    shapes = [
        (text[start].isupper(), text[start:end].isupper(), start != last, "\n" in text[gap:start])
        for (last, gap), (start, end) in pairwise([(-1, 0), *spans])
    ]
    return np.array(shapes, np.float32).reshape(-1, SHAPES)
