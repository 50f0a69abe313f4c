"""What may differ from one run to the next: the present, its zone, and further scopes."""

from collections.abc import Callable, Collection
from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

from everwhen import Memory
from everwhen_llamaindex import checks

When = date | str
Now = When | Callable[[], When | None] | None
AlsoRead = Collection[str] | Callable[[], Collection[str]]


class Run:
    """A memory with a run's settings. One that is a function is called each time it is needed."""

    def __init__(self, memory: Memory, also_read: AlsoRead, now: Now, timezone: str | None) -> None:
        memory = checks.memory(memory)
        self.memory = memory if timezone is None else memory.scoped(memory.scope, timezone=timezone)
        self._also_read = also_read if callable(also_read) else checks.scopes(memory, also_read)
        self._now = now if callable(now) else checks.moment(now)
        self._zone = ZoneInfo(name) if (name := self.memory.timezone) else None

    def also_read(self) -> list[str]:
        """The further scopes."""
        given = self._also_read
        return checks.scopes(self.memory, given()) if callable(given) else given

    def now(self) -> datetime | None:
        """What stands in for the present, if anything does."""
        return checks.moment(self._now()) if callable(self._now) else self._now

    def present(self) -> datetime:
        """The present, as a moment."""
        now = self.now() or datetime.now(UTC)
        return now if now.tzinfo else now.replace(tzinfo=self._zone or UTC)

    def day_of(self, moment: datetime) -> date:
        """A moment's local day."""
        return moment.astimezone(self._zone or moment.tzinfo).date()
