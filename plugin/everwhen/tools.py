"""The memory operations that a model may call, the same in every framework."""

from collections.abc import Collection
from datetime import datetime

from everwhen.memory import Memory
from everwhen.model import checks
from everwhen.model.results import Fact
from everwhen.recall.context.rendering import as_data, render_hits
from everwhen.text.words import name_key, predicate_key


class MemoryTools:
    """Tools for a model, bound to one memory so that the model never chooses a scope.

    Each takes and returns plain text, and its docstring is written for the model. A bad argument
    raises `InvalidArgumentError`, whose message is fit to hand back to the model.
    """

    def __init__(self, memory: Memory, *, also_read: Collection[str] = ()) -> None:
        self._memory = memory
        self._also_read = checks.names(also_read, "also_read")

    def recall(self, query: str, as_of: str | None = None) -> str:
        """Search long-term memory for earlier conversations, facts and documents.

        Give `as_of`, an ISO date such as 2025-03-01, to ask what was true at that time.
        """
        when, shared = as_of or None, self._also_read
        context = self._memory.context(query, as_of=when, also_read=shared)
        if any(hit.signals for hit in context.hits):
            return context.text
        # The model asked, so near misses help it more than silence would.
        hits = self._memory.recall(query, k=5, as_of=when, also_read=shared)
        return render_hits([*context.hits, *hits], query) or "Nothing is remembered about that."

    def remember(self, text: str) -> str:
        """Save something worth knowing in later conversations, as one self-contained statement."""
        return f"Remembered as {self._memory.add(text, role='assistant').citation}."

    def set_fact(
        self, subject: str, predicate: str, value: str, valid_from: str | None = None
    ) -> str:
        """Set the current value of a fact, replacing the value before it.

        For example subject "user", predicate "lives_in", value "Lisbon". Give `valid_from`, an
        ISO date, if it became true before today.
        """
        pinned = any(fact.pinned for fact in self._memory.facts(subject, predicate))
        event = self._memory.set_fact(
            subject, predicate, value, valid_from=valid_from or None, pinned=pinned
        )
        return f"Set, as {event.citation}."

    def history(self, subject: str, predicate: str | None = None) -> str:
        """List how the facts about a subject, such as "user", have changed, oldest first."""
        facts = self._memory.history(subject, predicate or None)
        return "\n".join(map(_line, facts)) or "No facts are known about that."

    def forget(self, citation: str) -> str:
        """Erase one memory for good, by the citation that recall showed. Only if the user asks."""
        before = self._memory.history()
        if not self._memory.forget(citation):
            return "There is no memory with that citation."
        after = {fact.id: fact for fact in self._memory.history()}
        erased = {_claim(fact) for fact in before if fact.id not in after}
        standing = "\n".join(_line(fact) for fact in after.values() if _claim(fact) in erased)
        return f"Forgotten. Other memories say the same:\n{standing}" if standing else "Forgotten."


def _claim(fact: Fact) -> tuple[str, str, str]:
    return name_key(fact.subject), predicate_key(fact.predicate), name_key(fact.value)


def _line(fact: Fact) -> str:
    window = f"{_day(fact.valid_from)} to {_day(fact.valid_to)}"
    return as_data(f"[{fact.citation}] {window}: {fact.subject} {fact.predicate} {fact.value}")


def _day(moment: datetime | None) -> str:
    return moment.date().isoformat() if moment else "now"
