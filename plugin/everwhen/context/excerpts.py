"""Cut a long text down to the part that bears on a question."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from everwhen.context.json_entries import json_entries
from everwhen.text.english.questions import asked_places
from everwhen.text.words import count_terms

_PIECE = re.compile(  # A list's number stays with its item.
    r"(?:\d{1,3}\. )?(?:\S.{0,300}?(?:[.!?](?=\s)|[。！？]|$)|\S.{0,240}(?=\s)|\S.{0,240})", re.M
)
_BLOCK = 4000  # A huge text is first narrowed to its best blocks, which is much cheaper.
_MOST_BLOCKS = 4
_NOT_BLANK = re.compile(r"\S")
_AN_ITEM = 3  # It counts for as much as so many rare words.
_GAP = " … "


def excerpt(text: str, query: str, characters: int) -> str:
    """At most `characters` of the text: its best sentences and their neighbours, in order."""
    if len(text) <= characters:
        return text
    asked = set(count_terms(query[:3000])[0])
    if entries := json_entries(text, query, characters):
        return entries
    spans = [
        match.span() for block in _blocks(text, asked) for match in _PIECE.finditer(text, *block)
    ]
    scores = _scores([text[start:end] for start, end in spans], asked)
    for item in _asked_items(text, query):
        scores = [
            one + _AN_ITEM * (item[0] <= s[0] < item[1])
            for one, s in zip(scores, spans, strict=True)
        ]
    padded = [0.0, *scores, 0.0]
    # What follows a match often holds the answer, as a list follows its heading.
    near = [own + 0.4 * padded[n] + 0.2 * padded[n + 2] for n, own in enumerate(scores)]
    chosen: list[int] = []
    room = characters - len(_GAP)
    for n in sorted(range(len(spans)), key=lambda n: -near[n]):
        start, end = spans[n]
        if not chosen and end - start + len(_GAP) > room:
            return _head(text[start:end], max(room, 1)) + _GAP.rstrip()
        if end - start + len(_GAP) <= room and (near[n] or not any(near)):
            chosen.append(n)
            room -= end - start + len(_GAP)
    return _join(text, [spans[n] for n in sorted(chosen)])


def joined(text: str, excerpts: list[str]) -> str:
    """One excerpt that has all that these excerpts of a text have."""
    parts = (part.strip() for one in excerpts for part in one.split(_GAP.strip()))
    spans: list[tuple[int, int]] = []
    for start, end in sorted(
        (at, at + len(part)) for part in parts if part and (at := text.find(part)) >= 0
    ):
        if spans and start <= spans[-1][1]:
            spans[-1] = (spans[-1][0], max(end, spans[-1][1]))
        else:
            spans.append((start, end))
    return _join(text, spans) if spans else excerpts[0]


def _asked_items(text: str, query: str) -> Iterator[tuple[int, int]]:
    """The lines of a numbered list that a request points to, as "the third one" does."""
    for number in asked_places(query):
        yield from (one.span() for one in re.finditer(rf"(?m)^\W{{0,6}}{number}[.):].*", text))


def _head(text: str, characters: int) -> str:
    """Cut between words where there are any: half a number is another number."""
    if len(text) <= characters:
        return text
    return text[: characters + 1].rpartition(" ")[0] or text[:characters]


def _blocks(text: str, asked: set[str]) -> list[tuple[int, int]]:
    if len(text) <= _BLOCK * _MOST_BLOCKS:
        return [(0, len(text))]
    holders = _blocks_by_term(text)
    scores = np.zeros(-(-len(text) // _BLOCK))
    for term in sorted(term for term in asked if term in holders):
        scores[holders[term]] += len(holders[term]) ** -0.5
    best = sorted(np.argsort(-scores, kind="stable")[:_MOST_BLOCKS].tolist())
    return [(max(n * _BLOCK - (0 if n - 1 in best else 50), 0), (n + 1) * _BLOCK) for n in best]


@lru_cache(maxsize=3)
def _blocks_by_term(text: str) -> dict[str, list[int]]:
    holders: dict[str, list[int]] = {}
    for number, start in enumerate(range(0, len(text), _BLOCK)):
        for term in count_terms(text[max(start - 50, 0) : start + _BLOCK])[0]:
            holders.setdefault(term, []).append(number)
    return holders


def _scores(pieces: list[str], asked: set[str]) -> list[float]:
    held = [asked.intersection(count_terms(piece)[0]) for piece in pieces]
    spread = Counter(term for terms in held for term in terms)
    return [sum(spread[term] ** -0.5 for term in sorted(terms)) for terms in held]


def _join(text: str, spans: list[tuple[int, int]]) -> str:
    parts, position = [], 0
    for start, end in spans:
        between = text[position : min(start, position + len(_GAP) + 1)]
        parts += [
            between if len(between) <= len(_GAP) and not between.strip() else _GAP,
            text[start:end],
        ]
        position = end
    return "".join([*parts, _GAP if _NOT_BLANK.search(text, position) else ""]).strip()
