"""Draw the judge's pairs from a labelled life."""

import random
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from everwhen.index.embedding.encoding import Floats
from everwhen.reading.model.pairs import as_earlier, as_later
from everwhen.text.languages import is_english
from everwhen.text.sentences import split_sentences
from everwhen.text.words import split_words
from everwhen_evals.assistant.life import Label, Life
from training.lives import place_of

_NEAR = 10  # Earlier statements from which those that a statement leaves alone are drawn.
_FOR_NEWS, _FOR_OTHERS = 5, 1  # How many are drawn.
_SAME_TOPIC = 0.25  # What that adds to a cosine.
_OFTEN = 0.5


class Pair(NamedTuple):
    """`verdict` is one of `VERDICTS`, or empty if it is not known."""

    earlier: str
    later: str
    verdict: str


class _Saying(NamedTuple):
    """A statement with the earlier ones that it acts on, and the nearest of the rest."""

    label: Label
    text: str
    acted_on: list[Label]
    near: list[Label]
    ends: set[int]
    restates: set[int]


class LifePairs:
    """Each statement against those that it acts on, and some near ones that it leaves alone."""

    def __init__(self, life: Life, embed: Callable[[list[str]], Floats]) -> None:
        self._life = life
        labels = [one for one in life.labels.values() if one.kind != "request"]
        self._labels = [one for one in labels if is_english(split_words(self._turn(one)))]
        self._places = {one.number: place_of(life, one) for one in self._labels}
        self._vectors = dict(
            zip(self._places, embed([*map(self._said, self._labels)]), strict=True)
        )
        self._first: dict[int, int] = {}
        for one in life.labels.values():
            restated = one.links.get("restates")
            self._first[one.number] = self._first[restated[0]] if restated else one.number
        told = {one.turn for one in life.labels.values()}
        self._idle = [
            t.text for n, t in enumerate(life.turns) if t.role == "user" and n not in told
        ]
        self._sayings = list(self._in_order())

    def drawn(self, chance: random.Random, share: slice = slice(None)) -> Iterator[Pair]:
        """Turns that state nothing are drawn too, since the reader takes some of them for news."""
        for later in self._sayings[share]:
            count = min(len(later.near), _FOR_NEWS if later.ends else _FOR_OTHERS)
            for one in (*chance.sample(later.near, count), *later.acted_on):
                root = self._first[one.number]
                rest = "same" if root in later.restates else "keeps"
                verdict = "ends" if root in later.ends else rest
                yield Pair(self._as_earlier(one, chance), later.text, verdict)
            if later.ends and self._idle and chance.random() < _OFTEN:
                idle, other = chance.choices(self._idle, k=2)
                yield Pair(idle[slice(*[*split_sentences(idle), (0, 0)][0])], later.text, "keeps")
                yield Pair(self._as_earlier(later.label, chance), as_later(other, (0, 0)), "keeps")

    def against(self, other: "LifePairs", chance: random.Random) -> Pair:
        """Some news, against one of the nearest statements of another life."""
        later = chance.choice([one for one in self._sayings if one.ends] or self._sayings)
        earlier = chance.choice(other._nearest(later.label, self._vectors, other._labels)[-3:])
        return Pair(other._as_earlier(earlier, chance), later.text, "")

    def _in_order(self) -> Iterator[_Saying]:
        first, standing = self._first, list[Label]()
        for turn in dict.fromkeys(one.turn for one in self._labels):
            own = [one for one in self._labels if one.turn == turn]
            ended = (one.links.get(act, ()) for one in own for act in ("replaces", "corrects"))
            ends = {first[number] for numbers in ended for number in numbers}
            for later in own:
                acted = {first[number] for targets in later.links.values() for number in targets}
                rest = [one for one in standing if first[one.number] not in acted]
                yield _Saying(
                    later,
                    as_later(self._turn(later), self._places[later.number]),
                    [one for one in standing if first[one.number] in acted],
                    self._nearest(later, self._vectors, rest),
                    ends,
                    {first[one.number] for one in own},
                )
            held = (one for one in (*standing, *own) if one.kind != "news")
            standing = [one for one in held if first[one.number] not in ends]

    def _nearest(self, later: Label, vectors: dict[int, Floats], among: list[Label]) -> list[Label]:
        def nearness(one: Label) -> float:
            cosine = np.dot(self._vectors[one.number], vectors[later.number])
            return float(cosine + _SAME_TOPIC * (one.topic == later.topic))

        return sorted(among, key=nearness)[-_NEAR:]

    def _as_earlier(self, label: Label, chance: random.Random) -> str:
        """The reader often keeps a clause or a sentence without finding its value."""
        is_shared = sum(one.turn == label.turn for one in self._labels) > 1
        parts = [label.value, label.quote] + [""] * (not is_shared)
        return as_earlier(self._said(label), chance.choice(parts))

    def _turn(self, label: Label) -> str:
        return self._life.turns[label.turn].text

    def _said(self, label: Label) -> str:
        return self._turn(label)[slice(*self._places[label.number])]
