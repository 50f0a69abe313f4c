"""The source of what matches: those of a ranking that deserve a place."""

from collections.abc import Iterator

import numpy as np

from everwhen.context.candidates import Candidate
from everwhen.context.pieces import echoed
from everwhen.context.sources.companions import companions, without_mix_ups
from everwhen.context.sources.fixes import fix_for
from everwhen.knowledge.status import OUTDATED
from everwhen.model.times import to_micros
from everwhen.recall.query.request import Request
from everwhen.recall.query.search import Search
from everwhen.recall.rank.evidence import BEFORE, OWN, Evidence
from everwhen.recall.rank.promises import ANSWERED, RULE_WEIGHTS
from everwhen.recall.rank.ranking import Ranking, Scored
from everwhen.text.english.questions import ASKS_THE_REST, ASKS_UPCOMING
from everwhen.text.english.remarks import ASKS, FAILS
from everwhen.text.words import name_key

CONSIDERED = 40
MARGIN = 8.0  # Scores are log-odds: this far below the best, a passage is very unlikely.
_MOST_UNASKED = 8  # Facts about a named thing that the question's words don't point to.
_BESIDE = 180  # The most characters of a turn that is shown for being in a conversation.
_OTHER_PART = 0.6
_MOST_ERRORS = 2
# A turn that settles the subject may resemble the question far less than idle talk of it does.
_SETTLES = 0.75 * RULE_WEIGHTS["decision"]
_SOME_WORDS, SOME_MEANING = 0.15, 0.25


class Matches:
    """The `best` one, the other `matches`, and the `replies` that the request is not about.

    `left_out` gives the reason for each ranked row that is none of these.
    """

    def __init__(self, ranking: Ranking, request: Request, is_own: bool) -> None:
        self._ranking, self._request, self._is_own = ranking, request, is_own
        self._search = search = ranking.evidence.search
        self._by_row = {one.row: one for one in ranking.scored}
        self._asks_upcoming = bool(ASKS_UPCOMING.search(search.question.text))
        self._clear = without_mix_ups(search, ranking.scored)
        leaders = [one for one in _leaders(ranking, self._clear) if self.is_wanted(one.row)]
        made = [self._candidate(one, place) for place, one in enumerate(leaders)]
        self.best, self.matches, self.replies = made[:1], list[Candidate](), list[Candidate]()
        if leaders and ASKS_THE_REST.search(search.question.text):
            self.matches += self._beside(leaders[0].row)
        for one in made[1:]:
            (self.replies if self._is_aside(one.rows[0].row) else self.matches).append(one)

    def is_wanted(self, row: int) -> bool:
        """A result that a newer one replaces only misleads, unless it is the error asked about."""
        view, question = self._search.view, self._search.question
        record = view.index.records[row]
        if (fact := view.fact(row)) and fact.kind == "instruction":
            # Its message says the same, and only one's own scope gives instructions.
            return self._is_own and not record.role
        if self._asks_upcoming and self._is_bygone(row):
            return False
        if (said := echoed(view, row)) != row and view.has_changed(said):
            return False
        is_past = view.looks_back or question.periods or record.flags & FAILS
        return not (record.call and not is_past and view.overriding(row))

    def rest(self, most: int) -> list[Candidate]:
        """The whole ranking, the person's words first, and then whatever was said last."""
        view, records = self._search.view, self._search.view.index.records
        rest = [one for one in self._clear if self.is_wanted(one.row) and self._stands(one.row)]
        latest = np.flatnonzero(view.visible)[::-1][:most].tolist()
        rest += without_mix_ups(self._search, [Scored(row, 0) for row in latest])
        rest.sort(key=lambda one: self._is_aside(one.row))
        said = (one for one in rest if records[one.row].kind != "fact" or not records[one.row].role)
        return [self._candidate(one, _MOST_ERRORS) for one in said]

    def left_out(self) -> Iterator[tuple[int, str]]:
        """Each ranked row, with what kept it out if no source offers it."""
        clear = {one.row for one in self._clear}
        for row in self._by_row:
            if row not in clear:
                yield row, "it is about a similar name or identifier"
            elif not self.is_wanted(row):
                yield row, "something later has replaced it"
            else:
                yield row, "it is too far below the best, or has no tie to the request"

    def _candidate(self, one: Scored, place: int) -> Candidate:
        search = self._search
        rows = companions(search, one.row)
        if place < _MOST_ERRORS and not search.question.tells_days_apart:
            rows += [row for row in fix_for(search, one.row) if search.view.visible[row]]
        return Candidate([one, *(self._by_row.get(row) or Scored(row, one.score) for row in rows)])

    def _is_aside(self, row: int) -> bool:
        """Whether it is the assistant's reply. A note that it saved by itself is none."""
        index = self._search.view.index
        is_reply = index.records[row].role == "assistant" and index.before.values[row] >= 0
        return bool(is_reply and not self._search.question.about_reply)

    def _stands(self, row: int) -> bool:
        view = self._search.view
        statuses = view.status[view.statements_at(row)]
        return not ((len(statuses) and (statuses == OUTDATED).all()) or view.overriding(row))

    def _is_bygone(self, row: int) -> bool:
        """Whether it booked something, and all of that is past."""
        view = self._search.view
        ends = view.account.keys.due_end[view.statements_at(row)]
        return 0 < int(ends.max(initial=0)) < to_micros(self._request.now)

    def _beside(self, row: int) -> list[Candidate]:
        """What else the person said in a row's conversation."""
        view, index = self._search.view, self._search.view.index
        is_own = index.labels["kind"].is_any(["message"]) & index.labels["role"].is_any(["user"])
        is_own &= (index.thread.values == index.thread.values[row]) & view.visible
        rows = np.flatnonzero(is_own)[:CONSIDERED].tolist()
        return [Candidate([Scored(one, 0)], size=_BESIDE) for one in rows]


