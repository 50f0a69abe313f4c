"""Show each moment on the clock of the person who spoke."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, time, tzinfo

from everwhen import Event, Fact, Session


class LocalTime:
    """Uses one zone if that is given, and else the offsets in which the conversations were held."""

    def __init__(
        self,
        zone: tzinfo | None,
        sessions: Iterable[Session],
        messages: Iterable[Event],
        facts: Iterable[Fact],
    ) -> None:
        self._zone = zone
        # Events are in UTC. Only a conversation's first and last moment come with their offset.
        by_session: defaultdict[str | None, list[datetime]] = defaultdict(list)
        for session in sessions:
            by_session[session.name] += (session.start, session.end)
        self._known = sorted(at for moments in by_session.values() for at in moments)
        self._offsets: dict[datetime, tzinfo] = {}
        by_message = {}
        for message in messages:
            offset = _nearest_offset(by_session.get(message.session, self._known), message.at)
            by_message[message.id] = self._offsets[message.at] = offset
        for fact in facts:
            if fact.event_id in by_message:
                self._offsets.setdefault(fact.valid_from, by_message[fact.event_id])

    def of(self, at: datetime) -> datetime:
        """A stored moment in local time."""
        with suppress(OverflowError):  # Within a day of the year 1 or 9999.
            return at.astimezone(self._zone or self._offset_at(at))
        return at

    def day(self, at: datetime) -> str:
        """Such as "2025-03-01"."""
        return self.of(at).date().isoformat()

    def on_axis(self, at: datetime) -> int:
        """A stored moment's place on the page's axis."""
        return wall_clock(self.of(at))

    def _offset_at(self, at: datetime) -> tzinfo:
        if at in self._offsets:
            return self._offsets[at]
        is_a_bare_date = at.astimezone(UTC).time() == time()
        return UTC if is_a_bare_date else _nearest_offset(self._known, at)


def wall_clock(at: datetime) -> int:
    """Milliseconds, moved so that the script's UTC calendar gives the local day."""
    return int(at.replace(tzinfo=UTC).timestamp() * 1000)


def _nearest_offset(moments: list[datetime], at: datetime) -> tzinfo:
    place = bisect_left(moments, at)
    around = moments[max(place - 1, 0) : place + 1]
    return min(around, key=lambda one: abs(one - at), default=at).tzinfo or UTC
