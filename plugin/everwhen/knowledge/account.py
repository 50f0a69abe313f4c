"""One account of a scope: its statements, linked, with what each then says and when it held."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from everwhen.index.columns import Bools, Ints
from everwhen.knowledge import memo as stages
from everwhen.knowledge.corrections import corrected, link_by_spelling, link_in_conversation
from everwhen.knowledge.judge import judge_news
from everwhen.knowledge.links import Link, LinkKind, Outcome, Window
from everwhen.knowledge.memo import Links, Memo
from everwhen.knowledge.people import link_people, named
from everwhen.knowledge.plans import link_plans
from everwhen.knowledge.table import (
    FACT,
    INSTRUCTION,
    PLAN,
    QUOTATION,
    Keys,
    StatementTable,
    hashed,
    keys_of,
)
from everwhen.knowledge.windows import link_facts
from everwhen.process.cached import cached_property
from everwhen.reading.statement import Statement
from everwhen.text.words import name_key


class Premises(NamedTuple):
    """What the log says outright of a scope's statements.

    One `counts` if it is the best reading of an event that stands, and is `live` if it has not been
    retracted either. Some were `ended` at a time, and an LLM has `told` of some links.
    """

    counts: Bools
    live: Bools
    ended: Mapping[int, int]
    told: Sequence[Link]


class Account:
    """It follows from the statements and the premises, and from no order of arrival.

    `keys` and `[number]` give a statement as its links leave it: a correction in the place of what
    it put right, and "my wife" by her name. `is_valid` is false for one that was put right.
    """

    def __init__(self, table: StatementTable, premises: Premises, earlier: Memo) -> None:
        self._table = table
        self._changed: dict[int, Statement] = {}
        self._namings: dict[int, tuple[int, LinkKind]] = {}
        self._ends: dict[int, int] = {}
        self._meant: dict[int, list[int]] = {}
        self.memo = earlier.grown(len(table))
        self.keys: Keys[Ints] = Keys._make(np.array(table.keys))
        self.counts, self.live, self.is_valid = premises.counts, premises.live, premises.live.copy()
        self._correct()
        self._verdicts = self._allowed(Links.of(premises.told).joined(self._judged()))
        self._ends = self._end(premises.ended)
        self._name()
        self._find_windows()

    def __len__(self) -> int:
        return len(self.live)

    def __getitem__(self, number: int) -> Statement:
        statement = self._unnamed(number)
        if number in self._ends:
            statement = statement._replace(end=self._ends[number])
        if number in self._meant:
            places = (self._table[one].place for one in self._meant[number])
            statement = statement._replace(acts=tuple(("replaces", *one) for one in places))
        if number in self._namings:
            naming, kind = self._namings[number]
            return named(statement, self._unnamed(naming), kind)
        return statement

    @cached_property
    def links(self) -> Links:
        """Every link between live statements."""
        verdicts = self._verdicts._replace(target=self.first[self._verdicts.target])
        return self.memo.links.where(self.memo.links.stage != stages.JUDGED).joined(verdicts)

    @cached_property
    def first(self) -> Ints:
        """For each statement, the one that first said the same. Links point to that one."""
        first = np.arange(len(self))
        restating = self.memo.links.where(self.memo.links.kind == LinkKind.RESTATES)
        first[restating.source] = restating.target
        return first

    @cached_property
    def leads(self) -> Bools:
        """Which statements are valid, and the first to say what they say."""
        leads: Bools = self.is_valid & (self.first == np.arange(len(self)))
        return leads

    @cached_property
    def matter(self) -> Ints:
        """What the statements that can end each other's values share."""
        return _mixed(self.keys.subject, self.keys.family)

    def sayings(self, number: int) -> list[int]:
        """A statement and all that say the same, oldest first."""
        first = int(self.first[number])
        return [first, *self._restatements.get(first, ())]

    def sources(self, number: int, *kinds: LinkKind) -> list[int]:
        """The statements that do one of these things to a statement, oldest first."""
        if not self._is_target[number]:
            return []
        links = self.links
        found = np.flatnonzero(links.target == self.first[number]).tolist()
        sources = {int(links.source[one]) for one in found if links.kind[one] in kinds}
        return sorted(sources, key=lambda one: (self._table.keys.said[one], one))

    def targets(self, number: int, *kinds: LinkKind) -> list[int]:
        """The statements to which a statement does one of these things."""
        links = self.links
        found = np.flatnonzero(links.source == number).tolist()
        return [int(links.target[one]) for one in found if links.kind[one] in kinds]

    @cached_property
    def _is_target(self) -> Bools:
        return np.isin(self.first, self.links.target)

    @cached_property
    def _restatements(self) -> dict[int, list[int]]:
        later = np.flatnonzero(self.first != np.arange(len(self)))
        later = later[np.argsort(self.keys.said[later], kind="stable")]
        found: dict[int, list[int]] = {}
        for number, first in zip(later.tolist(), self.first[later].tolist(), strict=True):
            found.setdefault(first, []).append(number)
        return found

    def _unnamed(self, number: int) -> Statement:
        return self._changed.get(number) or self._table[number]

    def _relink(
        self, stage: int, members: Bools, by: Ints, link: Callable[[Sequence[Statement]], Outcome]
    ) -> Links:
        self.memo.relink(stage, by * (members & self.is_valid), self.keys, self.__getitem__, link)
        return self.memo.links.where(self.memo.links.stage == stage)

    def _change(self, number: int, statement: Statement) -> None:
        self._changed[number] = statement
        for column, value in zip(self.keys, keys_of(statement), strict=True):
            column[number] = value

    def _correct(self) -> None:
        keys = self.keys
        is_said = (keys.is_read > 0) & (keys.kind != PLAN)
        corrects, names_it = self.live & (keys.corrects > 0), self.live & (keys.wrong != 0)
        near = is_said & np.isin(keys.conversation, keys.conversation[corrects])
        self._relink(stages.CONVERSATION, near, keys.conversation, link_in_conversation)
        spelling = _mixed(keys.speaker, np.where(keys.wrong, keys.wrong, keys.value))
        is_value = (keys.kind == FACT) & (keys.gives_value > 0)
        alike = is_said & (is_value | names_it) & np.isin(spelling, spelling[names_it])
        self._relink(stages.SPELLING, alike, spelling, link_by_spelling)

        links = self.memo.links.where(self.memo.links.kind == LinkKind.CORRECTS)
        self.is_valid[links.target] = False
        # Corrections in the order said, each in the place of the oldest value that it puts right.
        times = (keys.said, keys.seq, keys.part)
        order = [column[ends] for ends in (links.source, links.target) for column in times]
        oldest: dict[int, int] = {}
        for place in np.lexsort(order[::-1]).tolist():
            oldest.setdefault(int(links.source[place]), int(links.target[place]))
        for source, target in oldest.items():
            self._change(source, corrected(self[target], self[source]))

    def _judged(self) -> Links:
        """The judge's verdicts. One between plans only serves where their words settle nothing."""
        judge_news(self._table, self.live, self.memo)
        keys, links = self.keys, self.memo.links
        links = links.where((links.stage == stages.JUDGED) & (links.kind != LinkKind.LEAVES))
        links = links.where(self.is_valid[links.source] & self.is_valid[links.target])
        of_plans = (keys.kind[links.source] == PLAN) & (keys.kind[links.target] == PLAN)
        meant = links.where(of_plans & (links.kind == LinkKind.REPLACES))
        for source, target in zip(meant.source.tolist(), meant.target.tolist(), strict=True):
            self._meant.setdefault(source, []).append(target)
        np.add.at(
            keys.identity, meant.source, _mixed(keys.seq[meant.source], keys.identity[meant.target])
        )
        return links.where(~of_plans | (links.kind == LinkKind.BEARS_ON))

    def _allowed(self, verdicts: Links) -> Links:
        """No verdict touches a pin or another's word, or voids what the application said."""
        keys, (_, source, kind, target) = self.keys, verdicts
        is_stated = keys.speaker[target] == 0
        kind = np.where(is_stated & (kind == LinkKind.CORRECTS), LinkKind.REPLACES, kind)
        is_own = is_stated | (keys.speaker[source] == keys.speaker[target])
        is_later = keys.said[source] >= keys.said[target]
        return verdicts._replace(kind=kind).where(is_own & is_later & (keys.pinned[target] == 0))

    def _end(self, ended: Mapping[int, int]) -> dict[int, int]:
        """Apply the verdicts and the endings. Return the new end of each statement that has one."""
        keys, verdicts = self.keys, self._verdicts
        self.is_valid[verdicts.target[verdicts.kind == LinkKind.CORRECTS]] = False
        ends, replacing = keys.end.copy(), verdicts.where(verdicts.kind == LinkKind.REPLACES)
        np.minimum.at(ends, replacing.target, self._table.keys.said[replacing.source])
        for number, end in ended.items():
            ends[number] = min(end, ends[number])
        numbers = np.flatnonzero(ends < keys.end)
        keys.end[numbers] = ends[numbers]
        keys.identity[numbers] = _mixed(keys.identity[numbers], ends[numbers])
        return dict(zip(numbers.tolist(), ends[numbers].tolist(), strict=True))

    def _name(self) -> None:
        keys = self.keys
        links = self._relink(stages.PEOPLE, keys.kin != 0, keys.kin, link_people)
        kinds = map(list(LinkKind).__getitem__, links.kind.tolist())
        namings = zip(links.source.tolist(), kinds, strict=True)
        self._namings = dict(zip(links.target.tolist(), namings, strict=True))
        keys.subject[links.target] = keys.value[links.source]
        for number in links.target[links.kind == LinkKind.NAMES_A_NAMESAKE].tolist():
            keys.subject[number] = hashed(name_key(self[number].subject))
        keys.identity[links.target] = _mixed(
            keys.identity[links.target], keys.subject[links.target]
        )

    def _find_windows(self) -> None:
        keys = self.keys
        is_plan = keys.kind == PLAN
        self._relink(
            stages.FACTS,
            np.isin(keys.kind, [FACT, INSTRUCTION, QUOTATION]),
            self.matter,
            link_facts,
        )
        self._relink(stages.PLANS, is_plan, keys.speaker, link_plans)
        is_linked = self.memo.digests[[stages.FACTS, stages.PLANS]].any(axis=0)
        for column, linked in zip(keys[-len(Window._fields) :], self.memo.windows, strict=True):
            np.copyto(column, linked, where=is_linked)


def _mixed(one: Ints, other: Ints) -> Ints:
    """A hash of two hashes. Unlike their sum, it shows which went with which."""
    mixed = one * np.int64(0x5851F42D4C957F2D) + other
    scrambled: Ints = (mixed ^ (mixed >> 29)) * np.int64(0x2545F4914F6CDD1D)
    return scrambled