def _leaders(ranking: Ranking, scored: list[Scored]) -> list[Scored]:
    search = ranking.evidence.search
    facts = _facts(search, scored)
    others = [one for one in scored if one.row not in search.reached or _is_extracted(search, one)]
    if search.anchors.firm:
        holders = [one for one in others if one.holds_identifier]
        others = holders + _other_parts(search, others, holders + facts)
    else:
        # Beside the facts of what is named, the like about other things would only mislead.
        strangers = [one for one in others if facts and _is_stranger(search, one)]
        likely = _near_the_best(_above_noise(ranking, scored))
        others = [one for one in likely if one in others and one not in strangers]
        others += _other_parts(search, strangers, facts)
    chosen = {one.row for one in (*facts, *others)}
    return [one for one in scored if one.row in chosen]


def _above_noise(ranking: Ranking, scored: list[Scored]) -> list[Scored]:
    """In a small scope everything is a candidate. Keep what has some tie to the question."""
    search = ranking.evidence.search
    if search.is_recap:
        return [one for one in scored if one.is_dated or not search.question.periods]
    e = Evidence(search, np.array([one.row for one in scored], np.int64))
    asked_before = e.has(ASKS, BEFORE)
    # Merely being near a match is a tie only while no fact answers the question.
    is_open = not search.is_answered
    follows_a_match = (e.coverage[BEFORE] > _SOME_WORDS) & (asked_before | is_open)
    tied = (e.coverage[OWN] > _SOME_WORDS) | follows_a_match
    if search.meaning is None:
        tied |= (e.coverage.max(axis=0, initial=0) > _SOME_WORDS) & is_open
    elif scored:
        cosine = np.maximum(e.cosine[OWN], e.cosine[BEFORE] * asked_before)
        tied |= cosine >= min(SOME_MEANING, 0.7 * cosine.max())
    return [
        one
        for one, is_tied in zip(scored, tied, strict=True)
        if is_tied or one is scored[0] or one.is_tied
    ]


def _near_the_best(scored: list[Scored]) -> list[Scored]:
    """By similarity alone: a rule that lifts one hit says nothing against the others."""
    plain = [one.score - one.by_graph for one in scored]
    return [
        one
        for one, score in zip(scored, plain, strict=True)
        if score >= max(plain) - MARGIN or one.by_decision >= _SETTLES
    ]


def _is_extracted(search: Search, one: Scored) -> bool:
    """A fact that was read from chat competes by its score, as its message does."""
    return search.view.index.records[one.row].role is not None and not search.anchors.firm


def _is_stranger(search: Search, one: Scored) -> bool:
    """Whether it is about something else than the entities that the question names."""
    if one.row in search.reached:
        return False
    if fact := search.view.fact(one.row):
        return name_key(fact.subject) not in search.entities.nodes
    naming = [term for term in search.terms if term.word in search.entities.words]
    return bool(naming) and search.is_answered and not any(one.row in t.rows for t in naming)


def _facts(search: Search, scored: list[Scored]) -> list[Scored]:
    """The facts that answer the question if there are any, else those around what it names."""
    reached = [(one, search.reached[one.row]) for one in scored if one.row in search.reached]
    if search.is_answered:
        return [one for one, reach in reached if reach.asked and reach.explains >= ANSWERED]
    stated = [(one, reach) for one, reach in reached if not _is_extracted(search, one)]
    asked = [one for one, reach in stated if reach.asked]
    return asked + [one for one, reach in stated if not reach.asked][:_MOST_UNASKED]


def _other_parts(search: Search, offered: list[Scored], chosen: list[Scored]) -> list[Scored]:
    """What answers a part of the question on which the chosen rows are silent."""
    rest = [term for term in search.terms if term.word not in search.anchors.words]
    covered = [one.row for one in chosen]
    missing = [term for term in rest if len(term.rows) and not np.isin(covered, term.rows).any()]
    loose = [one for one in offered if not search.view.index.records[one.row].identifiers]
    if len(missing) < 2 or not loose:
        return []
    held = np.array([np.isin([one.row for one in loose], term.rows) for term in missing])
    weights = np.array([term.weight for term in missing])
    enough = (weights @ held >= _OTHER_PART * weights.sum()) & (held.sum(axis=0) > 1)
    return [one for one, fits in zip(loose, enough, strict=True) if fits][:2]
