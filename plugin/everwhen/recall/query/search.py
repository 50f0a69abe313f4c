"""A question as it applies to one scope: all that candidates and signals start from."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from everwhen.index.embedding.encoding import Floats, QuestionEncoding
from everwhen.index.scope.loading import load_vectors
from everwhen.index.scope.scope_index import ScopeIndex
from everwhen.index.vectors.vector_table import VectorIndex, VectorTable
from everwhen.knowledge.knowledge import Knowledge
from everwhen.knowledge.withheld import withholdings
from everwhen.log import derived
from everwhen.process.cached import cached_property
from everwhen.process.threads import aside
from everwhen.projections import Projections
from everwhen.reading.model.requests import Purpose, read_purpose
from everwhen.recall.query.anchors import Anchors, find_anchors
from everwhen.recall.query.hops import Reach, walk
from everwhen.recall.query.names import Entities, find_entities, find_speakers
from everwhen.recall.query.question import Question, read_question
from everwhen.recall.query.request import Request
from everwhen.recall.query.terms import TYPO_SHARE, Term, find_terms
from everwhen.recall.query.token_match import AskedTokens, asked_tokens
from everwhen.recall.query.view import View
from everwhen.text.english.questions import SMALL_TALK, SPEECH, VAGUE

_MAY_RECALL = 0.25


@dataclass(frozen=True)
class Meaning:
    """A question's encoding, and the scope's vectors to compare it with."""

    question: QuestionEncoding
    table: VectorTable
    zero: float  # The cosine that this embedder gives to unrelated texts.
    index: VectorIndex


@dataclass(frozen=True)
class Search:
    """`read_encodings` fetches stored token states by their ids."""

    question: Question
    view: View
    terms: list[Term]
    anchors: Anchors
    speakers: list[str]
    entities: Entities
    reached: dict[int, Reach]
    meaning: Meaning | None
    tokens: AskedTokens | None
    read_encodings: Callable[[list[int]], dict[int, bytes]]

    @cached_property
    def trusts(self) -> Floats:
        """What a match of each term is worth, as a share of the whole question."""
        total = sum(term.weight for term in self.terms) or 1
        trusts = [term.weight * (TYPO_SHARE if term.is_typo else 1) for term in self.terms]
        return np.array(trusts, np.float32) / total

    @cached_property
    def session_counts(self) -> Floats:
        """How often each term is in each thread."""
        index = self.view.index
        size = len(index.thread_length.values)
        counts = np.zeros((len(self.terms), size), np.float32)
        for line, term in zip(counts, self.terms, strict=True):
            line += np.bincount(index.thread.values[term.rows], term.counts, size)
        return counts

    @property
    def is_answered(self) -> bool:
        """Whether a fact holds all that is asked."""
        return any(reach.asked and reach.explains > 0.99 for reach in self.reached.values())

    @property
    def is_small_talk(self) -> bool:
        """Whether it has only the words of a greeting, a thank-you or the like."""
        return not self.question.is_inquiry and all(t.word in SMALL_TALK for t in self.terms)

    @property
    def is_recap(self) -> bool:
        """Whether it asks for whatever was said or done: "what did we discuss today?"."""
        words = {term.word for term in self.terms} - self.question.date_words
        is_open = bool(self.question.periods) or not words or not SPEECH.isdisjoint(words)
        return self.question.is_inquiry and is_open and not words - SMALL_TALK - SPEECH - VAGUE


class Searcher:
    """One request, which may be run against several scopes. Its question is encoded once."""

    def __init__(self, projections: Projections, request: Request) -> None:
        self._projections = projections
        self._request = request
        self.question = read_question(request)

    def search(self, known: Knowledge) -> Search:
        """What the request asks of a scope."""
        if any(one.unless_asked for one in withholdings(known)):
            self.read_purpose()
        question, index = self.question, known.index
        view = View(known, self._request, question)
        terms = find_terms(question, index)
        anchors = find_anchors(question, index)
        entities = find_entities(question, terms, anchors, view)
        meaning = self._meaning(index)
        return Search(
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

    def read_purpose(self) -> Purpose | None:
        """What the request is for, if the reader can tell."""
        if not self._is_read:
            return None
        if (purpose := self._purpose) is not None:
            self.question = replace(
                self.question, asks_to_recall=purpose.kinds["recall"] > _MAY_RECALL
            )
        if purpose and purpose.kind == "advice" and not self.question.past_tense:
            # "Plan a dinner for Friday" does not ask how things were on a Friday.
            self.question = replace(self.question, periods=[])
        return purpose

    @property
    def needs_past(self) -> bool:
        """Whether it may see earlier versions of documents."""
        return self._request.is_dated or bool(self.question.periods and self.question.past_tense)

    def encode(self, with_purpose: bool = False) -> None:
        """Do the slow part before a scope is locked, so that other threads can go on."""
        is_beside = with_purpose and self._is_read and self._uses_vectors
        reading = aside(lambda: self._purpose) if is_beside else None
        _ = self._encoded
        if reading:
            reading.result()

    @property
    def _is_read(self) -> bool:
        return self._projections.reading is not None and self.question.is_english

    @property
    def _as_asked(self) -> str:
        """The local model is given one ending, so that a missing question mark changes nothing."""
        return self.question.text.rstrip("?.! \n") + "?"

    @cached_property
    def _purpose(self) -> Purpose | None:
        return read_purpose(self._as_asked)

    @cached_property
    def _uses_vectors(self) -> bool:
        # The default model knows only English, and would drag other languages below their words.
        job = self._projections.encoding
        return job is not None and (self.question.is_english or not job.encoder.local)

    @cached_property
    def _encoded(self) -> QuestionEncoding | None:
        job = self._projections.encoding
        if job is None or not self._uses_vectors:
            return None
        return job.question(self._as_asked if job.encoder.local else self.question.text)

    def _meaning(self, index: ScopeIndex) -> Meaning | None:
        job, encoded = self._projections.encoding, self._encoded
        if job is None or encoded is None:
            return None
        table = load_vectors(self._projections.log, index, job.space)
        zero = min(max(float(encoded.vector @ job.space.unrelated), 0), 0.9)
        return Meaning(encoded, table, zero, self._projections.vectors) if len(table) else None

    def _encodings(self, ids: list[int]) -> dict[int, bytes]:
        with self._projections.log.database.read() as db:
            return derived.encoding_bodies(db, ids)
