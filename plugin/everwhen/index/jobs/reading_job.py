"""The projection that has the heads read what people said."""

import logging
import time
from collections.abc import Callable

from everwhen.index.analysis.passages import as_spoken
from everwhen.index.analysis.records import ANALYSIS_VERSION
from everwhen.index.embedding.encoding import QuestionEncoding
from everwhen.index.embedding.local_embedder import LocalEmbedder
from everwhen.index.embedding.minilm import WINDOW
from everwhen.index.heads.network import weights_version
from everwhen.index.heads.requests import Purpose, read_purpose
from everwhen.index.heads.tagger import Tagger
from everwhen.index.jobs.encoding_job import (
    EVENTS_A_STEP,
    SECONDS_BETWEEN_FETCHES,
    EncodingJob,
    Passenger,
)
from everwhen.index.jobs.runner import Job, Step
from everwhen.index.scope.scope_index import NO_ROW, ScopeIndex
from everwhen.index.statements import reading
from everwhen.index.statements.linking import link
from everwhen.log import derived
from everwhen.log.chain import Row, Scope
from everwhen.log.event_log import EventLog, ScopeRows
from everwhen.log.payloads import decode
from everwhen.model.errors import EmbedderError
from everwhen.model.events import Event
from everwhen.text.echoes import without_echoes
from everwhen.text.english.statements.predicates import INSTRUCTION
from everwhen.text.english.statements.sincerity import LONGEST_TYPED
from everwhen.text.languages import is_english
from everwhen.text.words import split_words

_logger = logging.getLogger("everwhen")


class ReadingJob(Job):
    """Rides along with `encoding` if that runs the same model, and reads what that missed."""

    lease = "read"

    def __init__(self, log: EventLog, model: LocalEmbedder, encoding: EncodingJob | None) -> None:
        super().__init__(log)
        self._model = model
        self._encoding, self.rides_along = encoding, encoding is not None
        self._unavailable_until = 0.0
        if encoding is not None:
            encoding.passenger = self.ride_along

    @property
    def projection(self) -> str:
        return f"statements {ANALYSIS_VERSION} {weights_version()} {weights_version('bars.json')}"

    @property
    def leader(self) -> str | None:
        return self._encoding.projection if self._encoding else None

    @property
    def is_ready(self) -> bool:
        """Whether a caller can use the model without waiting for a download."""
        return not (self._resting or self._model._needs_download())

    def step(self, scope_id: int, head: int, hurried: bool = False) -> bool | None:
        try:
            return self._resting or super().step(scope_id, head, hurried)
        except EmbedderError as error:
            self._carry_on_without(error)
            return True

    def work(self, scope: Scope, after: int, head: int) -> Step:
        through = min(head, after + EVENTS_A_STEP)
        with self._log.rows_of(scope) as rows:
            found = (row for row in rows.between(after, through) if row.kind in ("message", "fact"))
            batch = _Batch(self._model, decode(rows, found, local=True))
        packed = batch.read()
        return Step(through, lambda rows: batch.save(rows, after, through, packed))

    def ride_along(self, events: list[Event], after: int, through: int) -> Passenger:
        """Read a run of events as the encoder does, and save that in the encoder's transaction."""
        batch = _Batch(self._model, events)

        def finish() -> Callable[[ScopeRows], None]:
            packed = batch.read()

            def save(rows: ScopeRows) -> None:
                if derived.position(rows, self.projection) == after:
                    batch.save(rows, after, through, packed)
                    derived.set_position(rows, self.projection, through)

            return save

        return Passenger(batch.tagger.see, finish)

    def evict(self, rows: ScopeRows, doomed: list[Row]) -> None:
        """Destroy what the model's cache holds of these events."""
        if self._model._cache is not None:
            _Batch(self._model, decode(rows, doomed)).tagger.evict()

    def load(self, index: ScopeIndex) -> None:
        """Give an index the statements that have been read since it last had any."""
        table = index.statements
        if table.position >= index.position:
            return
        with self._log.rows_of(index.scope) as rows:
            done = min(derived.position(rows, self.projection), index.position)
            found = derived.statements(rows, table.position, done) if done > table.position else []
        places = index.rows_at([seq for seq, _ in found]).tolist()
        for row, (_, blob) in zip(places, found, strict=True):
            for statement, gist in reading.unpack(blob) if row != NO_ROW else ():
                link(index, row, statement, gist)
        index.index_claims()
        table.position = max(done, table.position)

    def purpose(self, text: str, encoded: QuestionEncoding | None) -> Purpose | None:
        """What a request is for, unless the model can't be had just now."""
        if not self.is_ready:
            return None
        try:
            if encoded is None or encoded.middle is None:
                encoded = self._model._encode_question(text)
            return read_purpose(text, self._model._tokens(text, WINDOW), encoded)
        except EmbedderError as error:
            self._carry_on_without(error)
            return None

    @property
    def _resting(self) -> bool:
        is_led_nowhere = self._encoding is not None and self._encoding.resting
        return is_led_nowhere or time.monotonic() < self._unavailable_until

    def _carry_on_without(self, error: EmbedderError) -> None:
        if not self._unavailable_until:
            _logger.warning("everwhen is reading statements by its rules alone. %s", error)
        self._unavailable_until = time.monotonic() + SECONDS_BETWEEN_FETCHES


class _Batch:
    """The events of a run that are worth reading: people's own words, and stated instructions."""

    def __init__(self, model: LocalEmbedder, events: list[Event]) -> None:
        self._model = model
        self._texts: list[tuple[Event, str, int]] = []
        for event in events:
            if event.kind == "fact" and event.data["predicate"] == INSTRUCTION:
                self._texts += (
                    [(event, event.data["value"], 0)] if event.data["op"] != "end" else []
                )
            elif (
                event.role == "user"
                and 0 < len(words := without_echoes(event.text)) <= LONGEST_TYPED
            ):
                text = as_spoken(event.speaker, words)
                self._texts += [(event, text, len(text) - len(words))] * is_english(
                    split_words(words)
                )
        self.tagger = Tagger(model, {text: lead for _, text, lead in self._texts})

    def read(self) -> dict[int, bytes]:
        tags, packed = self.tagger.tags(), {}
        for event, text, lead in self._texts:
            if tags[text] and (
                blob := reading.read_instruction(event, tags[text])
                if event.kind == "fact"
                else reading.read_message(event, text[lead:], tags[text])
            ):
                packed[event.seq] = blob
        return packed

    def save(self, rows: ScopeRows, after: int, through: int, packed: dict[int, bytes]) -> None:
        erased = derived.save_statements(rows, after, through, packed)
        Tagger(
            self._model, {text: lead for e, text, lead in self._texts if e.seq in erased}
        ).evict()
