"""Fill a token budget with the best hits, and never go over it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime

from rapidfuzz.distance import Indel

from everwhen.model.results import Context, Hit
from everwhen.recall.context.excerpts import excerpt
from everwhen.recall.context.rendering import Entry, entry, render
from everwhen.text.english.words import NEGATIONS
from everwhen.text.words import count_terms, split_words

_CHARACTERS_A_TOKEN = 4
_LONG = 700  # Characters. A shorter passage is shown whole or not at all, unless it is the best.
_BEST_SHARE, _OTHER_SHARE = 0.8, 0.2  # Of the budget, for one long passage.
_ASIDE = 300  # Characters, for a reply that the question does not ask about.
_SHORTEST_CUT = 120
_LOOSE = 10  # Terms. From this many, one more or fewer still makes a duplicate.


@dataclass(frozen=True)
class Piece:
    """A hit that may go into a context. `place` is its row; `until` ends a fact's window.

    `day_matters` says that the same words on another day are no duplicate, as when counting.
    """

    hit: Hit
    place: int
    until: datetime | None = None
    is_aside: bool = False
    day_matters: bool = False


class Packer:
    """Takes groups of pieces, best first, for as long as they fit."""

    def __init__(self, budget: int, count_tokens: Callable[[str], int], query: str) -> None:
        self._budget = budget
        self._count = count_tokens
        self._query = query
        self._room = budget - count_tokens(render([Entry(False, (0, 0), "")]))
        self._taken: dict[tuple[str, str], tuple[Entry, Hit]] = {}
        self._said: list[tuple[object, list[str]]] = []

    def offer(self, group: Iterable[Piece]) -> None:
        """Take a group's first piece if it fits and is new, and then the rest of the group."""
        for number, piece in enumerate(group):
            is_in = (piece.hit.scope, piece.hit.id) in self._taken or self._take(piece)
            if number == 0 and not is_in:
                return

    def context(self) -> Context:
        """What was taken. A counter need not be additive, so the whole is measured once more."""
        taken = list(self._taken.values())
        while taken:
            text = render(one for one, _ in taken)
            if (tokens := self._count(text)) <= self._budget:
                hits = [hit for _, hit in sorted(taken, key=lambda one: one[0])]
                return Context(text=text, hits=hits, tokens=tokens)
            taken.pop()
        return Context()

    def _take(self, piece: Piece) -> bool:
        hit = piece.hit
        is_best = not self._said
        share = self._budget * _CHARACTERS_A_TOKEN * (_BEST_SHARE if is_best else _OTHER_SHARE)
        size = _ASIDE if piece.is_aside and not is_best else max(int(share), _LONG)
        can_shrink = hit.kind != "fact" and (is_best or len(hit.text) > _LONG)
        if not is_best and self._room * _CHARACTERS_A_TOKEN < min(
            len(hit.text) // 2, _SHORTEST_CUT
        ):
            return False
        while True:
            text = hit.text if hit.kind == "fact" else excerpt(hit.text, self._query, size)
            place = len(self._taken) if hit.kind == "fact" else piece.place
            made = entry(hit, text, place, piece.until)
            cost = self._count(made.line + "\n")
            if cost <= self._room:
                break
            size = int(min(size, len(text)) * 0.9 * self._room / max(cost, 1))
            if not can_shrink or size < (20 if is_best else _SHORTEST_CUT):
                return False
        if hit.kind != "fact" and self._repeats(piece, text):
            return False
        self._taken[hit.scope, hit.id] = (made, hit)
        self._room -= cost
        return True

    def _repeats(self, piece: Piece, text: str) -> bool:
        """Nearly the same words in the same order, with the same origin, numbers and denial."""
        hit, terms = piece.hit, list(count_terms(text)[0])
        numbers = frozenset(term for term in terms if not term.isalpha())
        negated = not NEGATIONS.isdisjoint(split_words(text))
        day = hit.at.date() if piece.day_matters else None
        origin = (hit.speaker, hit.role, hit.source, hit.outdated, numbers, negated, day)
        slack = int(len(terms) >= _LOOSE)
        for other_origin, other in self._said:
            if other_origin == origin and terms and Indel.distance(terms, other) <= slack:
                return True
        self._said.append((origin, terms))
        return False
