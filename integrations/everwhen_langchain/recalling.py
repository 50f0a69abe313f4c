"""Recall for a turn, and tell when what was recalled may no longer be shown."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from langchain_core.messages import BaseMessage

from everwhen import Context, Memory
from everwhen_langchain.messages import from_user, text_of, turn_start
from everwhen_langchain.runs import Run
from everwhen_langchain.transcript import Transcript

# Another host stamps its erasures by its own clock.
_CLOCK_SKEW = timedelta(minutes=5)


@dataclass(frozen=True)
class Recollection:
    """What a turn has recalled, and the user's date at the time."""

    context: Context = field(default_factory=Context)
    today: date | None = None
    made_at: datetime = field(default_factory=lambda: datetime.now(UTC))

    @property
    def citations(self) -> list[str]:
        """Each citation in the prompt, once."""
        return list(dict.fromkeys(hit.citation for hit in self.context.hits))

    def report(self) -> dict[str, Any]:
        """What callbacks are told."""
        hits = [hit.model_dump(mode="json") for hit in self.context.hits]
        return {"citations": self.citations, "hits": hits, "tokens": self.context.tokens}

    def cites_forgotten(self, memory: Memory) -> bool:
        """Whether any of it has been erased since."""
        cited: dict[str, set[str]] = {}
        for hit in self.context.hits:
            cited.setdefault(hit.scope, set()).add(hit.event_id)
        for name, ids in cited.items():
            scope = memory.scoped(name)
            erasures = scope.events(kind="tombstone", last=1) if len(ids) > 1 else []
            is_recent = any(one.recorded_at > self.made_at - _CLOCK_SKEW for one in erasures)
            # A forgotten scope shows no tombstone, so one event is looked up in any case.
            if not all(map(scope.get, ids if is_recent else [min(ids)])):
                return True
        return False


def request_of(
    window: Sequence[BaseMessage], transcript: Transcript, run: Run
) -> tuple[str | None, str | None]:
    """What the newest turn asks, and what the user said before it."""
    turn = window[turn_start(window) :]
    asked = len(from_user(turn)) or 1
    spoken = (message for message in reversed(window) if from_user([message]))
    said = [text_of(message) for message, _ in zip(spoken, range(asked + 1), strict=False)][::-1]
    if not said:
        said = [text_of(message) for message in turn if _is_task(message)][-1:]
        if said:
            return said[0] or None, None
    if run.session is not None and len(said) < 2 and not run.is_delegated:
        # A summary, or a caller that sends no history, has left these to the log alone.
        logged = [one.text for one in transcript.questions()[-2:]]
        said = [*logged[:-1], *said] if said else logged
    previous = said[-asked - 1] if len(said) > asked else None
    return "\n".join(said[-asked:]).strip() or None, previous or None


class Calendar:
    """Tells the user's date: in the run's zone, else in the memory's, else in `now`'s offset."""

    def __init__(self, memory: Memory) -> None:
        self._zone = ZoneInfo(memory.timezone) if memory.timezone else None

    def today(self, run: Run) -> date:
        """The date of the run's `now`, or of the present."""
        now = run.now or datetime.now(UTC)
        if not isinstance(now, datetime):
            return now
        if now.tzinfo is None:
            return now.date()
        if name := run.get("timezone"):
            with suppress(KeyError, ValueError, OSError):
                return now.astimezone(ZoneInfo(str(name))).date()
        return now.astimezone(self._zone or now.tzinfo).date()


def _is_task(message: BaseMessage) -> bool:
    source = message.additional_kwargs.get("lc_source")
    return message.type == "human" and source not in (None, "summarization")
