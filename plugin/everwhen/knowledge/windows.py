"""Link the statements about one subject and predicate, and so find when each value held."""

from bisect import bisect, insort
from collections.abc import Sequence
from dataclasses import dataclass

from everwhen.knowledge.links import NEVER, LinkKind, Outcome, Window, may_act_on, may_end
from everwhen.model.times import DAY, FOREVER
from everwhen.reading.statement import Statement
from everwhen.text.english.instructions import HOW_TO_ANSWER
from everwhen.text.english.statements.predicates import EXCLUSIVE_DIETS, ONE_VALUE
from everwhen.text.words import name_key, predicate_key, terms_of

# "Last week" and "last month" are rough. This much earlier, a report is about an earlier time.
_ROUGH = 62 * DAY
_MOST_INSTRUCTIONS = 50


@dataclass(eq=False)
class _Held:
    """A value while it holds. `places` are of the statements that say it, the first leading."""

    first: Statement
    places: list[int]
    start: int
    end: int
    pinned: bool


def link_facts(statements: Sequence[Statement]) -> Outcome:
    """They take effect in the order of their own times. Of two at one moment, the later wins."""
    history = _History()
    for start, place in _in_order(statements):
        history.add(place, statements[place], start)
    return history.outcome()


def _in_order(statements: Sequence[Statement]) -> list[tuple[int, int]]:
    """A rough "I moved last week" must follow what was said before it, even yesterday."""
    timed = []
    starts: list[int] = []
    for place, one in enumerate(statements):
        start = one.start
        if start < one.said and (earlier := bisect(starts, start + _ROUGH)):
            start = max(start, starts[earlier - 1] + 1)
        insort(starts, one.start)
        timed.append((start, place))
    return sorted(timed)


class _History:
    def __init__(self) -> None:
        self._outcome = Outcome()
        self._all: list[_Held] = []
        self._open: dict[str, list[_Held]] = {}  # By value. Two speakers may each hold one.

    def add(self, place: int, said: Statement, start: int) -> None:
        if said.kind == "quotation" and said.predicate:
            self._weigh(place, said, start)
            return
        same, displaced = self._same_and_displaced(said, start)
        firm = [one for one in displaced if one.pinned or not may_end(said, one.first)]
        if said.origin != "application" and firm:
            self._outcome.link(place, LinkKind.BEARS_ON, firm[0].places[0])
            self._outcome.windows[place] = NEVER
            return
        for held in displaced:
            self._close(held, place, said, start)
        if said.op == "end":
            self._outcome.windows[place] = NEVER
        elif same is not None:
            self._restate(same, place, said)
        else:
            self._all.append(held := _Held(said, [place], start, said.end, said.pinned))
            self._open.setdefault(_value(said), []).append(held)

    def outcome(self) -> Outcome:
        for held in self._all:
            window = Window(held.start, held.end, held.pinned)
            self._outcome.windows.update(dict.fromkeys(held.places, window))
        return self._outcome

    def _holding(self, said: Statement, start: int, value: str | None = None) -> list[_Held]:
        """What a statement may act on: with one value, or with any."""
        lists = self._open.values() if value is None else [self._open.get(value, [])]
        return [
            held
            for alike in lists
            for held in alike
            if held.end > start and _may_change(said, held.first)
        ]

    def _same_and_displaced(self, said: Statement, start: int) -> tuple[_Held | None, list[_Held]]:
        alike = self._holding(said, start, _value(said))
        same = next((one for one in alike if _shares_predicate(said, one.first)), None)
        if said.kind == "instruction" and said.origin == "reader":
            return same, self._withdrawn(said, start) if said.op != "add" and not same else []
        if said.op == "add":
            return same, self._ruled_out(said, start, alike) if said.origin == "reader" else []
        if said.op == "end" and same:
            return None, [one for one in alike if _shares_predicate(said, one.first)]
        others = [one for one in self._holding(said, start) if _shares_predicate(said, one.first)]
        if said.op == "end":
            return None, [one for one in others if not said.value or _is_within(said, one.first)]
        if same is None and predicate_key(said.predicate) in ONE_VALUE:
            same = next((one for one in others if _is_within(said, one.first, either=True)), None)
        return same, [one for one in others if one is not same]

    def _ruled_out(self, said: Statement, start: int, alike: list[_Held]) -> list[_Held]:
        """A dislike ends a liking of the same thing, and of some diets one follows another."""
        if said.predicate == "diet" and _value(said) in EXCLUSIVE_DIETS:
            others = sorted(EXCLUSIVE_DIETS - {_value(said)})
            return [held for diet in others for held in self._holding(said, start, diet)]
        return [one for one in alike if not _shares_predicate(said, one.first)]

    def _withdrawn(self, said: Statement, start: int) -> list[_Held]:
        """The one instruction that shares the most words with it. The rest is the judge's."""
        held = [one for one in self._holding(said, start) if one.first.event != said.event]
        held, words = held[-_MOST_INSTRUCTIONS:], terms_of(said.value) - HOW_TO_ANSWER
        shared = [len(words & terms_of(one.first.value)) for one in held]
        most = max(shared, default=0)
        likeliest = [one for one, count in zip(held, shared, strict=True) if count == most]
        return likeliest if most and len(likeliest) == 1 else []

    def _weigh(self, place: int, said: Statement, start: int) -> None:
        """News of a home or a job casts doubt on a stated value, which the judge never sees."""
        held = [one for one in self._holding(said, start) if one.first.origin == "application"]
        if held and said.news:
            kind = LinkKind.BEARS_ON if held[-1].pinned else LinkKind.DOUBTS
            self._outcome.link(place, kind, held[-1].places[0])

    def _close(self, held: _Held, place: int, said: Statement, start: int) -> None:
        self._outcome.link(place, LinkKind.REPLACES, held.places[0])
        held.end = start
        if held.start == start and said.origin == "application":  # It puts its own word right.
            held.start = FOREVER
        alike = self._open[_value(held.first)]
        alike.remove(held)
        if not alike:
            del self._open[_value(held.first)]

    def _restate(self, held: _Held, place: int, said: Statement) -> None:
        self._outcome.link(place, LinkKind.RESTATES, held.places[0])
        held.places.append(place)
        if said.origin == "application":
            held.pinned = said.pinned
            held.end = said.end if said.op == "set" else max(held.end, said.end)
        elif not held.pinned:
            held.end = min(held.end, said.end)


def _value(said: Statement) -> str:
    return name_key(said.clause if said.kind == "quotation" else said.value)


def _may_change(later: Statement, earlier: Statement) -> bool:
    """An identifier that is the value, as an address may be, tells nothing apart."""
    if later.identifiers and any(map(str.isdigit, later.value)):
        later = later._replace(identifiers=())
    return may_act_on(later, earlier)


def _shares_predicate(one: Statement, other: Statement) -> bool:
    ours, theirs = one.predicate, other.predicate
    return ours == theirs or predicate_key(ours) == predicate_key(theirs)


def _is_within(said: Statement, held: Statement, either: bool = False) -> bool:
    """In chat, "Kestrel" stands for "Kestrel Labs". The application's values are exact."""
    ours, theirs = terms_of(said.value), terms_of(held.value)
    if said.origin == "application" or not (ours and theirs):
        return False
    return ours <= theirs or (either and theirs <= ours)
