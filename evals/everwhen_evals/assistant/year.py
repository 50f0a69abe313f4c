"""Read the bundled years of chat, whose form years/FORMAT.md gives."""

import json
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import groupby
from pathlib import Path
from typing import Any

from everwhen import Memory
from everwhen_evals.data.cases import Session, Turn

_FOLDER = Path(__file__).with_name("years")


@dataclass(frozen=True)
class Prompt:
    """A system sees only `text` and `now`."""

    text: str
    now: datetime
    kind: str
    must: list[list[str]]
    stale: list[str]


@dataclass(frozen=True)
class Year:
    """A person's turns, after the impersonal conversations that any real store also has."""

    name: str
    turns: list[dict[str, Any]]
    prompts: list[Prompt]

    def remember(self, memory: Memory) -> None:
        """Add every turn at its own time, and wait until all are read."""
        for session, turns in groupby(self.turns, key=lambda turn: turn["session"]):
            messages = [{"role": t["role"], "content": t["text"], "at": t["at"]} for t in turns]
            memory.add_messages(messages, session=session)
        memory.flush()

    def sessions(self) -> list[Session]:
        """Each turn as a session of its own, so that it keeps its time."""
        return [
            Session(
                f"s{n}", datetime.fromisoformat(t["at"]), (Turn(f"s{n}.0", t["text"], t["role"]),)
            )
            for n, t in enumerate(self.turns)
        ]


def years(split: str) -> list[Year]:
    """The years of one split."""
    return [_year(path) for path in sorted(_FOLDER.glob(f"{split}_*.json"))]


def _year(path: Path) -> Year:
    written = json.loads(path.read_text("utf-8"))
    chats = json.loads((_FOLDER / "impersonal.json").read_text("utf-8"))
    start = datetime.fromisoformat(written["turns"][0]["at"]) - timedelta(2 * len(chats) + 1)
    before = [
        {
            "session": f"earlier {day}",
            "at": (start + timedelta(2 * day, minutes=number)).isoformat(),
            "role": ("user", "assistant")[number % 2],
            "text": text,
        }
        for day, chat in enumerate(chats)
        for number, text in enumerate(chat)
    ]
    prompts = [
        Prompt(**one | {"now": datetime.fromisoformat(one["now"])}) for one in written["prompts"]
    ]
    return Year(path.stem, before + written["turns"], prompts)
