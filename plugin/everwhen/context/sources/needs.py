"""The source of the sentences that a request needs, though they may share no word with it.

Each is measured, and fitted weights give its chance of being needed. What is unlikely to be
is not offered, however much room there is.
"""

from collections.abc import Iterator
from datetime import datetime

import numpy as np

from everwhen.context.candidates import SENTENCES, Candidate
from everwhen.context.intent import Intent
from everwhen.context.sources.companions import companions, told, without_mix_ups
from everwhen.context.weights import fitted_weights
from everwhen.index.columns import Bools, Ints
from everwhen.index.embedding.encoding import Floats
from everwhen.knowledge.status import OUTDATED
from everwhen.knowledge.table import PLAN, REQUEST
from everwhen.model.events import cite
from everwhen.model.times import DAY, to_micros
from everwhen.process.cached import cached_property
from everwhen.reading.statement import TOPICS
from everwhen.recall.plans import to_come
from everwhen.recall.rank.ranking import Ranking, Scored
from everwhen.text.english.remarks import ASKS

_NEAREST = 120  # Statements that are measured, beside the ranked messages.
_A_TERM, _A_LINE = 11, 50  # Characters: for each term, and for a citation, date and speaker.
_USUAL_SIZE, _LOWEST_GAP = 200, 12
_GROUPS = {
    "who": ("identity", "home", "work"),
    "people": ("household", "people"),
    "limit": ("allergy", "diet"),
    "health": ("health",),
    "money": ("money",),
    "taste": ("tastes",),
    "order": ("instruction",),
}
# The least chance at which a sentence is offered. A list must have every item, and what is private
# must bear on the request, as must anything beside a fact that answers it.
_LEAST = {"list": 0.002, "profile": 0.004, "advice": 0.005, "recall": 0.004}
_IF_PRIVATE, _IF_ANSWERED = 3, 15
_LEAST_FOR_ALL_OF_IT = 0.03
_NO_STATEMENT = -1


