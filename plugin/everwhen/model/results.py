"""What the memory answers with."""

from collections.abc import Iterable
from datetime import datetime
from operator import not_
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field

HitKind = Literal["message", "fact", "document", "observation", "item"]
Status = Literal["current", "doubted", "outdated"]
StatementKind = Literal["fact", "instruction", "plan", "quotation", "change", "request"]
Origin = Literal["application", "llm", "reader", "assistant"]


class _Result(BaseModel):
    model_config = ConfigDict(frozen=True)


class Hit(_Result):
    """A recalled message, fact, document chunk, distilled observation or item.

    `signals` maps each named signal to its share of `score`. Scores order one result only.
    A message has the `status` of the part that is shown, and is "current" if any of that is.
    `outdated` says that its status is "outdated".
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
    status: Status = "current"


class Context(_Result):
    """Text ready for a prompt, the hits in it, and its size. False when it is empty.

    `text` is `standing`, which does not depend on the request, today's date, and `recalled`. Its
    hits have the short citations that it shows. `partial` says that messages are still waiting to
    be read, so that what they may have changed is marked.

    With `explain=True`, `kind` is what the request was taken for, `signals` has the parts of the
    gate's decision, `reasons` says why each citation is shown, `left_out` why each other that was
    considered is not, and `needs` has the measures of each sentence that was weighed.
    """

    text: str = ""
    hits: list[Hit] = Field(default_factory=list)
    tokens: int = 0
    standing: str = Field(default="", exclude_if=not_)
    recalled: str = Field(default="", exclude_if=not_)
    signals: dict[str, float] = Field(default_factory=dict, exclude_if=not_)
    left_out: dict[str, str] = Field(default_factory=dict, exclude_if=not_)
    kind: str = Field(default="", exclude_if=not_)
    reasons: dict[str, str] = Field(default_factory=dict, exclude_if=not_)
    needs: dict[str, dict[str, float]] = Field(default_factory=dict, exclude_if=not_)
    partial: bool = Field(default=False, exclude_if=not_)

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
    status: Status = "current"


class Statement(_Result):
    """One lasting thing that was said or stated, however often. `retract` takes its `id`.

    A "quotation" is a sentence that gave no subject and value. A "change" ends or corrects
    something without giving a new value, and a "request" asks that something not be brought up.
    `origin` says who read it: the "application" stated it, an "llm" or the local "reader" found
    it in chat, or the "assistant" noted it. `at` is when it was first said, and `sources` cites
    every message or event that says it, oldest first. One that is `withheld` is in no context.
    """

    id: str
    kind: StatementKind
    text: str
    subject: str | None
    predicate: str | None
    value: str | None
    status: Status
    origin: Origin
    at: datetime
    sources: list[str]
    withheld: bool = False


class Withheld(_Result):
    """A request that something be forgotten or, with `unless_asked`, not be brought up.

    `sources` cites the events that it hides, oldest first, and `statements` has the ids of the
    statements. `release` and `forget_withheld` take its `id`.
    """

    id: str
    at: datetime
    origin: Origin
    unless_asked: bool
    sources: list[str]
    statements: list[str]


class Forgotten(int):
    """How many events were erased.

    `replies` cites those among them that went because they repeat the message, and `same` the
    person's other messages and the facts that still say what it did.
    """

    replies: list[str]
    same: list[str]

    def __new__(cls, count: int, replies: Iterable[str] = (), same: Iterable[str] = ()) -> Self:
        made = super().__new__(cls, count)
        made.replies, made.same = list(replies), list(same)
        return made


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
    """Counts for one scope. `pending` is the number of events that still wait for the encoder.

    With a distiller, `undistilled` counts the turns that wait for it or that it could not read,
    and `distiller_error` says why its last call failed, if it did.
    """

    scope: str
    events: int
    messages: int
    documents: int
    facts: int
    erased: int
    vectors: int
    pending: int
    embedder: str | None
    undistilled: int = Field(default=0, exclude_if=not_)
    distiller_error: str | None = Field(default=None, exclude_if=not_)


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
