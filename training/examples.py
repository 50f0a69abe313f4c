"""Turn lines into the network's inputs and targets."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from everwhen.index.embedding.encoding import Floats
from everwhen.index.embedding.tokens import Tokenizer, Tokens
from everwhen.reading.model.labels import KINDS, MARKS, REQUESTS, VALUES, WINDOW, shapes_of
from everwhen.reading.model.tagging import sentence_tokens
from everwhen.reading.statement import topic_of
from training.lines import ANYBODY, Label, Line

UNKNOWN = -1

_KIND_OF = {
    **dict.fromkeys(("correction", "!correction"), "correction"),
    **{name: name for name in ("instruction", "!instruction", "request")},
    "event": "plan",
    "!event": "!plan",
}
_PASSING = ("event", "correction", "request", "when")  # These alone make no lasting sentence.
_OF_ONESELF = ("lives_in", "works_at", "works_as")
_ESSENTIAL = ("name", *_OF_ONESELF, "allergic_to", "health", "diet", "constraint")
_TRAITS = [KINDS.index(name) for name in ("essential", "unclear", "passing")]
_TOPICS = [number for number, name in enumerate(KINDS) if name.startswith("topic ")]
_ENDS = KINDS.index("ends")


@dataclass
class Example:
    """A target is UNKNOWN where the labels don't say.

    `subjects` has, for each token of a value, the places that name its subject; 0 is the speaker.
    `kinds` pairs stretches of tokens with their kinds: first the sentences.
    """

    line: Line
    tokens: Tokens
    shapes: Floats
    values: NDArray[Any]
    marks: NDArray[Any]
    subjects: dict[int, list[int]]
    kinds: list[tuple[slice, NDArray[Any]]]
    request: int

    def inside(self, start: int, end: int) -> list[int]:
        """The tokens of a stretch of the text."""
        return [n for n, span in enumerate(self.tokens.spans) if span[0] < end and span[1] > start]


def examples(tokenizer: Tokenizer, lines: list[Line]) -> list[Example]:
    """The lines as examples."""
    made = (_example(line, tokenizer.tokens(line.text, WINDOW)) for line in lines)
    return [one for one in made if one.kinds]


def kinds_of(label: Label) -> list[str]:
    """The kinds of sentence that a label makes."""
    plain = label.predicate.lstrip("!")
    kinds = [_KIND_OF[label.predicate]] if label.predicate in _KIND_OF else []
    if plain in _PASSING:
        return kinds + ["ends"] * (plain != label.predicate or plain == "correction")
    kinds += ["lasting"] + [plain] * (plain in _OF_ONESELF and label.subject == "I")
    return kinds + ["ends"] * bool(label.replaces or plain != label.predicate)


def _example(line: Line, tokens: Tokens) -> Example:
    size = len(tokens.pieces)
    # A request to recall something asserts nothing. One for advice may.
    is_open = line.is_news or line.is_unlabelled or line.request in ("advice", "upcoming")
    is_open |= line.about is not None
    blank = UNKNOWN if is_open else 0
    sentences = [
        one for span, one in sentence_tokens(line.text, tokens.spans) if span[0] >= line.own
    ]
    made = Example(
        line,
        tokens,
        shapes_of(line.text, tokens.spans, line.own),
        np.full(size, blank),
        np.full((size, len(MARKS)), blank, np.float32),
        {},
        [(one, np.full(len(KINDS), blank, np.float32)) for one in sentences],
        REQUESTS.index(line.request) if line.request else UNKNOWN,
    )
    made.marks[:, MARKS.index("opens")] = UNKNOWN
    for _, kinds in made.kinds:  # These are asked only of a sentence that says something.
        kinds[_TRAITS + _TOPICS] = UNKNOWN
    if line.about is not None:
        kinds = np.full(len(KINDS), UNKNOWN, np.float32)
        kinds[_TOPICS] = [KINDS[one].removeprefix("topic ") in line.about for one in _TOPICS]
        made.kinds.append((slice(0, size), kinds))
    if not line.is_complete:
        made.marks[:, MARKS.index("detail")] = UNKNOWN
        if any(label.predicate == "event" for label in line.labels):
            made.values[:] = UNKNOWN
    if line.is_news:  # One of its sentences tells of a change.
        kinds = np.full(len(KINDS), UNKNOWN, np.float32)
        kinds[_ENDS] = 1
        made.kinds.append((slice(0, size), kinds))
    for label in line.labels:
        _add(made, label, sentences)
    made.marks[made.values <= 0, : MARKS.index("instruction")] = UNKNOWN
    return made


def _add(made: Example, label: Label, sentences: list[slice]) -> None:
    line, whole = made.line, (0, len(made.line.text))
    spans = [] if label.value == "*" else line.find(label.value, label.within)
    # The value of a "yes" stands in its question.
    spans = spans or ([] if label.value == "*" else line.find(label.value, whole)[-1:])
    places = made.inside(*(spans[0] if spans else label.within))
    is_own = bool(spans) and spans[0][0] >= line.own
    _add_kinds(made, label, sentences, places if is_own else made.inside(*label.within))
    plain = label.predicate.lstrip("!")
    mark = "detail" if plain == "constraint" else label.predicate
    if not places:
        return
    first = made.inside(*made.tokens.spans[places[0]])
    if mark in MARKS:
        made.marks[places, MARKS.index(mark)] = 1 if spans else UNKNOWN
        if spans and mark == "instruction":
            made.marks[places, MARKS.index("opens")] = np.isin(places, first)
    elif not spans and plain == "when":
        made.values[[n for n in places if made.values[n] == 0]] = UNKNOWN
    elif spans and plain in VALUES:
        for repeat in spans[1:]:
            made.values[made.inside(*repeat)] = UNKNOWN
        made.values[places] = VALUES.index(plain)
        made.marks[places, MARKS.index("begins" if plain == label.predicate else "ends")] = 1
        made.marks[first, MARKS.index("first")] = 1
        made.subjects |= dict.fromkeys(places, _whose(made, label))


def _whose(made: Example, label: Label) -> list[int]:
    if label.subject == "I":
        return [0]
    line = made.line
    named = line.find(label.subject, label.within) or line.find(label.subject, (0, len(line.text)))
    # The last word of a subject is enough to find the rest.
    whose = [n + 1 for _, end in named for n in made.inside(end - 1, end)]
    return whose if whose and label.subject != ANYBODY else list(range(1, len(made.values) + 1))


def _add_kinds(made: Example, label: Label, sentences: list[slice], places: list[int]) -> None:
    if not places:
        return
    names = kinds_of(label)
    columns = [KINDS.index(one) for one in names]
    touched = [
        n for n, one in enumerate(sentences) if one.start <= places[-1] and one.stop > places[0]
    ]
    for kinds in (made.kinds[n][1] for n in touched):
        kinds[columns] = np.where((kinds[columns] == 1) | (len(touched) == 1), 1, UNKNOWN)
        # Outside a chain or a life, a new value may or may not be said to replace an old one.
        if label.replaces is None and "lasting" in names and kinds[_ENDS] == 0:
            kinds[_ENDS] = UNKNOWN
        if "lasting" in names:
            for name, holds in _traits(label).items():
                kinds[KINDS.index(name)] = max(holds, kinds[KINDS.index(name)])
    if len(touched) > 1:  # One of these sentences has the kind.
        kinds = np.full(len(KINDS), UNKNOWN, np.float32)
        kinds[columns] = 1
        made.kinds.append((slice(places[0], places[-1] + 1), kinds))


def _traits(label: Label) -> dict[str, bool]:
    """A life gives them all. Of a line, some follow from its predicate."""
    plain, topic, traits = label.predicate.lstrip("!"), label.topic, dict(label.traits)
    if topic is None and label.subject == "I" and plain != "instruction":
        topic = topic_of(plain) if plain in VALUES and plain not in ("relation", "owns") else None
        if plain in (*_ESSENTIAL, "likes", "dislikes"):
            traits["essential"] = plain in _ESSENTIAL
    if topic is not None and f"topic {topic}" in KINDS:
        traits |= {KINDS[number]: KINDS[number] == f"topic {topic}" for number in _TOPICS}
    return traits
