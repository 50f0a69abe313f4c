"""The raw measurements on the candidates, from which the signals are read."""

import numpy as np

from everwhen.index.columns import Bools, Ints
from everwhen.index.embedding.encoding import Floats
from everwhen.index.scope.scope_index import NO_ROW, ScopeIndex
from everwhen.process.cached import cached_property
from everwhen.recall.query.search import Search
from everwhen.recall.query.token_match import match_tokens
from everwhen.recall.rank.candidates import saturate

# Lines of `Evidence.near`: a candidate, and the turns around it in its session.
TWO_BEFORE, BEFORE, OWN, AFTER, TWO_AFTER = range(5)

# What a passage that has no encoding is taken to score, from its words. So a turn does not sink
# because it is still in the backlog, or is a long reply.
_COSINE_BASE, _COSINE_GAIN = 0.12, 0.55
_TOKEN_ABSENT, _TOKEN_PRESENT = 0.2, 0.75


class Evidence:
    """Measurements with one value for each of `rows`, each made when a signal first needs it."""

    def __init__(self, search: Search, rows: Ints) -> None:
        self.search = search
        self.question = search.question
        self.index: ScopeIndex = search.view.index
        self.rows = rows

    def is_a(self, label: str, *values: str) -> Bools:
        """Which candidates have one of these kinds, roles or speakers."""
        return self.index.labels[label].is_any(values, self.rows)

    def has(self, flag: int, line: int = OWN) -> Bools:
        """Which candidates, or which of their neighbours, have a flag."""
        found: Bools = (self.index.flags.values[self.near[line]] & flag > 0) & self.present[line]
        return found

    @cached_property
    def near(self) -> Ints:
        """The rows around each candidate; NO_ROW where there is none to be seen."""
        near = np.empty((5, len(self.rows)), np.int64)
        near[OWN] = self.rows
        before, after = self.index.before.values, self.index.after.values
        for line, nearer, link in (
            (BEFORE, OWN, before),
            (TWO_BEFORE, BEFORE, before),
            (AFTER, OWN, after),
            (TWO_AFTER, AFTER, after),
        ):
            near[line] = np.where(near[nearer] == NO_ROW, NO_ROW, link[near[nearer]])
        near[~self.search.view.latest[near]] = NO_ROW
        return near

    @cached_property
    def present(self) -> Bools:
        """Where `near` has a row."""
        found: Bools = self.near != NO_ROW
        return found

    @cached_property
    def threads(self) -> Ints:
        """Each candidate's session or document."""
        found: Ints = self.index.thread.values[self.rows]
        return found

    @cached_property
    def lengths(self) -> Floats:
        """The number of terms in each row of `near`."""
        found: Floats = self.index.length.values[self.near] * self.present
        return found

    @cached_property
    def counts(self) -> Floats:
        """How often each term is in each row of `near`."""
        counts = np.zeros((len(self.search.terms), *self.near.shape), np.float32)
        dense = np.zeros(len(self.index) + 1, np.float32)  # NO_ROW reads the spare last place.
        for line, term in zip(counts, self.search.terms, strict=True):
            dense[term.rows] = term.counts
            line[:] = dense[self.near]
            dense[term.rows] = 0
        return counts

    @cached_property
    def usual_length(self) -> float:
        """The mean number of terms in a record."""
        return self.index.usual_length

    @cached_property
    def bm25(self) -> Floats:
        """BM25 for each row of `near`, where one is a record that holds the whole question."""
        return self.weigh(saturate(self.counts, self.lengths, self.usual_length))

    @cached_property
    def coverage(self) -> Floats:
        """The share of the question's weight that each row of `near` holds."""
        return self.weigh(self.counts > 0)

    def weigh(self, by_term: "np.typing.NDArray[np.generic]") -> Floats:
        """Sum over the terms, each by its worth."""
        summed: Floats = np.einsum("t,t...->...", self.search.trusts, by_term.astype(np.float32))
        return summed

    def best_in_session(self, values: Floats) -> Floats:
        """For each candidate, the highest value among the candidates of its session."""
        threads, places = self._sessions
        best = np.full((threads, *values.shape[1:]), -1, np.float32)
        np.maximum.at(best, places, values.astype(np.float32))
        return best[places]

    @cached_property
    def _sessions(self) -> tuple[int, Ints]:
        unique, places = np.unique(self.threads, return_inverse=True)
        return len(unique), places

    @cached_property
    def slots(self) -> Ints:
        """The vector of each row of `near`, or -1."""
        assert self.search.meaning is not None
        slots = self.search.meaning.table.slots(self.near.ravel()).reshape(self.near.shape)
        return np.where(self.present, slots, -1)

    @cached_property
    def cosine(self) -> Floats:
        """The cosine of each row of `near`, on a scale where unrelated texts score about zero."""
        meaning = self.search.meaning
        assert meaning is not None
        cosine = (_COSINE_BASE + _COSINE_GAIN * self.coverage) * self.present
        encoded = self.slots >= 0
        slots, places = np.unique(self.slots[encoded], return_inverse=True)
        raw = meaning.table.cosines(meaning.question.vector, slots)[places]
        cosine[encoded] = (raw - meaning.zero) / (1 - meaning.zero)
        return cosine.astype(np.float32)

    @cached_property
    def _token_matches(self) -> tuple[Floats, Floats]:
        asked, meaning = self.search.tokens, self.search.meaning
        assert asked is not None and meaning is not None
        held = self.counts[asked.terms] > 0
        by_token = np.where(held, _TOKEN_PRESENT, _TOKEN_ABSENT).astype(np.float32) * self.present
        by_sentence = np.einsum("t,t...->...", asked.weights, by_token)
        wanted = self.slots >= 0
        wanted[[TWO_BEFORE, AFTER, TWO_AFTER]] = False  # These count if they are read anyway.
        ids = meaning.table.encoding_id.values[self.slots]
        blobs = self.search.read_encodings(np.unique(ids[wanted]).tolist())
        if blobs:
            found = np.array(sorted(blobs))
            tokens, sentences = match_tokens(asked, [blobs[one] for one in found.tolist()])
            places = np.minimum(np.searchsorted(found, ids), len(found) - 1)
            known = (found[places] == ids) & (self.slots >= 0)
            by_token[:, known], by_sentence[known] = (
                tokens[:, places[known]],
                sentences[places[known]],
            )
        return by_token, by_sentence

    @property
    def by_token(self) -> Floats:
        """Each asked token's best cosine in each row of `near`."""
        return self._token_matches[0]

    @property
    def by_sentence(self) -> Floats:
        """The token match of the best single sentence in each row of `near`."""
        return self._token_matches[1]

    def weigh_tokens(self, by_token: Floats) -> Floats:
        """Sum over the asked tokens, each by its word's rarity."""
        assert self.search.tokens is not None
        summed: Floats = np.einsum("t,t...->...", self.search.tokens.weights, by_token)
        return summed
