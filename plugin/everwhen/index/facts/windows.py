"""Work out, from the claims about one subject and predicate, when each value held."""

from bisect import bisect, insort
from collections.abc import Iterable
from dataclasses import dataclass, field

from everwhen.index.analysis.passages import Claim
from everwhen.model.times import DAY
from everwhen.text.words import name_key

# "Last week" and "last month" are rough. This much earlier, a report is about an earlier time.
_ROUGH = 62 * DAY


@dataclass
class Window:
    """A value and the time that it held. `rows` are the claims that state it, the first leading."""

    value: str
    start: int
    end: int
    pinned: bool
    rows: list[int] = field(default_factory=list)
    closed_by: int | None = None
    doubted_by: int | None = None


def windows(claims: Iterable[tuple[int, Claim]]) -> list[Window]:
    """The windows of one predicate, oldest first. `claims` pairs rows with claims, in log order.

    Claims take effect in the order of their times, not of their arrival. Of two at the same
    moment, the one recorded later wins.
    """
    found: list[Window] = []
    current: dict[str, Window] = {}
    for start, _, row, claim in sorted(_timed(_corrected(claims))):
        value = name_key(claim.value or "")
        if claim.op == "doubt":
            for key in current:
                if key == name_key(claim.instead_of or key):
                    current[key].doubted_by = row
            continue
        if claim.op == "set":
            closing = [other for other in current if other != value]
        elif claim.op == "end":
            closing = list(current) if claim.value is None else [value]
        else:
            closing = []
        closed = [window for key in closing if (window := current.pop(key, None))]
        closed = [window for window in closed if window.end > start]
        for window in closed:
            window.end, window.closed_by = start, row
        if claim.op == "end":
            continue
        held = current.get(value)
        if held is not None and held.end > start:  # Said again: the window goes on.
            held.rows.append(row)
            held.doubted_by = None
            if claim.said is None:
                held.pinned = claim.pinned
                held.end = claim.end if claim.op == "set" else max(held.end, claim.end)
        else:
            # A remark in chat can change a pinned fact's value, but doesn't unpin it.
            pinned = claim.pinned or (claim.said is not None and any(w.pinned for w in closed))
            current[value] = Window(claim.value or "", start, claim.end, pinned, [row])
            found.append(current[value])
    return found


def _corrected(claims: Iterable[tuple[int, Claim]]) -> list[tuple[int, Claim]]:
    """A correction takes the place, and the time, of the claims that it puts right."""
    kept: list[tuple[int, Claim]] = []
    for row, claim in claims:
        wrong = None if claim.op == "doubt" else claim.instead_of and name_key(claim.instead_of)
        places = (
            [n for n, (_, c) in enumerate(kept) if name_key(c.value or "") == wrong]
            if wrong
            else []
        )
        if places and claim.states:
            first = places.pop(0)
            kept[first] = (row, kept[first][1]._replace(value=claim.value))
        elif claim.op != "void":
            kept.append((row, claim))
        for place in reversed(places):
            del kept[place]
    return kept


def _timed(claims: list[tuple[int, Claim]]) -> list[tuple[int, int, int, Claim]]:
    """A rough "I moved last week" must follow a claim made before it, even one made yesterday."""
    timed = []
    made: list[int] = []  # The starts of the claims made so far, in order.
    as_said = ((c.start if c.said is None else c.said, n, r, c) for n, (r, c) in enumerate(claims))
    for said, number, row, claim in sorted(as_said):
        start = claim.start
        if start < said and (place := bisect(made, start + _ROUGH)):
            start = max(start, made[place - 1] + 1)
        insort(made, claim.start)
        timed.append((start, number, row, claim))
    return timed
