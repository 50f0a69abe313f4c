"""Read users' own conversations and questions, in the format that docs/evals.md gives."""

from collections.abc import Mapping
from datetime import UTC, datetime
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
from everwhen_evals.data.files import question_text, text_field


def parse(record: Any) -> Case:
    """One history with its questions."""
    name = str(record["id"])
    ids: dict[str, str] = {}
    sessions = tuple(
        _session(given, session_id(position), ids)
        for position, given in enumerate(_objects(record, "sessions"))
    )
    if not sessions:
        raise ValueError("it has no session")
    end = max(session.at for session in sessions)
    questions = tuple(
        _question(given, f"{name}/{position}", end, ids)
        for position, given in enumerate(_objects(record, "questions"))
    )
    return Case(name, sessions, questions, {opaque: given for given, opaque in ids.items()})


def _session(given: Any, session: str, ids: dict[str, str]) -> Session:
    def name(source: object, opaque: str) -> None:
        if ids.setdefault(str(source), opaque) != opaque:
            raise ValueError(f"the id {source!r:.40} is used twice")

    name(given["id"], session)
    turns = []
    for index, message in enumerate(_objects(given, "messages")):
        if message.get("content", "") is None or not text_field(message, "content").strip():
            continue
        role = text_field(message, "role") if "role" in message else "user"
        speaker = text_field(message, "name") if message.get("name") else None
        turns.append(Turn(turn_id(session, index), message["content"], role, speaker))
        name(message.get("id", f"{given['id']}_{index + 1}"), turns[-1].id)
    return Session(session, _time(given), tuple(turns))


def _question(given: Any, default_id: str, end: datetime, ids: Mapping[str, str]) -> Question:
    name, cited = str(given.get("id", default_id)), given["evidence"]
    if not isinstance(cited, list):
        raise TypeError(f"the evidence of {name} must be a list of ids")
    if unknown := [source for source in cited if str(source) not in ids]:
        raise ValueError(f"{name} cites {unknown[0]!r:.40}, which is no session or message in it")
    if (split := given.get("split", split_by_hash(name))) not in ("dev", "test"):
        raise ValueError(f'the split of {name} must be "dev" or "test"')
    evidence = [ids[str(source)] for source in cited]
    answer = given.get("answer")
    return Question(
        id=name,
        text=question_text(given),
        type=str(given.get("type", "untyped")),
        split=split,
        now=_time(given) if "at" in given else end,
        evidence_sessions=frozenset(map(session_of, evidence)),
        evidence_turns=frozenset(item for item in evidence if item != session_of(item)),
        answer=None if answer is None else str(answer),
        abstain=not evidence and answer is None,
    )


def _objects(given: Any, key: str) -> list[Any]:
    items = given[key]
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise TypeError(f"{key!r} must be a list of objects")
    return items


def _time(given: Any) -> datetime:
    try:
        moment = datetime.fromisoformat(text_field(given, "at"))
    except ValueError:
        raise ValueError(f"{given['at']!r:.40} is not an ISO date such as 2025-03-01") from None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
