"""Read LoCoMo (Maharana et al., ACL 2024): one case for each conversation."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from everwhen_evals.data.cases import (
    Case,
    Observation,
    Question,
    Session,
    Turn,
    session_id,
    session_of,
    turn_id,
)
from everwhen_evals.data.download import Published
from everwhen_evals.data.files import question_text, read_records, text_field

PUBLISHED = Published(
    "https://raw.githubusercontent.com/snap-research/locomo/"
    "3eb6f2c585f5e1699204e3c3bdf7adc5c28cb376/data/locomo10.json",
    "79fa87e90f04081343b8c8debecb80a9a6842b76a7aa537dc9fdf651ea698ff4",
    "CC BY-NC 4.0: not for commercial use",
)

_DEV = {"conv-26", "conv-30", "conv-41", "conv-42", "conv-43"}
_TYPES = {1: "multi-hop", 2: "temporal", 3: "open-domain", 4: "single-hop", 5: "adversarial"}
# Loose, because the file has "D8:6; D9:17", "D30:05" and "D:11:26".
_CITATION = re.compile(r"D:?(\d+):(\d+)")


def read(path: Path) -> Iterator[Case]:
    """Stream the cases of a file."""
    return read_records(path, "a LoCoMo file", parse)


def parse(record: Any) -> Case:
    """One conversation as a case. Its questions are asked at the time of its last session."""
    name, conversation = text_field(record, "sample_id"), record["conversation"]
    numbers = sorted(int(m[1]) for key in conversation if (m := re.match(r"session_(\d+)$", key)))
    if not numbers:
        raise ValueError("its conversation has no session")
    sessions, names = [], {}
    for number in numbers:
        session = session_id(number)
        names[session] = f"D{number}"
        turns = []
        for index, message in enumerate(conversation[f"session_{number}"], 1):
            text = f"{text_field(message, 'text')} {message.get('blip_caption') or ''}".strip()
            if text:
                turns.append(Turn(turn_id(session, index), text, "user", message["speaker"]))
                names[turns[-1].id] = message["dia_id"]
        at = _date(conversation[f"session_{number}_date_time"])
        sessions.append(Session(session, at, tuple(turns)))
    ids = {source: opaque for opaque, source in names.items()}
    now = max(session.at for session in sessions)
    questions = tuple(
        _question(qa, f"{name}/{index}", "dev" if name in _DEV else "test", now, ids)
        for index, qa in enumerate(record["qa"])
    )
    observations = tuple(
        Observation(text, speaker, session_id(number), _cited(cites, ids))
        for number in numbers
        for speaker, made in record.get("observation", {})
        .get(f"session_{number}_observation", {})
        .items()
        for text, cites in made
    )
    return Case(name, tuple(sessions), questions, names, observations)


def observed(case: Case, *, keep_turns: bool) -> Case:
    """The case with its observations as turns: after each session's own, or in their place."""
    added: dict[str, list[Turn]] = {session.id: [] for session in case.sessions}
    credits = {}
    for number, made in enumerate(case.observations):
        turn = Turn(f"{made.session}.o{number}", made.text, "user", made.speaker)
        added[made.session].append(turn)
        credits[turn.id] = made.cites
    sessions = tuple(
        replace(session, turns=(*(session.turns if keep_turns else ()), *added[session.id]))
        for session in case.sessions
    )
    return replace(case, sessions=sessions, credits=credits)


def observations_as_evidence(case: Case) -> Case:
    """Observations alone, where those that cite a question's evidence are the items to find.

    A question that no observation bears on is left out.
    """
    case = observed(case, keep_turns=False)
    questions = []
    for one in case.questions:
        citing = frozenset(
            made for made, cites in case.credits.items() if one.evidence_turns.intersection(cites)
        )
        sessions = frozenset(map(session_of, citing))
        questions.append(replace(one, evidence_turns=citing, evidence_sessions=sessions))
    return replace(
        case, questions=tuple(one for one in questions if one.evidence_turns), credits={}
    )


def _question(qa: Any, name: str, split: str, now: datetime, ids: Mapping[str, str]) -> Question:
    if qa["category"] not in _TYPES:
        raise ValueError(f"{qa['category']!r:.40} is not a category from 1 to 5")
    kind, turns = _TYPES[qa["category"]], _cited(qa["evidence"], ids)
    return Question(
        id=name,
        text=question_text(qa),
        type=kind,
        split=split,
        now=now,
        evidence_sessions=frozenset(map(session_of, turns)),
        evidence_turns=frozenset(turns),
        answer=str(qa["answer"]) if "answer" in qa else None,
        abstain=kind == "adversarial" and "answer" not in qa,
    )


def _cited(citations: object, ids: Mapping[str, str]) -> tuple[str, ...]:
    """The turns that a string or a list cites. Some cite a turn that doesn't exist."""
    sources = (f"D{int(s)}:{int(t)}" for s, t in _CITATION.findall(str(citations)))
    return tuple(dict.fromkeys(ids[source] for source in sources if source in ids))


def _date(text: str) -> datetime:
    return datetime.strptime(text, "%I:%M %p on %d %B, %Y").replace(tzinfo=UTC)
