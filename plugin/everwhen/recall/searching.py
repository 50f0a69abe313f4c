"""Run one question against one scope: question, candidates, signals, ranking."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np

from everwhen.index.encoding import QuestionEncoding
from everwhen.index.projections import Projections
from everwhen.index.scope_index import ScopeIndex
from everwhen.log import derived
from everwhen.recall.anchoring import find_anchors
from everwhen.recall.candidates import BY_WORDS, gather
from everwhen.recall.hops import walk
from everwhen.recall.naming import find_entities, find_speakers
from everwhen.recall.question import read_question
from everwhen.recall.ranking import Ranking, extend, rank
from everwhen.recall.request import Request
from everwhen.recall.search import Meaning, Search
from everwhen.recall.terms import find_terms
from everwhen.recall.token_match import asked_tokens
from everwhen.recall.view import View

_SMALL_BACKLOG = 32


class Searcher:
    """One request, which may be run against several scopes. Its question is encoded once."""

    def __init__(
        self, projections: Projections, request: Request, weights: Mapping[str, float]
    ) -> None:
        self._projections = projections
        self._request = request
        self._weights = weights
        self.question = read_question(request)

    def search(self, index: ScopeIndex, count: int) -> Ranking:
        """The best `count` rows of a scope."""
        question = self.question
        view = View(index, self._request, question)
        terms = find_terms(question, index)
        anchors = find_anchors(question, index)
        entities = find_entities(question, terms, anchors, index)
        meaning = self._meaning(index)
        search = Search(
            question=question,
            view=view,
            terms=terms,
            anchors=anchors,
            speakers=find_speakers(question, terms, index),
            entities=entities,
            reached=walk(entities, terms, view),
            meaning=meaning,
            tokens=asked_tokens(meaning.question, terms) if meaning else None,
            read_encodings=self._encodings,
        )
        rows = gather(search)
        ranking = rank(search, rows, self._weights, count)
        if count > len(ranking.scored) and len(rows) >= BY_WORDS:
            extend(ranking, np.setdiff1d(gather(search, count), rows), count)
        return ranking

    def prepare(self, scope: str) -> None:
        """Do the slow parts before the scope is locked, so that other threads can go on."""
        job = self._projections.encoding
        if job is not None and job.encoder.local and self._uses_vectors:
            self._projections.encode_leftovers(scope, _SMALL_BACKLOG)
        _ = self._encoded

    @cached_property
    def _uses_vectors(self) -> bool:
        # The default model knows only English, and would drag other languages below their words.
        job = self._projections.encoding
        return job is not None and (self.question.is_english or not job.encoder.local)

    @cached_property
    def _encoded(self) -> QuestionEncoding | None:
        job = self._projections.encoding
        return job.question(self.question.text) if job and self._uses_vectors else None

    def _meaning(self, index: ScopeIndex) -> Meaning | None:
        job, encoded = self._projections.encoding, self._encoded
        if job is None or encoded is None:
            return None
        table = self._projections.scopes.load_vectors(index, job.space)
        zero = min(max(float(encoded.vector @ job.space.unrelated), 0), 0.9)
        return Meaning(encoded, table, zero, self._projections.chroma) if len(table) else None

    def _encodings(self, ids: list[int]) -> dict[int, bytes]:
        with self._projections.log.database.read() as db:
            return derived.encoding_bodies(db, ids)
