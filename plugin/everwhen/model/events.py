"""An entry of the log, as callers see it."""

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

EventKind = Literal[
    "message",
    "document",
    "fact",
    "item",
    "distilled",
    "retraction",
    "ending",
    "withholding",
    "tombstone",
]

REDACTED = "[redacted]"  # What stands in a text in the place of a secret.
NOTE = "everwhen_note"  # The key in a message's metadata that marks what a model saved on purpose.


class Event(BaseModel):
    """One thing that the memory was told.

    `at` is when it happened and `recorded_at` when the log took it, both in UTC. `seq` counts
    from one within the scope. `data` holds what only its kind has:

    - message: `content`, `tool_calls` and `tool_call_id`, when it has tool calls or answers one
    - fact: `op` (set, add or end), `subject`, `predicate`, `value`, `valid_to`, `pinned`
    - item: `value`
    - distilled: `turns`, `statements`, `observations`, and `rests_on`, the earlier messages that
      the model used; in formats 1 and 2, `facts`
    - retraction: `of`, the id of each event that made the statement, with the place where it did
    - ending: `of`, as for a retraction. The statement is over from its `at` on
    - withholding: `of`, as for a retraction, and `unless_asked`
    - tombstone: `erased`, the `seq` of each event that it erased. One that a merge left has none
    """

    model_config = ConfigDict(frozen=True)

    id: str
    seq: int
    kind: EventKind
    at: datetime
    recorded_at: datetime
    text: str = ""
    role: str | None = None
    speaker: str | None = None
    session: str | None = None
    key: str | None = None
    source: str | None = None
    metadata: dict[str, Any] = Field(default_factory=dict)
    data: dict[str, Any] = Field(default_factory=dict)
    expires: datetime | None = Field(default=None, exclude_if=lambda value: value is None)

    @property
    def citation(self) -> str:
        """What `Memory.get` resolves to this event. A context prints only the start of it."""
        return cite(self.id)


def cite(event_id: str) -> str:
    """The citation of a whole event."""
    return f"#{event_id}"
