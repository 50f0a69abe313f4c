"""What a request may see of a scope, and how each statement stands from its point in time."""

import numpy as np

from everwhen.index.columns import Bools, Ints
from everwhen.index.scope.scope_index import NO_ROW
from everwhen.knowledge.graph import Graph
from everwhen.knowledge.knowledge import Knowledge
from everwhen.knowledge.links import LinkKind, Window
from everwhen.knowledge.marks import Part, part_of, status_of, would_mark
from everwhen.knowledge.status import CURRENT, STATUSES, Moment, status
from everwhen.knowledge.table import CORRECTION, QUOTATION
from everwhen.knowledge.withheld import Withholding, withholdings
from everwhen.model.results import Status
from everwhen.model.times import FOREVER, now_micros
from everwhen.process.cached import cached_property
from everwhen.reading.statement import Statement
from everwhen.recall.query.question import Question
from everwhen.recall.query.request import Request
from everwhen.text.english.remarks import denies
from everwhen.text.words import terms_of

_VERDICTS = (LinkKind.REPLACES, LinkKind.CORRECTS, LinkKind.DOUBTS)


class View:
    """Facts are visible if they held at some point of the time asked about, up to `moment`.

    `holds`, `latest` and `visible` are by row, and `held`, `withheld` and `status` by statement.
    `asked_for` is what would be withheld if the question were not about it.
    """

    def __init__(
        self, known: Knowledge, request: Request, question: Question | None = None
    ) -> None:
        self.known, self.index = known, known.index
        self.account = known.account(request.known_at)
        self.clock, self.as_of = request.clock, request.as_of
        self.is_narrowed = request.is_narrowed
        self._statements: dict[int, list[int]] = {}
        present = now_micros() if request.as_of is None else request.as_of
        start = self.moment = self._present = present
        documents_at = request.as_of
        asked = question if request.as_of is None else None
        if asked and asked.periods:
            start = min(start for start, _ in asked.periods)
            self.moment = max(present if end == FOREVER else end - 1 for _, end in asked.periods)
            if asked.about_present:
                start, self.moment = min(start, present), max(self.moment, present)
            elif asked.past_tense:
                documents_at = self.moment
        elif asked and asked.about_past:
            start = -FOREVER
        self.looks_back = bool(asked and asked.about_past and not asked.periods)
        self.latest = self.index.latest(request.known_at, documents_at)
        self.withheld = np.zeros(len(self.account), bool)
        self.asked_for: list[Withholding] = []
        self._withhold(question)
        self.held = self._held(start, self.moment)
        if asked and asked.periods and not asked.past_tense:
            self._fall_back_on(present)
        self.holds: Bools = ~self.index.labels["kind"].is_any(["fact"])
        self.holds[known.rows[self.held]] = True
        self.visible: Bools = self.latest & self.holds
        self._narrow(request)

    @cached_property
    def status(self) -> Ints:
        """Each statement's place in `STATUSES`."""
        return self._status_at(self.moment)

    @cached_property
    def present_status(self) -> Ints:
        """The same, whatever time the question names. A prompt's marks are about the present."""
        return self.status if self.moment == self._present else self._status_at(self._present)

    @cached_property
    def graph(self) -> Graph:
        """The entities and facts, whenever they held."""
        return Graph(self.account, self.known.spellings)

    @property
    def messages(self) -> Ints:
        """For each statement, the first row of the event that it cites."""
        return self.known.messages

    def statements_at(self, row: int) -> list[int]:
        """The statements of a message, by its best reader."""
        if (found := self._statements.get(row)) is None:
            numbers, counts = self.known.statements_at(row), self.account.counts
            found = self._statements[row] = [number for number in numbers if counts[number]]
        return found

    def fact(self, row: int) -> Statement | None:
        """The statement whose own row this is."""
        is_fact = self.index.records[row].kind == "fact"
        numbers = self.known.statements_at(row) if is_fact else []
        return self.account[numbers[0]] if numbers else None

    def window(self, row: int) -> Window:
        """When the fact in a row held."""
        number, keys = self.known.statements_at(row)[0], self.account.keys
        return Window(int(keys.start[number]), int(keys.end[number]), bool(keys.pinned[number]))

    def status_of(self, row: int, text: str) -> Status:
        """That of a fact, or of some of a message's text."""
        if self.index.records[row].kind == "fact":
            return STATUSES[int(self.status[self.known.statements_at(row)[0]])]
        return "outdated" if self.overriding(row) else status_of(text, self.parts(row, self.status))

    def parts(self, row: int, statuses: Ints) -> list[Part]:
        """The statements of a message, unless all are current."""
        numbers = self.statements_at(row)
        is_current = all(statuses[number] == CURRENT for number in numbers)
        if is_current or self.index.records[row].kind != "message":
            return []
        # A quotation that holds a changed value is no sign that anything else is said.
        values = [n for n in numbers if self.account.keys.kind[n] != QUOTATION]
        changed = [self.known.table[n].clause for n in values if statuses[n] != CURRENT]
        current = [self.known.table[n] for n in values if statuses[n] == CURRENT]
        return [
            part_of(one, STATUSES[statuses[number]])
            for number in numbers
            for one in [self.known.table[number]]
            if one.op != "end" and (number in values or one.clause not in changed)
            if statuses[number] == CURRENT
            or not (self._lives_on(number) or any(would_mark(one, other) for other in current))
        ]

    def has_changed(self, row: int) -> bool:
        """Whether any statement of a row is not current."""
        return any(self.status[number] != CURRENT for number in self.statements_at(row))

    def overriding(self, row: int) -> list[int]:
        """What replaces a row that makes no statement: a newer result, or a denial of a reply."""
        index, record = self.index, self.index.records[row]
        if record.call:
            results = index.results[record.call]
            return [one for one in results if one > row and self.has_seen(one)][-1:]
        after = int(index.after.values[row])
        if record.role != "assistant" or after == NO_ROW or not self.has_seen(after):
            return []
        corrections = (self.known.table[number] for number in self.corrections(after))
        return [after] if any(denies(one.text) for one in corrections) else []

    def corrections(self, row: int) -> list[int]:
        """The statements of a message that say that something earlier was wrong."""
        keys, numbers = self.known.table.keys, self.statements_at(row)
        return [n for n in numbers if keys.kind[n] == CORRECTION and keys.corrects[n]]

    def successors(self, row: int) -> list[int]:
        """The rows that say what holds, or may hold, in place of what a row says."""
        changed = [n for n in self.statements_at(row) if self.status[n] != CURRENT]
        if not (changed or self.overriding(row)):
            return []
        later = [last for number in changed for last in self.last_words(number)]
        rows = [int(one) for n in later for one in (self.messages[n], self.known.rows[n])]
        return [one for one in dict.fromkeys([*self.overriding(row), *rows]) if self.visible[one]]

    def last_words(self, number: int) -> list[int]:
        """The statements at the ends of the changes that a statement has been through."""
        account, found = self.account, list[int]()
        for source in self.later(number, *_VERDICTS):
            if account[source].op == "set" and account[source].kind == "fact":
                holding = self.held & (account.matter == account.matter[source])
                found += np.flatnonzero(holding & (account.keys.end > self.moment)).tolist()
            else:
                is_over = self.status[source] != CURRENT
                found += (is_over and self.last_words(source)) or [source]
        return found

    def later(self, number: int, *kinds: LinkKind) -> list[int]:
        """The statements that had done one of these things to another by the time asked about."""
        sources = self.account.sources(number, *kinds)
        return [one for one in sources if self.has_seen(int(self.known.rows[one]))]

    def has_seen(self, row: int) -> bool:
        """Whether a message had been said, and was not revised, at the time asked about."""
        return bool(
            self.latest[row] and (self.as_of is None or self.index.at.values[row] <= self.as_of)
        )

    def _lives_on(self, number: int) -> bool:
        """Whether what replaced a fact has its value under another predicate, as when a house that
        was being bought becomes the address. A mark on those words would be false.
        """
        said = self.account[number]
        ours = terms_of(said.value) if said.kind == "fact" and said.origin == "llm" else frozenset()
        later = (self.account[one] for one in self.later(number, LinkKind.REPLACES))
        values = (one for one in later if one.gives_value and one.predicate != said.predicate)
        kept = (terms_of(one.value) for one in values)
        return any(len(ours & theirs) > min(len(ours), len(theirs)) / 2 for theirs in kept)

    def _status_at(self, moment: int) -> Ints:
        said_until = FOREVER - 1 if self.as_of is None else self.as_of
        return status(self.account, Moment(moment, said_until, self.known.unread_until()))

    def _held(self, start: int, end: int) -> Bools:
        """The facts and instructions that held at some time from `start` to `end`."""
        keys = self.account.keys
        held: Bools = self.account.leads & (keys.gives_value > 0) & (keys.start < keys.end)
        return held & ~self.withheld & (keys.start <= end) & (keys.end > start)

    def _withhold(self, question: Question | None) -> None:
        """What is only not to be brought up is there for a person who brings it up."""
        found = withholdings(self.known)
        terms = terms_of(question.text) if question and found else frozenset()
        for one in found:
            asks = question and question.asks_to_recall and not terms.isdisjoint(one.terms)
            if one.unless_asked and (asks or not terms.isdisjoint(one.names)):
                self.asked_for.append(one)
            else:
                self.withheld[list(one.statements)] = True
                self.latest[list(one.messages)] = False
        self.latest[self.known.rows[self.withheld]] = False

    def _fall_back_on(self, present: int) -> None:
        """A date may be beside the point: "My lease began in 2019. What is my address?"."""
        matter = self.account.matter
        later = self._held(present, present) & (self.account.keys.start > self.moment)
        self.held |= later & ~np.isin(matter, matter[self.held])

    def _narrow(self, request: Request) -> None:
        index, visible = self.index, self.visible
        kinds = index.labels["kind"]
        for name, value in (("kind", "item"), ("role", "system")):
            labels = index.labels[name]
            if value in labels.codes and not request.filters.asks_for(name, value):
                visible &= labels.values != labels.codes[value]
        if request.as_of is not None:
            visible &= (index.at.values <= request.as_of) | kinds.is_any(["fact"])
        request.filters.narrow(index, visible)
        for event_id in request.exclude:
            visible[np.array(index.rows_of(event_id), int)] = False
