"""Stack examples into the arrays of one training step."""

import random
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from everwhen.index.embedding.tokens import Tokenizer
from everwhen.reading.model.labels import SHAPES
from everwhen.reading.model.pairs import VERDICTS, pieces_of
from training.examples import UNKNOWN, Example
from training.life_pairs import Pair

Item = TypeVar("Item")
Arrays = dict[str, NDArray[Any]]

_OVERHEAD = 8  # What a line costs beside its tokens.


def of_lines(found: Sequence[Example], markers: tuple[int, int], tokens: int) -> list[Arrays]:
    """Batches of about so many tokens. `markers` are the pieces that open and close a line."""
    return [_tagged(one, markers) for one in _by_length(found, lambda e: len(e.values), tokens)]


def of_pairs(pairs: Sequence[Pair], tokenizer: Tokenizer, tokens: int) -> list[Arrays]:
    """The same for the judge."""
    coded = [(pieces_of(tokenizer, one.earlier, one.later), one.verdict) for one in pairs]
    batches = []
    for batch in _by_length(coded, lambda one: len(one[0]), tokens):
        pieces = _stacked([np.array(one) for one, _ in batch])
        verdicts = np.array([VERDICTS.index(one) if one else UNKNOWN for _, one in batch])
        shapes = np.zeros((*pieces.shape, SHAPES), np.float32)
        batches.append({"pieces": pieces, "shapes": shapes, "verdicts": verdicts})
    return batches


def shuffled(batches: list[Arrays], chance: random.Random) -> list[Arrays]:
    """In a random order."""
    return chance.sample(batches, len(batches))


def _by_length(items: Sequence[Item], size: Callable[[Item], int], tokens: int) -> list[list[Item]]:
    batches: list[list[Item]] = []
    for one in sorted(items, key=size):
        last, cost = batches[-1] if batches else [], size(one) + _OVERHEAD
        if not last or len(last) * cost >= tokens:
            batches.append([])
        batches[-1].append(one)
    return batches


def _tagged(batch: list[Example], markers: tuple[int, int]) -> Arrays:
    """`stretches` has a line, a start and a stop for each row of `kinds`, and `pointing` has a
    line and a token for each row of `subjects`.
    """
    values = _stacked([one.values for one in batch], UNKNOWN)
    kinds = [(n, *pair) for n, one in enumerate(batch) for pair in one.kinds]
    pointing = [(n, *pair) for n, one in enumerate(batch) for pair in one.subjects.items()]
    subjects = np.zeros((len(pointing), values.shape[1] + 1), bool)
    for row, (_, _, places) in zip(subjects, pointing, strict=True):
        row[places] = True
    start, end = markers
    return {
        "pieces": _stacked([np.array([start, *one.tokens.pieces, end]) for one in batch]),
        "shapes": _stacked([np.pad(one.shapes, ((1, 1), (0, 0))) for one in batch]),
        "values": values,
        "marks": _stacked([one.marks for one in batch], UNKNOWN),
        "stretches": np.array([(n, one.start, one.stop) for n, one, _ in kinds]),
        "kinds": np.array([one for _, _, one in kinds]),
        "pointing": np.array([one[:2] for one in pointing], np.int64).reshape(-1, 2),
        "subjects": subjects,
        "requests": np.array([one.request for one in batch]),
    }


def _stacked(arrays: Sequence[Any], fill: int = 0) -> NDArray[Any]:
    shape = (len(arrays), max(map(len, arrays)), *arrays[0].shape[1:])
    stacked = np.full(shape, fill, arrays[0].dtype)
    for line, array in zip(stacked, arrays, strict=True):
        line[: len(array)] = array
    return stacked
