"""Gather what the judge is trained on: an earlier sentence, a later message, and the verdict.

News must come with many more statements that it leaves alone than that it ends. Otherwise the
judge learns that whatever sounds like news ends whatever it is shown.
"""

import random
from collections.abc import Callable, Iterator

import numpy as np

from everwhen.index.embedding.encoding import Floats
from everwhen.reading.model.pairs import as_earlier
from everwhen_evals.assistant.lives import read_lives
from training import lines
from training.life_pairs import LifePairs, Pair
from training.lines import DATA, Line
from training.lives import training_lives

_APART = 0.25  # Below this cosine, two first sentences are taken to be about different things.
_NEIGHBOURS = 12


class PairSource:
    """Each epoch draws other pairs. `embed` gives unit vectors, by which near ones are found."""

    def __init__(self, embed: Callable[[list[str]], Floats]) -> None:
        self._blocks = [block for n, block in enumerate(written()) if not lines.is_held_out(n)]
        vectors = embed([block[0].earlier for block in self._blocks])
        self._cosines = vectors @ vectors.T
        chains = (chain for n, chain in enumerate(lines.chains()) if not lines.is_held_out(n))
        self._chains = [chain for chain in chains if len(chain) > 1 and chain[0].labels]
        self._lives = [LifePairs(life, embed) for life in training_lives().values()]
        chance, held = random.Random(0), (LifePairs(life, embed) for life in read_lives("dev"))
        self.held_out = [pair for life in held for pair in life.drawn(chance)]

    def part(self, part: int, of: int, chance: random.Random) -> list[Pair]:
        """A part of an epoch. Each has its share of every life's pairs."""
        lived = [pair for life in self._lives for pair in life.drawn(chance, slice(part, None, of))]
        blocks = range(part, len(self._blocks), of)
        return [*self._of_blocks(blocks, chance), *self._of_chains(of, chance), *lived]

    def unlabelled(self, count: int, chance: random.Random) -> list[Pair]:
        """For a teacher to judge: the later messages of one block, against a like block's first."""
        made = []
        for number in chance.choices(range(len(self._blocks)), k=count // 2):
            like = np.argsort(-self._cosines[number])[chance.randint(1, _NEIGHBOURS)]
            later = chance.choice(self._blocks[number]).later
            made.append(Pair(self._blocks[like][0].earlier, later, ""))
        for _ in range(count - len(made)):
            made.append(chance.choice(self._lives).against(chance.choice(self._lives), chance))
        return made

    def _of_blocks(self, numbers: range, chance: random.Random) -> Iterator[Pair]:
        """Their own pairs, and each change against the first sentence of an unlike block."""
        for number in numbers:
            unlike = np.flatnonzero(self._cosines[number] < _APART).tolist()
            for pair in self._blocks[number]:
                yield pair
                if pair.verdict == "ends":
                    yield Pair(self._blocks[chance.choice(unlike)][0].earlier, pair.later, "keeps")

    def _of_chains(self, of: int, chance: random.Random) -> Iterator[Pair]:
        """Some chains' changes, each also against the start of a chain that it leaves alone."""
        every, by_sort = self._chains, dict[str, list[list[Line]]]()
        for chain in every:
            by_sort.setdefault(chain[0].labels[0].predicate, []).append(chain)
        for chain in chance.sample(every, len(every) // of):
            sort = chain[0].labels[0].predicate
            yield Pair(_start(chain), chain[1].text, "ends")
            # Any move ends any home, so only a plan or an instruction has rivals of its own sort.
            has_rivals = sort in ("event", "instruction") and _names_its_matter(chain)
            other = chance.choice(by_sort[sort] if has_rivals else every)
            if other is not chain and (has_rivals or other[0].labels[0].predicate != sort):
                yield Pair(_start(other), chain[1].text, "keeps")


def written() -> Iterator[list[Pair]]:
    """The blocks of data/pairs. To the judge, a correction ends a statement as a change does."""
    for path in sorted(DATA.glob("pairs/*.txt")):
        for block in path.read_text("utf-8").strip().split("\n\n"):
            first, *rest = block.strip().splitlines()
            later = (line.partition(": ") for line in rest)
            yield [Pair(first[2:], text, word.replace("fixes", "ends")) for word, _, text in later]


def _start(chain: list[Line]) -> str:
    return as_earlier(chain[0].text, chain[0].labels[0].value)


def _names_its_matter(chain: list[Line]) -> bool:
    """Unlike "it's off", which could end any plan."""
    return all(label.value.lower() not in ("it", "that", "*") for label in chain[1].labels)
