"""Gather what the judge is trained on: an earlier sentence, a later message, and the verdict.

News must come with many more statements that it leaves alone than that it ends. Otherwise the
judge learns that whatever sounds like news ends whatever it is shown.
"""

import random
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from everwhen import LocalEmbedder
from everwhen.reading.model.pairs import as_earlier, as_later
from everwhen.text.languages import is_english
from everwhen.text.sentences import split_sentences
from everwhen.text.words import split_words
from everwhen_evals.assistant import life as labelled
from everwhen_evals.assistant.life import Label
from training import lines
from training.lines import DATA, Line

_NEAR = 9  # Earlier statements from which those that a statement leaves alone are drawn.
_FOR_NEWS, _FOR_OTHERS = 5, 1  # How many are drawn.
_SAME_TOPIC = 0.25  # What that adds to a cosine.
_APART = 0.25  # Below this cosine, two first sentences are taken to be about different things.


class Pair(NamedTuple):
    """`verdict` is one of `VERDICTS`."""

    earlier: str
    later: str
    verdict: str


def training_pairs(chance: random.Random) -> list[Pair]:
    """One epoch's. A life's endings count twice, since they are few and the most like use."""
    blocks = [block for n, block in enumerate(written()) if not lines.is_held_out(n)]
    chains = [chain for n, chain in enumerate(lines.chains()) if not lines.is_held_out(n)]
    lives = map(labelled.read_life, sorted(DATA.glob("lives/*.txt")))
    lived = [pair for life in lives for pair in from_life(life, chance)]
    every = [*from_blocks(blocks, chance), *from_chains(chains, chance), *lived]
    return [*dict.fromkeys(every), *(pair for pair in lived if pair.verdict == "ends")]


def written() -> Iterator[list[Pair]]:
    """The blocks of data/pairs. To the judge, a correction ends a statement as a change does."""
    for path in sorted(DATA.glob("pairs/*.txt")):
        for block in path.read_text("utf-8").strip().split("\n\n"):
            first, *rest = block.strip().splitlines()
            later = (line.partition(": ") for line in rest)
            yield [Pair(first[2:], text, word.replace("fixes", "ends")) for word, _, text in later]


def from_blocks(blocks: list[list[Pair]], chance: random.Random) -> Iterator[Pair]:
    """Their own pairs, and each change against the first sentence of an unlike block."""
    vectors = _vectors(tuple(block[0].earlier for block in blocks))
    for block, vector in zip(blocks, vectors, strict=True):
        unlike = np.flatnonzero(vectors @ vector < _APART).tolist()
        for pair in block:
            yield pair
            if pair.verdict == "ends":
                yield Pair(blocks[chance.choice(unlike)][0].earlier, pair.later, "keeps")


def from_chains(chains: list[list[Line]], chance: random.Random) -> Iterator[Pair]:
    """Half of the chains' changes, each also against the start of a chain that it leaves alone."""
    every = [chain for chain in chains if len(chain) > 1 and chain[0].labels]
    by_sort: dict[str, list[list[Line]]] = {}
    for chain in every:
        by_sort.setdefault(chain[0].labels[0].predicate, []).append(chain)
    for chain in chance.sample(every, len(every) // 2):
        sort = chain[0].labels[0].predicate
        yield Pair(_start(chain), chain[1].text, "ends")
        # Any move ends any home, so only a plan or an instruction has rivals of its own sort.
        has_rivals = sort in ("event", "instruction") and _names_its_matter(chain)
        for other in chance.sample(by_sort[sort] if has_rivals else every, 2):
            if other is not chain and (has_rivals or other[0].labels[0].predicate != sort):
                yield Pair(_start(other), chain[1].text, "keeps")


def _start(chain: list[Line]) -> str:
    return as_earlier(chain[0].text, chain[0].labels[0].value)


def _names_its_matter(chain: list[Line]) -> bool:
    """Unlike "it's off", which could end any plan."""
    return all(label.value.lower() not in ("it", "that", "*") for label in chain[1].labels)


def from_life(life: labelled.Life, chance: random.Random) -> Iterator[Pair]:
    """Each statement against those that it acts on, and some near ones that it leaves alone."""
    labels = [one for one in life.labels.values() if one.kind != "request"]
    labels = [one for one in labels if is_english(split_words(life.turns[one.turn].text))]
    places = {one.number: _sentence(life.turns[one.turn].text, one.quote) for one in labels}
    said = {one.number: life.turns[one.turn].text[slice(*places[one.number])] for one in labels}
    vectors = dict(zip(said, _vectors(tuple(said.values())), strict=True))
    first: dict[int, int] = {}
    for one in life.labels.values():
        restated = one.links.get("restates")
        first[one.number] = first[restated[0]] if restated else one.number
    standing: list[Label] = []
    for turn in dict.fromkeys(one.turn for one in labels):
        own = [one for one in labels if one.turn == turn]
        ends = {first[number] for one in own for number in _ended_by(one)}
        same = {first[one.number] for one in own}
        for later in own:
            text = as_later(life.turns[turn].text, places[later.number])
            acted = {first[number] for targets in later.links.values() for number in targets}
            rest = [one for one in standing if first[one.number] not in acted]
            near = _nearest(later, rest, vectors)
            drawn = chance.sample(near, min(len(near), _FOR_NEWS if ends else _FOR_OTHERS))
            for one in (*drawn, *(one for one in standing if first[one.number] in acted)):
                root = first[one.number]
                verdict = "ends" if root in ends else "same" if root in same else "keeps"
                # The reader often keeps a sentence without finding its value.
                value = one.value if chance.random() < 0.5 or _is_shared(one, labels) else ""
                yield Pair(as_earlier(said[one.number], value), text, verdict)
            if _ended_by(later) and (idle := _idle_sentences(life, turn)):
                yield Pair(chance.choice(idle), text, "keeps")
        standing = [
            one for one in (*standing, *own) if one.kind != "news" and first[one.number] not in ends
        ]


def _ended_by(label: Label) -> list[int]:
    return [*label.links.get("replaces", ()), *label.links.get("corrects", ())]


def _is_shared(label: Label, labels: Sequence[Label]) -> bool:
    return sum(one.turn == label.turn for one in labels) > 1


def _nearest(
    later: Label, earlier: Sequence[Label], vectors: dict[int, NDArray[np.float32]]
) -> list[Label]:
    def nearness(one: Label) -> float:
        cosine = vectors[one.number] @ vectors[later.number]
        return float(cosine + _SAME_TOPIC * (one.topic == later.topic))

    return sorted(earlier, key=nearness)[-_NEAR:]


def _idle_sentences(life: labelled.Life, before: int) -> list[str]:
    """The person's first sentences in earlier turns that state nothing."""
    told = {one.turn for one in life.labels.values()}
    texts = (
        t.text for n, t in enumerate(life.turns[:before]) if t.role == "user" and n not in told
    )
    return [text[slice(*one)] for text in texts for one in split_sentences(text)[:1]]


def _sentence(text: str, quote: str) -> tuple[int, int]:
    start = text.find(quote)
    around = [
        one for one in split_sentences(text) if one[0] < start + len(quote) and start < one[1]
    ]
    return around[0][0], around[-1][1]


@cache
def _vectors(texts: tuple[str, ...]) -> NDArray[np.float32]:
    return np.array(LocalEmbedder().embed(list(texts)), np.float32)
