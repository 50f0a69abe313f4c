"""Fill a token budget with the best hits, and never go over it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime

from everwhen.model.results import Context, Hit
from everwhen.recall.excerpts import excerpt
from everwhen.recall.rendering import Entry, entry, render
from everwhen.text.words import count_terms

_CHARACTERS_A_TOKEN = 4
_LONGEST_SHARE = 0.25  # Of the budget, for any one passage but the best.
_LONGEST_REPLY = 400  # Characters, for a reply that the question does not ask about.
_SHORTEST_CUT = 120
_SAME = 0.9


@dataclass(frozen=True)
class Piece:
    """A hit that may go into a context. `place` is its row; `until` ends a fact's window."""

    hit: Hit
    place: int
    until: datetime | None = None
    is_aside: bool = False


class Packer:
    """Takes groups of pieces, best first, for as long as they fit."""

    def __init__(self, budget: int, count_tokens: Callable[[str], int], query: str) -> None:
        self._budget = budget
        self._count = count_tokens
        self._query = query
        self._room = budget - count_tokens(render([Entry(False, (0, 0), "")]))
        self._taken: dict[tuple[str, str], tuple[Entry, Hit]] = {}
        self._said: list[tuple[object, set[str]]] = []

    def offer(self, group: Iterable[Piece]) -> None:
        """Take a group's first piece if it fits and is new, and then the rest of the group."""
        for number, piece in enumerate(group):
            if (piece.hit.scope, piece.hit.id) not in self._taken:
                if not self._take(piece) and number == 0:
                    return

    def context(self) -> Context:
        """What was taken. A counter need not be additive, so the whole is measured once more."""
        taken = list(self._taken.values())
        while (tokens := self._count(text := render(one for one, _ in taken))) > self._budget:
            if not taken:
                break
            taken.pop()
        if not taken:
            return Context()
        hits = [hit for _, hit in sorted(taken, key=lambda one: one[0])]
        return Context(text=text, hits=hits, tokens=tokens)

    def _take(self, piece: Piece) -> bool:
        hit = piece.hit
        is_best = not any(one.is_passage for one, _ in self._taken.values())
        longest = int(self._budget * _CHARACTERS_A_TOKEN * (0.6 if is_best else _LONGEST_SHARE))
        longest = max(
            min(longest, _LONGEST_REPLY) if piece.is_aside else longest, 600 * (not piece.is_aside)
        )
        while self._room > 0:
            text = hit.text if hit.kind == "fact" else excerpt(hit.text, self._query, longest)
            made = entry(
                hit, text, len(self._taken) if hit.kind == "fact" else piece.place, piece.until
            )
            cost = self._count(made.line + "\n")
            if cost <= self._room:
                if self._repeats(hit, text):
                    return False
                self._taken[hit.scope, hit.id] = (made, hit)
                self._room -= cost
                return True
            longest = int(min(longest, len(text)) * self._room / cost * 0.9)
            if (
                hit.kind == "fact"
                or longest < (20 if is_best else _SHORTEST_CUT)
                or (not is_best
                and len(hit.text) < 600)
            ):
                break
        return False

    def _repeats(self, hit: Hit, text: str) -> bool:
        """Nearly the same words, from the same speaker on the same day, with the same numbers."""
        if hit.kind == "fact":
            return False
        terms = set(count_terms(text)[0])
        numbers = frozenset(term for term in terms if not term.isalpha())
        origin = (hit.speaker, hit.role, numbers, "not" in text or "n't" in text)
        for other_origin, other in self._said:
            if (
                other_origin == origin
                and terms
                and len(terms & other) >= _SAME * len(terms | other)
            ):
                return True
        self._said.append((origin, terms))
        return False
