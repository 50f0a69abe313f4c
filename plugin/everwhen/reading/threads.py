"""Find the turns that came just before each message, by their own times."""

from collections.abc import Iterator, Sequence
from datetime import timedelta

from everwhen.log.chain import Row
from everwhen.log.event_log import ScopeRows
from everwhen.log.journal import latest_revisions
from everwhen.log.payloads import decode
from everwhen.model.events import Event
from everwhen.model.times import PAUSE
from everwhen.reading.earlier_turns import has_a_pronoun, lead_in, may_lean
from everwhen.reading.message import Message
from everwhen.reading.notes import in_first_person, is_note
from everwhen.reading.rules import is_spoken
from everwhen.text.echoes import without_echoes

_NEAR = 24  # How far back in its conversation's log a turn's neighbours are looked for.


def in_threads(rows: ScopeRows, found: Sequence[Row]) -> Iterator[Message]:
    """People's messages and notes among some rows, and any earlier one that these now precede."""
    by_tag: dict[bytes | None, list[Row]] = {}
    for row in found:
        by_tag.setdefault(row.session_tag, []).append(row)
    for tag, own in by_tag.items():
        pool = [row for row in (*_before(rows, tag, own[0].seq), *own) if row.kind == "message"]
        standing, new = {row.seq for row in latest_revisions(pool)}, {row.seq for row in own}
        turns = [one for one in decode(rows, pool, local=True) if one.role in ("user", "assistant")]
        thread: list[Event] = []
        for turn in sorted(turns, key=lambda one: (one.at, one.seq)):
            if is_spoken(turn):
                before = (one.seq for one in thread[-2:])
                if turn.seq in new or (
                    new.intersection(before) and may_lean(without_echoes(turn.text))
                ):
                    yield _after(turn, thread)
            elif is_note(turn) and turn.seq in new:
                yield in_first_person(turn)
            thread += [turn] if turn.seq in standing else []


def _before(rows: ScopeRows, tag: bytes | None, seq: int) -> list[Row]:
    if tag is not None:
        return rows.where(session_tag=tag, before=seq, last=_NEAR)
    return [row for row in rows.between(seq - _NEAR - 1, seq - 1) if row.session_tag is None]


def _after(turn: Event, thread: list[Event]) -> Message:
    """Only a reply, and the person's own turn before that, can be leant on."""
    text = without_echoes(turn.text)
    if not may_lean(text):
        return Message(turn)
    if turn.session is None:
        thread = [one for one in thread if turn.at - one.at < timedelta(microseconds=PAUSE)]
    before = thread[-2:]
    reply = before[-1] if before and before[-1].role == "assistant" else None
    own = [one for one in before if one.role == "user" and one.speaker == turn.speaker][-1:]
    texts = (without_echoes(one.text) if one else "" for one in (own[0] if own else None, reply))
    # Without the turn before it, a short message may come to follow an earlier question.
    may_answer = any(one.role == "assistant" and "?" in one.text for one in thread)
    leans_on = before if has_a_pronoun(text) else before[-1:] if may_answer else []
    return Message(turn, lead_in(text, *texts), [one.seq for one in leans_on])
