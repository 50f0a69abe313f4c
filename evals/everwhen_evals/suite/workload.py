"""What a workload is made of: things to tell a memory, and queries with their right answers."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime

LANES = ("current", "historical", "traversal", "document", "transcript", "mixed")
NOW = datetime(2025, 3, 15, 12, tzinfo=UTC)


@dataclass(frozen=True)
class Statement:
    """A fact. `single` says that it replaces the value before it."""

    subject: str
    predicate: str
    value: str
    at: datetime
    single: bool = True


@dataclass(frozen=True)
class Document:
    """One version of a document."""

    source: str
    text: str
    at: datetime


@dataclass(frozen=True)
class Message:
    """One turn of a conversation."""

    session: str
    role: str
    text: str
    at: datetime
    speaker: str | None = None


Record = Statement | Document | Message


@dataclass(frozen=True)
class Need:
    """Something to ask about, before it is put into words. `topic` names its phrasings."""

    lane: str
    topic: str
    name: str
    expected: tuple[str, ...]
    forbidden: tuple[str, ...]
    when: datetime | None = None


@dataclass(frozen=True)
class Query:
    """A question, the terms that its context must hold, and those that it must not."""

    id: str
    lane: str
    text: str
    expected: tuple[str, ...]
    forbidden: tuple[str, ...]
    as_of: datetime | None = None

    def missing(self, context: str) -> list[str]:
        """The expected terms that `context` lacks."""
        return [term for term in self.expected if not holds(context, term)]

    def leaked(self, context: str) -> list[str]:
        """The forbidden terms that `context` holds."""
        return [term for term in self.forbidden if holds(context, term)]


@dataclass(frozen=True)
class Workload:
    """Records in the order of their arrival, and the queries to ask afterwards."""

    records: list[Record]
    queries: list[Query]


def holds(text: str, term: str) -> bool:
    """Whether `term` is in `text` as whole words, whatever the case and spacing."""
    text, term = " ".join(text.casefold().split()), term.casefold()
    return term in text and re.search(rf"(?<!\w){re.escape(term)}(?!\w)", text) is not None


def as_text(record: Record) -> str:
    """A record as a plain store would keep it."""
    match record:
        case Statement():
            return f"{record.subject} {record.predicate.replace('_', ' ')} {record.value}"
        case Document():
            return f"{record.source}\n{record.text}"
        case Message():
            return f"{record.speaker or record.role}: {record.text}"
