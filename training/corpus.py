"""Gather the lines that are trained on, and those that are held out to set the bars."""

import random
from pathlib import Path
from typing import NamedTuple

from everwhen_evals.assistant import real
from everwhen_evals.assistant.life import read_life
from training import lines, pairs, variations
from training.lines import DATA, Line
from training.lives import held_out_lives, lines_of, requests_in_lives, training_lives

_REAL_POSITIVES = 3  # Times over, since few real conversations hold anything lasting.


class Corpus(NamedTuple):
    """Written lines and requests, the turns of lives and of real conversations, bare news, and
    other text.
    """

    written: list[Line]
    held_out: list[Line]
    held_out_chats: list[Line]
    lives: list[Line]
    real: list[Line]
    news: list[Line]
    texts: list[str]

    def part(self, order: random.Random, part: int, of: int, chance: random.Random) -> list[Line]:
        """A part of an epoch, whose `order` is the same for all its parts.

        A life is read as it is and again varied, as it is most like use.
        """

        def share(every: list[Line]) -> list[Line]:
            return order.sample(every, len(every))[part::of]

        lasting = [line for line in self.real if line.labels] * (_REAL_POSITIVES - 1)
        plain = [*self.lives, *self.real, *lasting, *order.sample(self.news, len(self.news) // 2)]
        return [*variations.varied(share([*self.written, *self.lives]), chance), *share(plain)]

    def unlabelled(self, count: int, chance: random.Random) -> list[Line]:
        """Lines for a teacher to label: other text, and lines that nobody wrote."""
        chats = chance.choices(self.lives, k=count // 2) + chance.choices(self.real, k=count // 8)
        others = [Line(text) for text in chance.choices(self.texts, k=count - len(chats))]
        made = [*variations.spliced(chats, chance), *others]
        return [line._replace(labels=(), is_unlabelled=True) for line in made]

    def every_text(self) -> list[str]:
        """Of all that is trained on."""
        return [*(line.text for line in (*self.written, *self.lives, *self.real)), *self.texts]


def corpus(longmemeval: Path) -> Corpus:
    """The real conversations' text is read from LongMemEval."""
    chains = [*lines.chains(), *([request] for request in lines.requests())]
    written, held_out = [*lines.rare(), *(one.line() for one in requests_in_lives())], list[Line]()
    for number, chain in enumerate(chains):
        (held_out if lines.is_held_out(number) else written).extend(chain)
    lives = [*training_lives().values(), *map(read_life, sorted(DATA.glob("strangers/*.txt")))]
    talks = real.conversations(longmemeval, "dev")
    held = [*held_out_lives(), *(one.life for one in talks if not one.is_trained_on)]
    blocks = [block for n, block in enumerate(pairs.written()) if not lines.is_held_out(n)]
    texts = [text for block in blocks for pair in block for text in pair[:2]]
    return Corpus(
        written,
        held_out,
        [line for life in held for line in lines_of(life)],
        [line for life in lives for line in lines_of(life)],
        [line for one in talks if one.is_trained_on for line in lines_of(one.life)],
        [Line(p.later, is_news=True) for block in blocks for p in block if p.verdict == "ends"],
        list(dict.fromkeys([*texts, *(text for row in lines.needs() for text in row)])),
    )
