"""A person's message, as the readers of chat are given it."""

import re
from collections.abc import Sequence

from everwhen.model.events import Event
from everwhen.model.times import offset_of, to_micros
from everwhen.process.cached import cached_property
from everwhen.reading.statement import Span, Statement, overlap
from everwhen.text.echoes import without_echoes
from everwhen.text.english.calendar import SHORT_WEEKDAYS
from everwhen.text.english.scanning import either
from everwhen.text.english.statements.sincerity import CLAUSE_BREAK
from everwhen.text.identifiers import find_identifiers
from everwhen.text.sentences import split_sentences

_SHORT_SENTENCE = 60  # Characters. Part of a sentence can say the opposite, so one is kept whole.
_DAY = re.compile(rf"(?:{either(SHORT_WEEKDAYS)}) \d", re.I)  # "fri 19" names no thing.
_REST = re.compile(r"(?:(?:(?<=[:./@-])|[:./@-])\w+|,\d{3}\b)*")


class Message:
    """`text` has what the person typed from the offset `own` on, after any turns that it needs.

    `leans_on` are the turns without which it might read otherwise.
    """

    def __init__(self, event: Event, lead_in: str = "", leans_on: Sequence[int] = ()) -> None:
        self.event, self.leans_on = event, leans_on
        self.text, self.own = lead_in + without_echoes(event.text), len(lead_in)
        self.speaker = event.speaker or "user"
        self.is_note = event.role == "assistant"

    def as_typed(self, statements: Sequence[Statement]) -> list[Statement]:
        """With places in the message alone. A value from an earlier turn has its sentence's."""
        moved = []
        for one in statements:
            start = one.text_start - self.own
            span = (one.span[0] - self.own, one.span[1] - self.own)
            span = span if span[0] >= 0 else (start, start + len(one.text))
            moved.append(one._replace(text_start=start, span=span))
        return moved

    def words(self, spans: Sequence[Span]) -> str:
        """From the first to the last, and on through a mark within a word, as in 3:20."""
        if not spans:
            return ""
        start, end = spans[0][0], spans[-1][1]
        return self.text[start:end] + str(_REST.findall(self.text, end, end + 40)[0])

    def sentence_around(self, place: Span) -> Span:
        """The sentence in which a place begins."""
        holding = (one for one in self._sentences if one[0] <= place[0] < one[1])
        start, end = next(holding, place)
        return start, max(end, place[1])

    def clause_around(self, place: Span, sentence: Span) -> Span:
        """A place, widened to whole clauses of its sentence."""
        start, end = sentence
        if end - start > _SHORT_SENTENCE and overlap(place, sentence):
            before = [found.end() for found in CLAUSE_BREAK.finditer(self.text, start, place[0])]
            after = CLAUSE_BREAK.search(self.text, place[1], end)
            start, end = before[-1] if before else start, after.start() if after else end
        return start, start + len(self.text[start:end].rstrip(" ."))

    def quotation(self, place: Span, sentence: Span) -> Statement:
        """The statement at a place, before more is known of it."""
        at, text = to_micros(self.event.at), self.text[slice(*sentence)]
        identifiers = (
            one.key
            for one in find_identifiers(text)
            if any(map(str.isdigit, text[one.start : one.end])) and not _DAY.match(text, one.start)
        )
        return Statement(
            event=self.event.id,
            seq=self.event.seq,
            part=0,
            origin="reader",
            said=at,
            offset=offset_of(self.event.at),
            speaker=self.speaker,
            session=self.event.session,
            text=text,
            text_start=sentence[0],
            clause=self.text[slice(*self.clause_around(place, sentence))],
            span=place,
            identifiers=tuple(identifiers),
            start=at,
        )

    @cached_property
    def _sentences(self) -> list[Span]:
        return split_sentences(self.text)
