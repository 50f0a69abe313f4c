"""Get many texts through an embedder whose limits are unknown, and which sometimes fails.

No embedder says how much it takes, so that is found by trial. A batch that fails is halved, and a
text that fails alone is cut shorter. Before either, a harmless sentence shows whether the service
works at all: if not, the error is raised and nothing is concluded.
"""

import logging
import time
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TypeVar

from everwhen.index.embedding.embedders import Encoder, cut, shorter_cuts
from everwhen.model.errors import EmbedderError, StoreError
from everwhen.process import faults

_R = TypeVar("_R")

_MOST_TEXTS = 96
_MOST_BYTES = 300_000  # OpenAI takes as many tokens in a call, and no token is under a byte.
_SUCCESSES_BEFORE_GROWING = 16
_CUTS_BEFORE_ALL_ARE_CUT = 3
_PAUSES = (0.5, 1.0, 2.0, 4.0, 8.0, 16.0)
_LONGEST_PAUSE = 60.0
_TRIALS = 5
_HARMLESS = "Does the embedder work at all?"

_logger = logging.getLogger("everwhen")


class _Lengths:
    """How long the texts of one run may be. Another run may be in a script that packs better."""

    def __init__(self) -> None:
        self.failures = 0
        self._needed: Counter[int] = Counter()
        self._most: int | None = None

    def was_cut_to(self, most: int) -> None:
        """Once several texts have needed the same cut, the rest get it without a trial."""
        self._needed[most] += 1
        if self._needed[most] == _CUTS_BEFORE_ALL_ARE_CUT:
            self._most = most

    def fitted(self, text: str) -> str:
        """The part of a text that is sent first."""
        return cut(text) if self._most is None else cut(text, self._most)


class Batcher:
    """Calls one encoder, and remembers how many texts it takes at once."""

    def __init__(self, encoder: Encoder, is_stopped: Callable[[], bool]) -> None:
        self._encoder = encoder
        self._is_stopped = is_stopped
        self._size = _MOST_TEXTS
        self._successes = 0

    def encode(self, texts: Sequence[str]) -> Iterator[tuple[str, bytes]]:
        """Each text with its encoding, as they come. One that is always refused is left out."""
        if self._encoder.local:  # It takes anything, and fails only if its files can't be had.
            for start in range(0, len(texts), _MOST_TEXTS):
                self.check_open()
                batch = texts[start : start + _MOST_TEXTS]
                yield from zip(batch, self._encoder.encode(batch), strict=True)
            return
        yield from self._in_batches(deque(texts), _Lengths())

    def patiently(self, call: Callable[[], _R]) -> _R:
        """Make a call, and wait out a rate limit."""
        for pause in _PAUSES:
            self.check_open()
            try:
                return call()
            except EmbedderError as error:
                asked = faults.seconds_asked(error)
                if not faults.is_throttled(error) or asked > _LONGEST_PAUSE:
                    raise
            self._sleep(max(pause, asked))
        return call()

    def check_open(self) -> None:
        """Raise if the memory has been closed meanwhile."""
        if self._is_stopped():
            raise StoreError("The memory was closed while it was encoding.")

    def _in_batches(self, waiting: deque[str], lengths: _Lengths) -> Iterator[tuple[str, bytes]]:
        while waiting:
            yield from self._batch(self._take(waiting, lengths), lengths)

    def _take(self, waiting: deque[str], lengths: _Lengths) -> list[str]:
        batch: list[str] = []
        room = _MOST_BYTES
        while waiting and len(batch) < self._size:
            room -= _bytes(lengths.fitted(waiting[0]))
            if room < 0:
                break
            batch.append(waiting.popleft())
        return batch

    def _batch(self, batch: list[str], lengths: _Lengths) -> Iterator[tuple[str, bytes]]:
        """Encode a batch, in parts if need be."""
        if len(batch) == 1:
            yield from self._alone(batch[0], lengths)
            return
        bodies = self._unless_too_much([lengths.fitted(text) for text in batch])
        if bodies is not None:
            self._count_success(len(batch))
            yield from zip(batch, bodies, strict=True)
            return
        size, failures = self._size, lengths.failures
        self._size, self._successes = (len(batch) + 1) // 2, 0
        try:
            yield from self._in_batches(deque(batch), lengths)
        finally:
            if lengths.failures > failures:  # A text was at fault, not their number.
                self._size = size

    def _unless_too_much(self, texts: list[str]) -> list[bytes] | None:
        """The encodings, or None if the service works but does not take this batch."""
        for _ in range(2):
            try:
                return self._call(texts)
            except EmbedderError as error:
                failure = error
            if faults.is_throttled(failure):  # A batch can be over a whole minute's allowance.
                self._encoder.encode([_HARMLESS])
                break
            self._call([_HARMLESS])
            if faults.blames_the_input(failure):
                break
        return None

    def _alone(self, text: str, lengths: _Lengths) -> Iterator[tuple[str, bytes]]:
        """Encode as much of a text as the service takes."""
        whole = lengths.fitted(text)
        outcome = self._on_trial(whole)
        if isinstance(outcome, bytes):
            self._count_success(1)
            yield text, outcome
            return
        lengths.failures += 1
        for most, beginning in shorter_cuts(whole):
            if isinstance(shorter := self._on_trial(beginning), bytes):
                lengths.was_cut_to(most)
                yield text, shorter
                return
        _logger.warning("One text is left to the word index until rebuild(). %s", outcome)

    def _on_trial(self, text: str) -> bytes | EmbedderError:
        """A text's encoding, or the error that it causes every time while others get through."""
        trial = 0
        while True:
            trial += 1
            try:
                return self._call([text])[0]
            except EmbedderError as error:
                if faults.is_throttled(error):
                    raise
                refusal = error
            # One more each time, so that no fault that comes in a rhythm falls on the text alone.
            for _ in range(trial):
                self._call([_HARMLESS])
            if trial == _TRIALS or faults.blames_the_input(refusal):
                return refusal

    def _call(self, texts: list[str]) -> list[bytes]:
        return self.patiently(partial(self._encoder.encode, texts))

    def _count_success(self, count: int) -> None:
        """Try larger batches again in time, since what made them smaller may have passed."""
        if count >= self._size:
            self._successes += 1
        if self._successes >= _SUCCESSES_BEFORE_GROWING:
            self._size, self._successes = min(2 * self._size, _MOST_TEXTS), 0

    def _sleep(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            self.check_open()
            time.sleep(min(left, 0.1))


def _bytes(text: str) -> int:
    return len(text.encode(errors="replace"))
