"""Gather all that the reader is trained on, and what is held out to set its bars."""

import random
from pathlib import Path
from typing import NamedTuple

from everwhen_evals.assistant import real
from everwhen_evals.assistant.life import read_life
from everwhen_evals.assistant.lives import read_lives
from training import lines, pairs
from training.lines import DATA, Line
from training.lives import lines_of

_RARE = 2  # Times over.
_REAL_POSITIVES = 3  # Times over, since few real conversations hold anything lasting.


class Corpus(NamedTuple):
    """Written lines and requests, the turns of lives and of real conversations, and bare news."""

    written: list[Line]
    held_out: list[Line]
    held_out_chats: list[Line]
    lives: list[Line]
    real: list[Line]
    news: list[Line]

    def round(self, chance: random.Random, is_last: bool) -> list[Line]:
        """One epoch's lines. A life is read as it is and again varied, as it is most like use."""
        rare = lines.rare() * _RARE * is_last
        varied = lines.varied([*self.written, *self.lives, *rare], chance)
        lasting = [line for line in self.real if line.labels] * (_REAL_POSITIVES - 1)
        return [
            *varied,
            *self.lives,
            *self.real,
            *lasting,
            *chance.sample(self.news, len(self.news) // 2),
        ]


def corpus(longmemeval: Path) -> Corpus:
    """The real conversations' text is read from LongMemEval."""
    chains = [*lines.chains(), *([request] for request in lines.requests())]
    parts: tuple[list[Line], list[Line]] = ([], [])
    for number, chain in enumerate(chains):
        parts[lines.is_held_out(number)].extend(chain)
    lives = map(read_life, sorted([*DATA.glob("lives/*.txt"), *DATA.glob("strangers/*.txt")]))
    talks = real.conversations(longmemeval, "dev")
    held = [*read_lives("dev"), *(one.life for one in talks if not one.is_trained_on)]
    blocks = (block for n, block in enumerate(pairs.written()) if not lines.is_held_out(n))
    endings = (pair.later for block in blocks for pair in block if pair.verdict == "ends")
    return Corpus(
        *parts,
        [line for life in held for line in lines_of(life)],
        [line for life in lives for line in lines_of(life)],
        [line for one in talks if one.is_trained_on for line in lines_of(one.life)],
        [Line(text, is_news=True) for text in endings],
    )
