"""Turn lines into the network's inputs and targets."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from everwhen import LocalEmbedder
from everwhen.index.embedding.encoding import Floats
from everwhen.index.embedding.minilm import Passes, Tokens
from everwhen.index.heads.labels import KINDS, MARKS, REQUESTS, VALUES, shapes_of
from everwhen.index.heads.network import gist
from everwhen.index.heads.tagging import sentence_tokens
from training.lines import Label, Line

UNKNOWN = -1

_KIND_OF = {
    **dict.fromkeys(("name", "lives_in", "works_at", "works_as", "owns"), "identity"),
    **dict.fromkeys(("diet", "allergic_to", "health"), "health"),
    **dict.fromkeys(("likes", "dislikes"), "taste"),
    **dict.fromkeys(("correction", "!correction"), "correction"),
    **{name: name for name in ("constraint", "detail", "instruction", "!instruction")},
    "relation": "people",
    "event": "plan",
    "!event": "!plan",
}
_ENDS = KINDS.index("ends")
_embedder = LocalEmbedder()


@dataclass
class Example:
    """A target is UNKNOWN where the labels don't say.

    `subjects` has, for each token of a value, the places that name its subject; 0 is the speaker.
    `kinds` pairs stretches of tokens with their kinds: first the sentences, which have `gists`.
    """

    line: Line
    tokens: Tokens
    states: NDArray[np.float16]
    gists: list[Floats]
    shapes: Floats
    values: NDArray[Any]
    marks: NDArray[Any]
    subjects: dict[int, list[int]]
    kinds: list[tuple[slice, NDArray[Any]]]
    request: int


def examples(lines: list[Line]) -> list[Example]:
    """The lines as examples."""
    found = []
    for start in range(0, len(lines), 500):
        some = lines[start : start + 500]
        passes = dict(_embedder._run([line.text for line in some]))
        for line in some:
            tokens = _embedder._tokens(line.text, len(passes[line.text].pieces))
            if tokens.pieces and tokens.pieces == passes[line.text].pieces:
                found.append(_example(line, tokens, passes[line.text]))
    return found


def vectors(texts: list[str]) -> Floats:
    """Each text's sentence vector."""
    return np.array(_embedder.embed(texts), np.float32)


def kinds_of(label: Label) -> list[str]:
    """The kinds of sentence that a label makes."""
    plain = label.predicate.lstrip("!")
    if (kind := _KIND_OF.get(label.predicate) or _KIND_OF.get(plain)) is None:
        return []
    kinds = [kind] if plain in ("event", "correction") else [kind, "lasting"]
    if plain in ("lives_in", "works_at", "works_as") and label.subject == "I":
        kinds.append(plain)
    return kinds + ["ends"] * (
        "lasting" in kinds and bool(label.replaces or plain != label.predicate)
    )


def _example(line: Line, tokens: Tokens, passes: Passes) -> Example:
    size, last = len(tokens.pieces), passes.states
    # A request to recall something asserts nothing. One for advice may.
    blank = UNKNOWN if line.request in ("advice", "upcoming") else 0
    sentences = [one for _, one in sentence_tokens(line.text, tokens.spans)]
    made = Example(
        line,
        tokens,
        passes.middle.astype(np.float16),
        [],
        shapes_of(line.text, tokens.spans),
        np.full(size, blank),
        np.full((size, len(MARKS)), blank, np.float32),
        {},
        [(one, np.full(len(KINDS), blank, np.float32)) for one in sentences],
        REQUESTS.index(line.request) if line.request else UNKNOWN,
    )
    if not line.is_complete:
        made.marks[:, MARKS.index("detail")] = UNKNOWN
        for _, kinds in made.kinds:
            kinds[KINDS.index("detail")] = UNKNOWN
        if any(label.predicate == "event" for label in line.labels):
            made.values[:] = UNKNOWN
    for label in line.labels:
        _add(made, label, sentences)
    is_date = made.values == VALUES.index("when")
    made.gists = [gist(last[one], is_date[one]) for one in sentences]
    made.marks[made.values <= 0, : MARKS.index("instruction")] = UNKNOWN
    return made


def _add(made: Example, label: Label, sentences: list[slice]) -> None:
    def inside(start: int, end: int) -> list[int]:
        return [n for n, span in enumerate(made.tokens.spans) if span[0] < end and span[1] > start]

    spans = [] if label.value == "*" else made.line.find(label.value, label.within)
    places = inside(*(spans[0] if spans else label.within))
    plain, columns = label.predicate.lstrip("!"), [KINDS.index(one) for one in kinds_of(label)]
    touched = [
        n for n, one in enumerate(sentences) if one.start <= places[-1] and one.stop > places[0]
    ]
    for kinds in (made.kinds[n][1] for n in touched):
        kinds[columns] = np.where((kinds[columns] == 1) | (len(touched) == 1), 1, UNKNOWN)
        # Outside a chain, a new value may or may not be said to replace an old one.
        if label.replaces is None and "lasting" in kinds_of(label) and kinds[_ENDS] == 0:
            kinds[_ENDS] = UNKNOWN
    if len(touched) > 1:  # One of these sentences has the kind.
        kinds = np.full(len(KINDS), UNKNOWN, np.float32)
        kinds[columns] = 1
        made.kinds.append((slice(places[0], places[-1] + 1), kinds))
    if label.predicate in MARKS:
        made.marks[places, MARKS.index(label.predicate)] = 1 if spans else UNKNOWN
    elif spans and plain in VALUES:
        for repeat in spans[1:]:
            made.values[inside(*repeat)] = UNKNOWN
        made.values[places] = VALUES.index(plain)
        made.marks[places, MARKS.index("begins" if plain == label.predicate else "ends")] = 1
        first = made.tokens.spans[places[0]]
        made.marks[inside(*first), MARKS.index("first")] = 1
        named = [] if label.subject == "I" else made.line.find(label.subject, label.within)
        # The last word of a subject is enough to find the rest.
        whose = [n + 1 for _, end in named for n in inside(end - 1, end)]
        made.subjects |= dict.fromkeys(places, whose or [0])
