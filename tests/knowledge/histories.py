"""Generate histories of chat and stated facts, and say all that a memory makes of one."""

from datetime import timedelta
from typing import NamedTuple

from hypothesis import strategies as st

from tests.citations import anonymous
from tests.recall.chats import day

NOW = day(12)

SAYINGS = [
    *(f"I live in {town}" for town in ("Oslo", "Leeds")),
    "I moved to Lisbon last week",
    "I no longer live in Oslo",
    "Sorry, I meant Bergen, not Oslo",
    *(f"I work at {firm}" for firm in ("Norvik", "Kestrel")),
    "I quit my job",
    *(f"I'm allergic to {food}" for food in ("peanuts", "kiwi")),
    "I'm no longer allergic to kiwi",
    "I love olives",
    "I can't stand olives",
    "My wife is coeliac",
    *(f"My wife is called {name}" for name in ("Priya", "Maya")),
    "My sister's called Ana",
    "sorry, typo, she's Anya not Ana",
    "Always answer in metric",
    "Never use emojis",
    "You can use emojis again",
    "I have a dentist appointment on 16 March",
    "The dentist has been moved to 26 March",
    "I cancelled the dentist appointment",
    "My flight to Rome is on 17 March",
    "I get up at five every day for the early shift",
    "Sorry, I meant Tuesday",
    "What does a VLOOKUP do?",
]
STATED = [("lives_in", "Oslo"), ("lives_in", "Porto"), ("works_at", "Talos")]


class Step(NamedTuple):
    """A message, or a predicate and a value that the application states."""

    what: object
    day: int
    minute: int

    @property
    def at(self):
        return day(self.day) + timedelta(minutes=self.minute)

    def tell(self, memory, pinned=False):
        if isinstance(self.what, str):
            return memory.add(self.what, session=f"day {self.day}", at=self.at)
        return memory.set_fact("user", *self.what, valid_from=self.at, pinned=pinned)


def histories(whats=(*SAYINGS, *STATED)):
    """In time order, over a few conversations. No two steps share a moment."""
    drawn = st.lists(st.tuples(st.integers(0, 3), st.sampled_from(whats)), min_size=3, max_size=14)
    return drawn.map(
        lambda steps: [
            Step(what, 3 * day, minute)
            for minute, (day, what) in enumerate(sorted(steps, key=lambda step: step[0]))
        ]
    )


def told(memory, steps):
    for step in steps:
        step.tell(memory)
    return memory


def statements(memory):
    """Without their ids, and with the times of their sources."""
    return [
        {**one.model_dump(exclude={"id"}), "sources": [memory.get(s).at for s in one.sources]}
        for one in memory.statements()
    ]


def account(memory):
    """All that is known, without the ids that differ from store to store."""
    unnamed = {"id", "event_id", "citation"}
    return {
        "statements": statements(memory),
        "history": [one.model_dump(exclude=unnamed) for one in memory.history()],
        "plans": [(one.text, one.when) for one in memory.upcoming(now=NOW)],
        "profile": anonymous(memory.context(now=NOW).text),
    }
