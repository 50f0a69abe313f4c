"""The projection that encodes events, in log order, and keeps the output beside the log."""

import logging
import threading
import time
import zlib
from collections.abc import Iterator
from concurrent.futures import wait
from functools import partial

from everwhen.index.analysis.passages import is_encoded, passages
from everwhen.index.embedding.batching import Batcher
from everwhen.index.embedding.deadline import Deadline
from everwhen.index.embedding.embedders import Encoder
from everwhen.index.embedding.encoding import QuestionEncoding, is_sound
from everwhen.index.embedding.output_cache import text_digest
from everwhen.index.embedding.spaces import Space, find_space
from everwhen.index.jobs.runner import Job, Step
from everwhen.log import derived
from everwhen.log.chain import Row, Scope
from everwhen.log.derived import StoredEncoding
from everwhen.log.event_log import EventLog, ScopeRows, expiry_of
from everwhen.log.payloads import decode
from everwhen.model.errors import EmbedderError, StoreError
from everwhen.model.events import Event
from everwhen.process.threads import aside

EVENTS_A_STEP = 128
SECONDS_BETWEEN_FETCHES = 600
_SECONDS_FOR_A_TURN = 0.25

_logger = logging.getLogger("everwhen")


class EncodingJob(Job):
    """Encodes each scope's backlog."""

    lease = "encode"

    def __init__(self, log: EventLog, encoder: Encoder, everything: bool) -> None:
        super().__init__(log)
        self.encoder = encoder
        self._everything = everything
        self._space: Space | None = None
        self._unavailable_until = 0.0
        self._warned = False
        self._wants_model = False
        self._batcher = Batcher(encoder, lambda: self.stopped)
        self._deadline = Deadline(encoder.name)
        # By scope, what a failed step had been given, so that it is not paid for twice.
        self._unsaved: dict[int, dict[bytes, bytes]] = {}
        self._turn = threading.Lock()

    @property
    def space(self) -> Space:
        """Where this embedder's vectors are kept."""
        if self._space is None:
            self._space = self._find_space()
        return self._space

    def space_in_time(self) -> Space:
        """As `space`, for a caller who would rather have an error than wait for the embedder."""
        if self._space is None and not self.encoder.local:
            return self._deadline.call(lambda: self.space)
        return self.space

    @property
    def projection(self) -> str:
        return self.space.job

    @property
    def resting(self) -> bool:
        """Whether the default model could not be had just now."""
        return time.monotonic() < self._unavailable_until

    def behind(self) -> dict[int, int]:
        # A process that only recalls has nothing to encode, yet needs the model.
        if self._wants_model and not self.resting:
            self._wants_model = False
            try:
                self.encoder.question("Is the model here?")
            except EmbedderError as error:
                self._carry_on_without(error)
        return {} if self.resting else super().behind()

    def question(self, text: str) -> QuestionEncoding | None:
        """A question's encoding, or None if that would fail or keep the caller waiting."""
        if self.resting:
            return None
        if self.encoder.needs_download():
            self._wants_model = True
            return None
        try:
            ask = partial(self._question, text)
            return ask() if self.encoder.local else self._deadline.call(ask)
        except EmbedderError as error:
            self._carry_on_without(error)
            return None
        except StoreError:  # A new space can't be saved on a full disk. Words still can be read.
            return None

    def step(self, scope_id: int, head: int, hurried: bool = False) -> bool | None:
        # The lease alone would do, but polling for it takes a core away from the encoder.
        is_first = not hurried and self._turn.acquire(timeout=_SECONDS_FOR_A_TURN)
        try:
            return self.resting or super().step(scope_id, head, hurried)
        except EmbedderError as error:
            if not self.encoder.local:
                raise
            self._carry_on_without(error)
            return True
        finally:
            if is_first:
                self._turn.release()

    def evict(self, rows: ScopeRows, doomed: list[Row]) -> None:
        """Destroy what the embedder has cached of these events."""
        self.encoder.evict(
            lambda: [one.text for e in decode(rows, doomed, local=True) for one in passages(e)]
        )

    def work(self, scope: Scope, after: int, head: int) -> Step:
        with self._log.rows_of(scope) as rows:
            found = _one_version_each(rows.between(after, min(scope.seq, after + EVENTS_A_STEP)))
            events, through = decode(rows, found, local=True), found[-1].seq
            known, shared = self._earlier(rows, found)
        wanted = self._texts(events)
        known |= self._unsaved.pop(scope.id, {})
        try:
            made = self._encode(wanted, known)
        except EmbedderError:
            if known:
                self._unsaved[scope.id] = known
            raise

        def save(rows: ScopeRows) -> None:
            linked = [(one, shared.get((one.seq, one.digest))) for one in made]
            erased = derived.save_encodings(rows, self.space.id, after, through, linked)
            derived.rewind_followers(rows, self.projection, after)  # They may have damaged ones.
            if late := [text for (seq, _), text in wanted.items() if seq in erased]:
                self.encoder.evict(lambda: late)

        return Step(through, save)

    def _texts(self, events: list[Event]) -> dict[tuple[int, int], str]:
        return {
            (event.seq, part): passage.text
            for event in events
            for part, passage in enumerate(passages(event))
            if is_encoded(event, passage, self._everything)
        }

    def _earlier(
        self, rows: ScopeRows, found: list[Row]
    ) -> tuple[dict[bytes, bytes], dict[tuple[int, bytes], int]]:
        """The output that these events had before a rebuild, or in their previous version.

        The second has, for a document and a digest, the row that it can share with that version.
        """
        known = {
            one.digest[:-4]: one.body
            for _, one in self._sound(rows, found[0].seq - 1, found[-1].seq)
        }
        shared: dict[tuple[int, bytes], int] = {}
        for row in (one for one in found if one.kind == "document" and one.key_tag):
            for before in rows.where(key_tag=row.key_tag, before=row.seq, last=1):
                lasts = expiry_of(before) is None
                for row_id, one in self._sound(rows, before.seq - 1, before.seq):
                    known[one.digest[:-4]] = one.body
                    shared |= {(row.seq, one.digest): row_id} if lasts else {}
        return known, shared

    def _sound(
        self, rows: ScopeRows, after: int, through: int
    ) -> Iterator[tuple[int, StoredEncoding]]:
        for row_id, one in derived.encodings(rows, self.space.id, after, through):
            is_whole = is_sound(one.body, self.space.dimensions) and isinstance(one.digest, bytes)
            if is_whole and one.digest[-4:] == _checksum(one.body):
                yield row_id, one

    def _encode(
        self, wanted: dict[tuple[int, int], str], known: dict[bytes, bytes]
    ) -> list[StoredEncoding]:
        digests = {text: text_digest(self.encoder.name, text) for text in wanted.values()}
        missing = [text for text, digest in digests.items() if digest not in known]
        for text, body in self._batcher.encode(missing):
            if not is_sound(body, self.space.dimensions):
                raise self._changed_length()
            known[digests[text]] = body
        return [
            StoredEncoding(*place, digests[text] + _checksum(made), made)
            for place, text in wanted.items()
            if (made := known.get(digests[text]))
        ]

    def _question(self, text: str) -> QuestionEncoding:
        encoded = self.encoder.question(text)
        if len(encoded.vector) != self.space.dimensions:
            raise self._changed_length()
        return encoded

    def _find_space(self) -> Space:
        find = partial(find_space, self._log.database, self.encoder, self._everything)
        if self.encoder.local:
            return find()
        # The caller may hold a lock that close() needs, so it must be able to leave.
        found = aside(partial(self._batcher.patiently, find))
        while not wait([found], _SECONDS_FOR_A_TURN).done:
            self._batcher.check_open()
        return found.result()

    def _carry_on_without(self, error: EmbedderError) -> None:
        if self.encoder.local:
            self._unavailable_until = time.monotonic() + SECONDS_BETWEEN_FETCHES
        if not self._warned:
            self._warned = True
            _logger.warning("everwhen is recalling by words alone. %s", error)

    def _changed_length(self) -> EmbedderError:
        return EmbedderError(
            f"The embedder {self.encoder.name} gave vectors of {self.space.dimensions} numbers at "
            "first, and now gives another length. All its vectors must have one length."
        )


def _one_version_each(found: list[Row]) -> list[Row]:
    """A step ends before a document's next version, which shares the rows that this step saves."""
    seen = set()
    for place, row in enumerate(found):
        if row.kind == "document" and row.key_tag:
            if row.key_tag in seen:
                return found[:place]
            seen.add(row.key_tag)
    return found


def _checksum(body: bytes) -> bytes:
    """Keeps a rebuild from reusing an encoding that has rotted."""
    return zlib.crc32(body).to_bytes(4)
