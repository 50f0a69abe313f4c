"""Choose which ranked candidates deserve a place in a context."""

from collections.abc import Sequence

import numpy as np

from everwhen.index.facts.fact_index import topic_of
from everwhen.index.scope.scope_index import NO_ROW
from everwhen.index.scope.statement_table import Noted
from everwhen.log.event_log import EventLog
from everwhen.recall.context.fixes import fix_for
from everwhen.recall.context.last_word import last_words
from everwhen.recall.query.names import namesakes, plain_names
from everwhen.recall.query.search import Search
from everwhen.recall.rank.evidence import BEFORE, OWN, Evidence
from everwhen.recall.rank.promises import ANSWERED, RULE_WEIGHTS
from everwhen.recall.rank.ranking import Ranking, Scored
from everwhen.text.english.remarks import ASKS, HEDGES

CONSIDERED = 40
MARGIN = 8.0  # Scores are log-odds: this far below the best, a passage is very unlikely.
_MOST_UNASKED = 8  # Facts about a named thing that the question's words don't point to.
_NEWS = 0.1  # A later statement less likely than this to change anything is a mere mention.
_SHORT = 12  # Terms. "Yes, the blue one" means nothing without the turn before it.
_OTHER_PART = 0.6
_MOST_ERRORS = 2
# A turn that settles the subject may resemble the question far less than idle talk of it does.
_SETTLES = 0.75 * RULE_WEIGHTS["decision"]
_SOME_WORDS, _SOME_MEANING = 0.15, 0.25


def select(log: EventLog, ranking: Ranking) -> list[list[Scored]]:
    """Groups of rows, best first. A group is a hit and what is needed to understand it."""
    search = ranking.evidence.search
    by_row = {one.row: one for one in ranking.scored}
    scored = without_mix_ups(search, ranking.scored)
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
    leaders = [one for one in scored if one.row in chosen]
    if leaders and not search.is_answered:
        last = without_mix_ups(search, last_words(log, ranking))
        last = [one.lifted("decision", leaders[0].score) for one in last]
        early = {one.row for one in last} - {leaders[0].row}
        later = [one for one in leaders[1:] if one.row not in early]
        leaders = [leaders[0], *(one for one in last if one.row in early), *later]
    groups = []
    for place, one in enumerate(leaders):
        rows = companions(search, one.row)
        if place < _MOST_ERRORS and not search.question.tells_days_apart:
            fix = fix_for(search, one.row)
            rows += [row for row in fix if search.view.visible[row]]
        groups.append([one, *(by_row.get(row) or Scored(row, one.score) for row in rows)])
    return groups


def without_mix_ups(search: Search, scored: Sequence[Scored]) -> list[Scored]:
    """Leave out what is about a namesake, or about a neighbour of an asked identifier."""
    rows = [one.row for one in scored]
    # A name that was taken for an entity's is asked about under that entity's spelling.
    others = plain_names(search.question, search.terms)
    others = [name for name in others if not search.entities.words.issuperset(name.split())]
    names = [*search.entities.nodes, *search.speakers, *others]
    mistaken = namesakes(names, rows, search.view.index)
    return [
        one
        for one, is_namesake in zip(scored, mistaken, strict=True)
        if one.row in search.reached or not (is_namesake or _is_rival(search, one.row))
    ]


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
        tied |= cosine >= min(_SOME_MEANING, 0.7 * cosine.max())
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
    if claim := search.view.index.records[one.row].claim:
        return topic_of(claim)[0] not in search.entities.nodes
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


def _is_rival(search: Search, row: int) -> bool:
    """Whether it, or the turn that it answers, is about a neighbour of an asked identifier."""
    if not (search.anchors.firm or search.anchors.unknown) or row in search.reached:
        return False
    index = search.view.index
    held, before = index.records[row].identifiers, int(index.before.values[row])
    if not held and before != NO_ROW:
        held = index.records[before].identifiers
    return search.anchors.is_rival(held)


def companions(search: Search, row: int) -> list[int]:
    """The rows without which a row would be misunderstood."""
    index = search.view.index
    record = index.records[row]
    needed = list(search.reached[row].path) if row in search.reached else []
    if record.claim and record.role:  # Read from a message, which may say more.
        needed.append(index.first_row[record.event_id])
    needed += [one for one in search.view.successors(row) if index.records[one].kind == "message"]
    said = index.statements.of_row.get(row, ())
    needed += [one.row for noted in said for one in sequels(noted) if one.row != row]
    before, after = int(index.before.values[row]), int(index.after.values[row])
    is_short = record.length <= _SHORT
    if before != NO_ROW and is_short and index.records[before].flags & ASKS:
        needed += [before] if index.records[before].length <= 2 * _SHORT else []
    names_it = search.anchors.firm and not search.anchors.keys.isdisjoint(record.identifiers)
    asks = record.flags & ASKS and is_short and not search.question.asks_decision
    if after != NO_ROW and (asks or (names_it and record.flags & (ASKS | HEDGES))):
        needed.append(after)
    return [one for one in needed if search.view.visible[one] and not _is_rival(search, one)]


def sequels(noted: Noted) -> list[Noted]:
    """The next and the last statement that may have changed what one says."""
    later = []
    while one := noted.replaced_by or noted.followed_by:
        later += [one] if noted.replaced_by or one.statement.changes >= _NEWS else []
        noted = one
    return later[:1] + later[1:][-1:]
