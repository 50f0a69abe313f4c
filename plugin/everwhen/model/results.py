"""What the memory answers with."""

from datetime import datetime
from operator import not_
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

HitKind = Literal["message", "fact", "document", "observation", "item"]


class _Result(BaseModel):
    model_config = ConfigDict(frozen=True)


class Hit(_Result):
    """A recalled message, fact, document chunk, distilled observation or item.

    `signals` maps each named signal to its share of `score`. Scores order one result only.
    `outdated` says that something later has replaced it.
    """

    id: str
    event_id: str
    scope: str
    kind: HitKind
    text: str
    score: float
    at: datetime
    citation: str
    role: str | None = None
    speaker: str | None = None
    session: str | None = None
    source: str | None = None
    outdated: bool = False
    metadata: dict[str, Any] = Field(default_factory=dict)
    signals: dict[str, float] = Field(default_factory=dict)


class Context(_Result):
    """Text ready for a prompt, the hits in it, and its size. False when it is empty.

    `text` is `standing`, which does not depend on the request, and then `recalled`, which does.
    With `explain=True`, `signals` has the parts of the gate's decision, and `left_out` gives the
    reason for each citation that was considered and is not shown.
    """

    text: str = ""
    hits: list[Hit] = Field(default_factory=list)
    tokens: int = 0
    standing: str = Field(default="", exclude_if=not_)
    recalled: str = Field(default="", exclude_if=not_)
    signals: dict[str, float] = Field(default_factory=dict, exclude_if=not_)
    left_out: dict[str, str] = Field(default_factory=dict, exclude_if=not_)

    def __bool__(self) -> bool:
        return bool(self.text)

    def __str__(self) -> str:
        return self.text


class Fact(_Result):
    """A value and its window, which includes `valid_from` and excludes `valid_to`."""

    id: str
    event_id: str
    subject: str
    predicate: str
    value: str
    valid_from: datetime
    valid_to: datetime | None
    pinned: bool
    citation: str


class Session(_Result):
    """A conversation, in local time. It has no `name` if only a pause sets it apart."""

    name: str | None
    start: datetime
    end: datetime
    messages: int


class Plan(_Result):
    """Something that is to come, in the person's latest words about it.

    `when` is in local time, and is midnight if they named no time of day.
    """

    text: str
    when: datetime
    event_id: str
    citation: str


class Verification(_Result):
    """Whether the hash chains hold. If not, `problem` and `event_id` name the first fault.

    `heads` maps each scope to its newest hash: kept elsewhere, it shows a later rewrite.
    """

    ok: bool
    events: int
    problem: str | None = None
    event_id: str | None = None
    heads: dict[str, str] = Field(default_factory=dict)

    def __bool__(self) -> bool:
        return self.ok


class Stats(_Result):
    """Counts for one scope. `pending` is the number of events that still wait for the encoder."""

    scope: str
    events: int
    messages: int
    documents: int
    facts: int
    erased: int
    vectors: int
    pending: int
    embedder: str | None


class ImportReport(_Result):
    """What an import did.

    `skipped` maps each file that was passed over to the reason, and `encodings` each file that was
    not UTF-8 to the encoding in which it was read. `left_out` counts, by kind, what the files that
    were read held and the memory does not, such as reasoning or lines of an unknown type.
    """

    files: int
    written: int
    unchanged: int
    skipped: dict[str, str] = Field(default_factory=dict)
    encodings: dict[str, str] = Field(default_factory=dict)
    left_out: dict[str, int] = Field(default_factory=dict)
