"""Read one message's statements from the heads' tags, and pack them for the log's database."""

import json
import re
import zlib
from collections.abc import Iterator
from datetime import datetime

import numpy as np

from everwhen.index.analysis.passages import Claim
from everwhen.index.embedding.encoding import Floats, unit
from everwhen.index.heads.network import bars
from everwhen.index.heads.tagger import Tagged
from everwhen.index.heads.tagging import Sentence, Span, Value
from everwhen.index.scope.statement_table import Statement
from everwhen.model.events import Event
from everwhen.model.times import to_micros
from everwhen.text.english.dates.appointments import is_shift, lead_in
from everwhen.text.english.remarks import admits_error, contrast
from everwhen.text.english.statements import people
from everwhen.text.english.statements.borrowing import borrowed_spans
from everwhen.text.english.statements.finding import holds_since
from everwhen.text.english.statements.predicates import INSTRUCTION, ONE_VALUE
from everwhen.text.english.statements.sincerity import CLAUSE_BREAK
from everwhen.text.words import count_terms

WORTH_RECALLING = 0.15  # A sentence this likely to be lasting may be recalled, if not stated.

_A_HINT = 0.04  # That a plan is off. With a plan that it is clearly about, this is enough.
_A_SHIFT = 0.3  # What "a week later" says, at least.
_PLAIN, _MOST_DISTRUST = 100, 3  # Characters, and the highest power of a sureness beyond them.
_SHORT_SENTENCE, _LONGEST_CLAUSE = 60, 300
_REST = re.compile(r"(?:(?:(?<=[:./@-])|[:./@-])\w+|,\d{3}\b)*")
_ANOTHER = re.compile(r"\b(?:and|n|plus|then)(?: [\w']+){2}", re.I)
_CHANGES = ("lives_in", "works_at", "works_as")
_OPPOSITE = {"likes": "dislikes", "dislikes": "likes"}


def read_message(event: Event, text: str, tagged: Tagged) -> bytes | None:
    """The packed statements of a message, whose text is given as it was tagged."""
    message = _Message(event, text, [sentence for sentence, _ in tagged])
    found = ((message.statement(sentence), gist) for sentence, gist in tagged)
    return _pack([(statement, gist) for statement, gist in found if statement])


def read_instruction(event: Event, tagged: Tagged) -> bytes | None:
    """An instruction that was stated exactly needs only a gist, by which chat can withdraw it."""
    text = event.data["value"]
    return _pack(
        [(Statement(text, (0, 1), [INSTRUCTION], 1, text, []), gist) for _, gist in tagged[:1]]
    )


def _pack(read: list[tuple[Statement, bytes]]) -> bytes | None:
    written = json.dumps([statement for statement, _ in read]).encode()
    body = b"".join([written, b"\0", *(gist for _, gist in read)])
    return zlib.crc32(body).to_bytes(4) + body if read else None


def unpack(blob: bytes) -> list[tuple[Statement, Floats]]:
    """Each statement with its gist. Nothing, if the blob is damaged."""
    if not isinstance(blob, bytes) or zlib.crc32(blob[4:]).to_bytes(4) != blob[:4]:
        return []
    written, _, numbers = blob[4:].partition(b"\0")
    statements = [Statement(*fields) for fields in json.loads(written)]
    gists = unit(np.frombuffer(numbers, np.int8).reshape(len(statements), -1))
    return [
        (one._replace(claims=[Claim._make(claim) for claim in one.claims]), vector)
        for one, vector in zip(statements, gists, strict=True)
    ]


def _without_rivals(values: list[Value]) -> list[Value]:
    """Of two homes or jobs that one sentence gives a person, the surer: "bye Lagos, hi Calgary"."""
    single = (one for one in values if one.predicate in ONE_VALUE and not one.ends)
    best = {(one.predicate, one.subject): one for one in sorted(single, key=lambda v: v.sureness)}
    return [one for one in values if one.ends or best.get((one.predicate, one.subject), one) is one]


