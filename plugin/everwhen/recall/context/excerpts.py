"""Cut a long text down to the part that bears on a question."""

import re
from collections import Counter

from everwhen.recall.context.json_entries import json_entries
from everwhen.text.words import count_terms

_PIECE = re.compile(r"\S.{0,300}?(?:[.!?](?=\s)|[。！？]|$)|\S.{0,240}(?=\s)|\S.{0,240}", re.M)
_BLOCK = 4000  # A huge text is first narrowed to its best blocks, which is much cheaper.
_MOST_BLOCKS = 4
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


def _head(text: str, characters: int) -> str:
    """Cut between words where there are any: half a number is another number."""
    if len(text) <= characters:
        return text
    return text[: characters + 1].rpartition(" ")[0] or text[:characters]


def _blocks(text: str, asked: set[str]) -> list[tuple[int, int]]:
    if len(text) <= _BLOCK * _MOST_BLOCKS:
        return [(0, len(text))]
    starts = range(0, len(text), _BLOCK)
    scores = _scores([text[max(start - 50, 0) : start + _BLOCK] for start in starts], asked)
    best = sorted(sorted(range(len(starts)), key=lambda n: -scores[n])[:_MOST_BLOCKS])
    return [(max(starts[n] - (0 if n - 1 in best else 50), 0), starts[n] + _BLOCK) for n in best]


def _scores(pieces: list[str], asked: set[str]) -> list[float]:
    held = [asked.intersection(count_terms(piece)[0]) for piece in pieces]
    spread = Counter(term for terms in held for term in terms)
    return [sum(spread[term] ** -0.5 for term in sorted(terms)) for terms in held]


def _join(text: str, spans: list[tuple[int, int]]) -> str:
    parts, position = [], 0
    for start, end in spans:
        between = text[position:start]
        parts += [
            between if len(between) <= len(_GAP) and not between.strip() else _GAP,
            text[start:end],
        ]
        position = end
    return "".join([*parts, _GAP if text[position:].strip() else ""]).strip()
