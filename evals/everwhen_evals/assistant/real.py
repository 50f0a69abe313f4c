"""Real people's conversations with a chatbot: our labels, joined to their text in LongMemEval."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from everwhen_evals.assistant.life import Label, Life, Said
from everwhen_evals.data.files import read_records

_FOLDER = Path(__file__).with_name("real")
_START = datetime(2025, 3, 3, 10, tzinfo=UTC)
_HELD_OUT = 5  # One dev conversation in so many is kept from training.


@dataclass(frozen=True)
class Conversation:
    """A life of one conversation. `is_trained_on` is false for all of test, and some of dev."""

    life: Life
    is_trained_on: bool


def conversations(longmemeval: Path, split: str) -> list[Conversation]:
    """Those of a split that the file has."""
    labelled: dict[str, list[dict[str, Any]]] = {}
    for line in (_FOLDER / f"{split}.txt").read_text("utf-8").splitlines():
        name, _, written = line.partition(" ")
        labelled[name] = json.loads(written) if written else []
    found: dict[str, Conversation] = {}
    for sessions in read_records(longmemeval, "a LongMemEval file", _sessions):
        for name in sessions.keys() & labelled.keys() - found.keys():
            is_held = int(hashlib.sha256(name.encode()).hexdigest(), 16) % _HELD_OUT == 0
            life = _life(name, sessions[name], labelled[name])
            found[name] = Conversation(life, split == "dev" and not is_held)
    return [found[name] for name in sorted(found)]


def _sessions(record: Any) -> dict[str, Any]:
    return dict(zip(record["haystack_session_ids"], record["haystack_sessions"], strict=True))


def _life(name: str, messages: list[dict[str, str]], labels: list[dict[str, Any]]) -> Life:
    turns = [
        Said(name, _START + timedelta(minutes=number), one["role"], one["content"])
        for number, one in enumerate(messages)
    ]
    return Life(name, turns, {one.number: one for one in _labels(turns, labels)})


def _labels(turns: list[Said], labels: list[dict[str, Any]]) -> Iterator[Label]:
    for number, one in enumerate(labels):
        text = turns[one["turn"]].text
        days = [int(flag[7:]) for flag in one["flags"] if flag.startswith("passes=")]
        yield Label(
            number=number,
            turn=one["turn"],
            kind=one["kind"],
            topic=one["topic"],
            subject=text[slice(*one["subject"])] if one["subject"] else "user",
            predicate=one["predicate"],
            value=text[slice(*one["value"])] if one["value"] else "-",
            quote=text[slice(*one["quote"])],
            essential="essential" in one["flags"],
            unclear="unclear" in one["flags"],
            passes=timedelta(days[0]) if days else None,
            when=None,
            links={},
        )