class _Message:
    """Who is who is settled for the whole message: "my wife Priya ... she ..."."""

    def __init__(self, event: Event, text: str, sentences: list[Sentence]) -> None:
        self._text = text
        self._at: datetime = event.at
        self._speaker = event.speaker or "user"
        self._borrowed = borrowed_spans(text)
        values = (value for sentence in sentences for value in sentence.values)
        self._named = [one for one in values if one.predicate == "relation" and one.subject]

    def statement(self, sentence: Sentence) -> Statement | None:
        span = self._own_part(sentence.span)
        values = [one for one in sentence.values if self._is_own(one.span)]
        clauses = {
            name: [one for one in spans if self._is_own(one)]
            for name, spans in sentence.clauses.items()
        }
        is_partly_borrowed = any(a < span[1] and b > span[0] for a, b in self._borrowed)
        if span[0] >= span[1] or (
            (span != sentence.span or is_partly_borrowed) and not (values or any(clauses.values()))
        ):
            return None
        kinds = [kind for kind, likely in sentence.kinds.items() if likely >= bars()[kind]]
        # A bare answer, such as "it's the 7530", looks just like a bare correction.
        if "correction" in kinds and not (clauses["!correction"] or admits_error(self._text)):
            kinds.remove("correction")
        values = [one._replace(sureness=self._trust(one, kinds)) for one in values]
        sure = _without_rivals([one for one in values if one.sureness >= bars()["value"]])
        claims = [claim for value in sure for claim in self._claims(value, span)]
        told = [one for one in values if one.predicate not in ("event", "when")]
        told = [one for one in told if one.sureness >= _A_HINT]
        marked = [*(one.span for one in told), *clauses["constraint"], *clauses["detail"]]
        marked += [one.subject for one in told if one.subject and one.subject[0] >= span[0]]
        if INSTRUCTION in kinds:
            claims += self._instructions(clauses[INSTRUCTION], span)
        settled = {one.predicate for one in claims if one.subject == self._speaker}
        for predicate in sorted(self._unsettled(sentence) - settled):
            claims.append(self._claim("doubt", self._speaker, predicate, self._words([span]), span))
        moves = sentence.kinds["!plan"]
        moves = max(moves, _A_SHIFT * is_shift(self._text[slice(*span)]))
        if not (
            kinds or claims or sentence.kinds["lasting"] >= WORTH_RECALLING or moves >= _A_HINT
        ):
            return None
        slips = clauses["!correction"]
        right, wrong = contrast(self._text[slice(*span)] if "correction" in kinds else "")
        return Statement(
            self._text[slice(*span)],
            span,
            kinds,
            round(sentence.kinds["lasting"], 2),
            self._clause([one for one in marked if one[1] <= span[1]], span),
            sorted(claims, key=lambda claim: (claim.states, claim.span, claim.predicate)),
            self._words(clauses["!instruction"]),
            right or self._words([one for one in clauses["correction"] if one not in slips][:1]),
            wrong or self._words(slips[:1]),
            self._plans(values, span),
            round(moves, 2),
            round(max(sentence.kinds["ends"], sentence.kinds["!instruction"]), 2),
            sorted(
                {
                    "relation" if one.subject and one.predicate in ONE_VALUE else one.predicate
                    for one in told
                    if one.begins and one.sureness < bars()["value"]
                }
            ),
            round(sentence.kinds[INSTRUCTION], 2),
        )

    def _unsettled(self, sentence: Sentence) -> set[str]:
        """The speaker's home or work, if it tells of one. Less will do if it is short and news."""
        signs = (len(self._text) < _PLAIN) + (sentence.kinds["ends"] > 0.5)
        return {one for one in _CHANGES if sentence.kinds[one] * signs >= bars()[one]}

    def _trust(self, value: Value, kinds: list[str]) -> float:
        """The heads err more in a long message. In a short one, the sentence's kind can agree."""
        length = len(self._text) / _PLAIN
        if length < 1 and value.predicate in _CHANGES and value.predicate in kinds:
            return float(value.sureness**0.5)
        return float(value.sureness ** min(max(length, 1), _MOST_DISTRUST))

    def _plans(self, values: list[Value], sentence: Span) -> list[tuple[str, str]]:
        """Each thing to come with its time. The words of one time are never far apart."""
        things, spans = (
            [v.span for v in values if v.predicate == name] for name in ("event", "when")
        )
        times: list[list[Span]] = []
        for span in spans:
            if not times or _ANOTHER.search(self._text, times[-1][-1][1], span[0]):
                times.append([])
            times[-1].append((lead_in(self._text, span[0]), span[1]))
        if len(times) < 2:
            return [(self._words(things[:1]), self._words(times[0] if times else []))]
        starts = [sentence[0], *(time[-1][1] for time in times)]
        named = (
            [one for one in things if start <= one[0] < time[0][0]][:1] or [(start, time[0][0])]
            for start, time in zip(starts, times, strict=False)
        )
        names = things if len(things) == len(times) else [one[0] for one in named]
        return [(self._words([a]), self._words(b)) for a, b in zip(names, times, strict=True)]

    def _claims(self, value: Value, sentence: Span) -> Iterator[Claim]:
        words, predicate = self._words([value.span]), value.predicate
        op = "set" if predicate in ONE_VALUE else "add"
        if predicate == "relation":
            if value.subject is None or value.subject[0] in range(*value.span):
                return
            start, relation = people.relation_ending_at(self._text, value.subject[1])
            # Among several people, the word just before a name says who it is.
            nearest = people.relation_ending_at(self._text, value.span[0] - 1)
            if people.is_relation(nearest[1]) or nearest[1].startswith("grand"):
                start, relation = nearest
            if people.owner_before(self._text, start) is False or not count_terms(relation)[0]:
                return
            subject: str | None = self._speaker
            op, predicate = people.relation_predicate(relation)
        else:
            subject = self._subject(value)
        if subject is None or predicate in ("event", "when") or not count_terms(words)[0]:
            return
        claim = self._claim("end" if value.ends else op, subject, predicate, words, value.span)
        if claim.op == "set" and predicate in _CHANGES:
            within = (value.span[0] - sentence[0], value.span[1] - sentence[0])
            if since := holds_since(self._text[slice(*sentence)], within, self._at):
                claim = claim._replace(start=to_micros(since))
        yield claim
        if claim.states and predicate in _OPPOSITE:
            yield claim._replace(op="end", predicate=_OPPOSITE[predicate])

    def _subject(self, value: Value) -> str | None:
        """A name, or a relation after an apostrophe. None if the message doesn't say who."""
        if value.subject is None:
            return self._speaker
        start, end = value.subject
        for one in self._named:
            if one.subject == value.subject or start in range(*one.span):
                return self._text[slice(*one.span)]
        word = self._text[start:end]
        if word.lower() in people.PRONOUNS or not count_terms(word)[0]:
            before = [one for one in self._named if one.span[0] < start]
            return self._text[slice(*before[0].span)] if len(before) == 1 else None
        start, relation = people.relation_ending_at(self._text, end)
        owner = people.owner_before(self._text, start)
        if owner is False or people.names_nobody(relation):
            return None
        is_relation = people.is_relation(relation) or (owner and not word[0].isupper())
        return f"'{relation}" if is_relation else word

    def _instructions(self, clauses: list[Span], sentence: Span) -> Iterator[Claim]:
        # Half an instruction can say the opposite, so a short sentence is kept whole.
        words = self._clause(clauses, sentence)
        if len(words) <= _LONGEST_CLAUSE:
            start = self._text.find(words, sentence[0])
            yield self._claim("add", self._speaker, INSTRUCTION, words, (start, start + len(words)))

    def _clause(self, clauses: list[Span], sentence: Span) -> str:
        """The marked words, widened to whole clauses."""
        start, end = sentence
        if clauses and end - start > _SHORT_SENTENCE:
            first, last = min(clauses)[0], max(clauses)[1]
            before = [m.end() for m in CLAUSE_BREAK.finditer(self._text, start, first)]
            after = CLAUSE_BREAK.search(self._text, last, end)
            start, end = before[-1] if before else start, after.start() if after else end
        return self._text[start:end].rstrip(" .")

    def _claim(self, op: str, subject: str, predicate: str, value: str, span: Span) -> Claim:
        at = to_micros(self._at)
        return Claim(op, subject, predicate, value, at, said=at, span=span)

    def _words(self, spans: list[Span]) -> str:
        """From the first to the last, and on through a mark within a word, as in 3:20."""
        return (
            self._text[spans[0][0] : spans[-1][1]]
            + _REST.findall(self._text, spans[-1][1], spans[-1][1] + 40)[0]
            if spans
            else ""
        )

    def _is_own(self, span: Span) -> bool:
        return not any(start <= span[0] < end for start, end in self._borrowed)

    def _own_part(self, sentence: Span) -> Span:
        start, end = sentence
        for first, last in self._borrowed:
            start = last if first <= start < last else start
            end = first if first < end <= last and last == len(self._text) else end
        return start, end