class Needs:
    """Each sentence has a message's row and, unless it is all of that, a statement's number."""

    def __init__(self, ranking: Ranking, intent: Intent, now: datetime) -> None:
        self._ranking, self._intent, self._now = ranking, intent, now
        self._search = ranking.evidence.search
        self._view = view = self._search.view
        self._ranked: dict[int, tuple[int, float]] = {}  # A message's best place, and its score.
        ranked = view.index.rows_at(view.index.seq.values[[one.row for one in ranking.scored]])
        for place, (row, one) in enumerate(zip(ranked.tolist(), ranking.scored, strict=True)):
            turn = view.index.records[one.row].turn
            self._ranked.setdefault(view.index.first_row.get(turn or "", row), (place, one.score))
        numbers = self._statements()
        is_said = view.index.labels["role"].is_any(["user"]) & view.visible
        whole = [row for row in self._ranked if is_said[row]]
        self._numbers: Ints = np.array([*numbers, *[_NO_STATEMENT] * len(whole)], np.int64)
        self._rows: Ints = np.array([*view.messages[numbers], *whole], np.int64)

    def candidates(self, room: int) -> list[Candidate]:
        """The likeliest for their size first, until they would fill so many characters."""
        odds, sizes = self._odds, self._sizes + _A_LINE
        is_private = self._measures["health"] + self._measures["money"] > 0
        least = _LEAST[self._intent.kind] * np.where(is_private, _IF_PRIVATE, 1)
        least *= _IF_ANSWERED if self._search.is_answered and self._intent.kind == "recall" else 1
        worth = odds - np.log(sizes)  # For the room that it takes.
        order = np.lexsort((-self._view.index.at.values[self._rows], -worth))
        order = order[(odds >= np.log(least))[order]]
        order = order[np.cumsum(sizes[order]) - sizes[order] < room]
        made = list(map(self._candidate, order.tolist()))
        clear = without_mix_ups(self._search, [one.rows[0] for one in made])
        return [one for one in made if one.rows[0] in clear]

    def is_worth_showing_whole(self, row: int) -> bool:
        """Whether a person's message is likely enough to be needed. Any other row is."""
        own = self._odds[self._rows == row]
        is_what_it_was = self._search.is_answered and self._view.has_changed(row)
        return not len(own) or is_what_it_was or bool(own.max() >= np.log(_LEAST_FOR_ALL_OF_IT))

    def measured(self) -> Iterator[tuple[str, dict[str, float]]]:
        """Each sentence's measures, under its citation and its offsets in its message."""
        for place, (row, number) in enumerate(zip(self._rows, self._numbers, strict=True)):
            name = cite(self._view.index.records[int(row)].event_id)
            if number != _NO_STATEMENT:
                said = self._view.account[int(number)]
                name += f":{said.text_start}-{said.text_start + len(said.text)}"
            yield name, {key: round(float(one[place]), 4) for key, one in self._measures.items()}

    @property
    def _profile(self) -> str:
        """Only the default embedder's vectors can be compared with the reader's."""
        return "tokens" if self._ranking.profile == "tokens" else "words"

    def _candidate(self, place: int) -> Candidate:
        """Which of a message's sentences holds the answer is a guess, so a likely one is whole."""
        row, number = int(self._rows[place]), int(self._numbers[place])
        if number != _NO_STATEMENT:
            return told(self._view, number)
        rows = [row, *companions(self._search, row)]
        size = None if self._odds[place] >= np.log(_LEAST_FOR_ALL_OF_IT) else SENTENCES
        return Candidate([Scored(one, 0) for one in rows], size=size)

    def _statements(self) -> list[int]:
        """The nearest of those that stand, one for each sentence."""
        view, keys = self._view, self._view.account.keys
        stands: Bools = (keys.speaker != 0) & (keys.kind != PLAN) & (view.status != OUTDATED)
        stands[[one.number for one in to_come(view, self._now)]] = True
        stands &= view.visible[view.messages] & ~view.withheld & (keys.kind != REQUEST)
        numbers = np.flatnonzero(stands)
        rough = self._nearness[numbers] + self._words[numbers] + 0.1 * keys.is_essential[numbers]
        rough += 0.3 * np.isin(view.messages[numbers], list(self._ranked))
        numbers = numbers[np.lexsort((-keys.said[numbers], -rough))][:_NEAREST]
        # A sentence's facts say more of it than its quotation does.
        numbers = numbers[np.argsort(-keys.gives_value[numbers], kind="stable")].tolist()
        sentences: dict[tuple[int, int], int] = {}
        for number in numbers:
            said = view.known.table[number]
            sentences.setdefault((int(view.messages[number]), said.text_start), number)
        return list(sentences.values())

    @cached_property
    def _odds(self) -> Floats:
        """The log-odds that each is needed."""
        weights = fitted_weights()[f"needs {self._profile} {self._intent.kind}"]
        odds = np.full(len(self._rows), weights["bias"], np.float32)
        for name, values in self._measures.items():
            odds += weights.get(name, 0) * values
        return odds

    @property
    def _sizes(self) -> Floats:
        """About how many characters each would take."""
        view = self._view
        sizes = np.minimum(view.index.length.values[self._rows] * _A_TERM, SENTENCES)
        for place in np.flatnonzero(self._numbers != _NO_STATEMENT).tolist():
            sizes[place] = len(view.known.table[int(self._numbers[place])].text)
        return np.asarray(sizes, np.float32)

    @cached_property
    def _nearness(self) -> Floats:
        """Of every statement to the request. An LLM's is as near as its message is."""
        table, purpose = self._view.known.table, self._intent.purpose
        if purpose is None:
            return np.zeros(len(table), np.float32)
        nearness = table.cosines(purpose.needs, np.arange(len(table)))
        unread = np.flatnonzero(table.keys.is_read == 0)
        nearness[unread] = self._cosines(purpose.needs, self._view.messages[unread])
        return nearness

    @cached_property
    def _words(self) -> Floats:
        """The share of the request's words that each statement's sentence has."""
        table = self._view.known.table
        shares = np.zeros(len(table), np.float32)
        for term, trust in zip(self._search.terms, self._search.trusts, strict=True):
            shares[table.words.postings(term.stems[0])[0]] += trust
        return shares

    def _cosines(self, vector: Floats, rows: Ints) -> Floats:
        found, meaning = np.zeros(len(rows), np.float32), self._search.meaning
        if meaning is not None and self._profile == "tokens":
            slots = meaning.table.slots(rows)
            found[slots >= 0] = meaning.table.cosines(vector, slots[slots >= 0])
        return found

    @cached_property
    def _measures(self) -> dict[str, Floats]:
        index, keys, rows = self._view.index, self._view.account.keys, self._rows
        is_statement = self._numbers != _NO_STATEMENT

        def of_statements(values: Floats | Ints | Bools) -> Floats:
            found = np.zeros(len(rows), np.float32)
            found[is_statement] = values[self._numbers[is_statement]]
            return found

        best = self._ranking.scored[0].score if self._ranking.scored else 0
        unranked = (_USUAL_SIZE, best - _LOWEST_GAP)
        ranks = np.array([self._ranked.get(row, unranked) for row in rows.tolist()]).reshape(-1, 2)
        # To be fifth among ten messages says less than among a thousand.
        crowding = max(_USUAL_SIZE / index.size, 1)
        topics = of_statements(keys.topic + 1).astype(int) - 1
        days = np.maximum(to_micros(self._now) - index.at.values[rows], 0) / DAY
        measures = {
            "statement": is_statement,
            "rank": -np.log1p(np.minimum(ranks[:, 0] * crowding, _USUAL_SIZE)),
            "gap": np.maximum(ranks[:, 1] - best, -_LOWEST_GAP) / 4,
            "near": 5 * of_statements(self._nearness),
            "words": 3 * of_statements(self._words),
            "sure": of_statements(keys.sureness) / 100,
            "essential": of_statements(keys.is_essential),
            "important": np.sqrt(of_statements(keys.importance) / 100),
            "fact": of_statements(keys.gives_value),
            "news": of_statements(keys.is_news),
            "changed": np.isin(rows, self._view.messages[self._view.status == OUTDATED]),
            "has_statements": ~is_statement & np.isin(rows, self._view.messages),
            "asks": (index.flags.values[rows] & ASKS > 0) & ~is_statement,
            "length": np.log1p(index.length.values[rows]) - 2,
            "age": np.log1p(days / 30),
        }
        for name, group in _GROUPS.items():
            measures[name] = np.isin(topics, list(map(TOPICS.index, group)))
        if (purpose := self._intent.purpose) is not None:
            measures["topic"] = 2 * np.array([*purpose.topics, 0])[topics]
            measures["message_near"] = 5 * self._cosines(purpose.needs, rows)
        if self._search.meaning is not None:
            measures["cosine"] = 5 * self._cosines(self._search.meaning.question.vector, rows)
        return {name: np.asarray(values, np.float32) for name, values in measures.items()}
