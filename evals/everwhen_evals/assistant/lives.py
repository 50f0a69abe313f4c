"""The bundled lives, and how one is told to a memory."""

import json
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import groupby
from pathlib import Path

from everwhen import Memory
from everwhen_evals.assistant.life import Life, Said, read_life
from everwhen_evals.data.cases import Session, Turn

_FOLDER = Path(__file__).with_name("lives")


def read_lives(split: str) -> list[Life]:
    """Each begins with the impersonal conversations that any real store also has."""
    paths = sorted(_FOLDER.glob(f"{split}_*.txt"), key=lambda path: (len(path.name), path))
    return [_after_small_talk(read_life(path)) for path in paths]


def tell(memory: Memory, life: Life, one_by_one: bool = False) -> dict[str, int]:
    """Add every turn at its own time, and wait until all are read. Return each event's turn.

    `one_by_one` waits after each conversation, as the time between them would.
    """
    turns: dict[str, int] = {}
    said = (pair for pair in enumerate(life.turns) if pair[1].text.strip())
    for session, numbered in groupby(said, key=lambda pair: pair[1].session):
        numbers, own = zip(*numbered, strict=True)
        # In one call, so that a distiller's batches never depend on timing.
        messages = [{"role": one.role, "content": one.text, "at": one.at} for one in own]
        added = memory.add_messages(messages, session=session)
        turns |= {event.id: number for event, number in zip(added, numbers, strict=True)}
        if one_by_one:
            memory.flush()
    memory.flush()
    return turns


def end_of(life: Life) -> datetime:
    """When it is asked about."""
    return max([life.turns[-1].at, *(prompt.now for prompt in life.prompts)])


def sessions(life: Life) -> list[Session]:
    """For the baselines: each turn as a session of its own, so that it keeps its time."""
    return [
        Session(f"s{n}", turn.at, (Turn(f"s{n}.0", turn.text, turn.role),))
        for n, turn in enumerate(life.turns)
    ]


def _after_small_talk(life: Life) -> Life:
    chats = json.loads((_FOLDER / "impersonal.json").read_text("utf-8"))
    start = life.turns[0].at - timedelta(2 * len(chats) + 1)
    before = [
        Said(
            f"earlier {day}",
            start + timedelta(2 * day, minutes=n),
            ("user", "assistant")[n % 2],
            text,
        )
        for day, chat in enumerate(chats)
        for n, text in enumerate(chat)
    ]
    labels = {n: replace(one, turn=one.turn + len(before)) for n, one in life.labels.items()}
    return replace(life, turns=before + life.turns, labels=labels)
