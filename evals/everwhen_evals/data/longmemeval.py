"""Read LongMemEval (Wu et al., ICLR 2025): one case for each question."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from everwhen_evals.data.cases import (
    Case,
    Question,
    Session,
    Turn,
    session_id,
    session_of,
    split_by_hash,
    turn_id,
)
from everwhen_evals.data.download import Published
from everwhen_evals.data.files import question_text, read_records, text_field

PUBLISHED = Published(
    "https://huggingface.co/datasets/xiaowu0162/longmemeval-cleaned/resolve/"
    "98d7416c24c778c2fee6e6f3006e7a073259d48f/longmemeval_s_cleaned.json",
    "d6f21ea9d60a0d56f34a05b609c79c88a451d2ae03597821ea3d5a9678c3a442",
    "MIT licence",
)
SAMPLE = Path(__file__).with_name("sample.json")

_DATE = re.compile(r"(\d{4})/(\d\d)/(\d\d) \(\w+\) (\d\d):(\d\d)")


def read(path: Path) -> Iterator[Case]:
    """Stream the cases of a file."""
    return read_records(path, "a LongMemEval file", parse)


def parse(record: Any) -> Case:
    """One record as a case. Blank turns are dropped; a repeated session is kept twice."""
    name = text_field(record, "question_id")
    columns = [record[f"haystack_{key}"] for key in ("session_ids", "dates", "sessions")]
    if len({len(column) for column in columns}) > 1:
        raise ValueError("its haystack's ids, dates and sessions differ in number")
    sessions: list[Session] = []
    names: dict[str, str] = {}
    first_copy: dict[str, str] = {}
    marked = set()
    for position, (source, date, messages) in enumerate(zip(*columns, strict=True)):
        session = session_id(position)
        names[session] = source
        is_first = first_copy.setdefault(source, session) == session
        turns = []
        for index, message in enumerate(messages):
            turn = Turn(turn_id(session, index), text_field(message, "content"), message["role"])
            names[turn.id] = f"{source}_{index + 1}"
            if turn.text.strip():
                turns.append(turn)
                if is_first and message.get("has_answer"):
                    marked.add(turn.id)
        sessions.append(Session(session, _date(date), tuple(turns)))
    abstain = name.endswith("_abs")
    answers = [] if abstain else record["answer_session_ids"]
    evidence = frozenset(first_copy[source] for source in answers if source in first_copy)
    question = Question(
        id=name,
        text=question_text(record),
        type=text_field(record, "question_type"),
        split=split_by_hash(name.removesuffix("_abs")),
        now=_date(record["question_date"]),
        evidence_sessions=evidence,
        evidence_turns=frozenset(turn for turn in marked if session_of(turn) in evidence),
        answer=str(record["answer"]) if "answer" in record else None,
        abstain=abstain,
    )
    return Case(name, tuple(sessions), (question,), names)


def pooled(cases: Iterable[Case]) -> Case:
    """Every distinct session in one history, each under the date where it first appears."""
    sessions: dict[str, Session] = {}
    questions = []
    for case in cases:
        renamed = {}
        for session in case.sessions:
            source = case.names[session.id]
            new = sessions[source].id if source in sessions else session_id(len(sessions))
            turns = tuple(
                replace(turn, id=new + turn.id.removeprefix(session.id)) for turn in session.turns
            )
            sessions.setdefault(source, Session(new, session.at, turns))
            renamed[session.id] = new
            renamed |= {old.id: turn.id for old, turn in zip(session.turns, turns, strict=True)}
        questions += [
            replace(
                question,
                evidence_sessions=frozenset(renamed[old] for old in question.evidence_sessions),
                evidence_turns=frozenset(renamed[old] for old in question.evidence_turns),
            )
            for question in case.questions
        ]
    return Case("pooled", tuple(sessions.values()), tuple(questions))


def _date(text: object) -> datetime:
    if not (match := _DATE.fullmatch(str(text))):
        raise ValueError(f"{text!r:.40} is not a date like '2023/05/20 (Sat) 02:21'")
    year, month, day, hour, minute = map(int, match.groups())
    return datetime(year, month, day, hour, minute, tzinfo=UTC)
