"""LangGraph's time to live, on the log's `expires`."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from langgraph.store.base import TTLConfig

from everwhen import Event, InvalidArgumentError, Memory

# A renewal is a write, so a read makes one only when this share of the time to live has passed.
_RENEW_AFTER = 0.1


def checked_ttl_config(config: TTLConfig | None) -> TTLConfig | None:
    """The store's `ttl` argument, if it can be used."""
    if config is None:
        return None
    if not isinstance(config, Mapping) or config.keys() - TTLConfig.__annotations__.keys():
        raise InvalidArgumentError(
            'ttl must be a dict such as {"default_ttl": 60, "refresh_on_read": False}, '
            f"not {config!r:.80}."
        )
    expiry(config.get("default_ttl"))
    return config


def expiry(minutes: object) -> datetime | None:
    """When an item that is put now with this time to live expires."""
    if minutes is None:
        return None
    if isinstance(minutes, int | float) and not isinstance(minutes, bool) and minutes > 0:
        with suppress(OverflowError):
            return datetime.now(UTC) + timedelta(minutes=minutes)
    raise InvalidArgumentError(
        f"A ttl must be a positive number of minutes, or None, not {minutes!r:.80}."
    )


def is_due(item: Event) -> bool:
    """Whether a read should start an item's time to live again."""
    if item.expires is None:
        return False
    return datetime.now(UTC) - item.at >= (item.expires - item.at) * _RENEW_AFTER


def renew(memory: Memory, item: Event) -> None:
    """Put an item again with its whole time to live, without undoing another's put or delete."""
    if item.expires is None or [one.id for one in _newest(memory, item, 1)] != [item.id]:
        return
    ours = _put_again(memory, item, datetime.now(UTC) + (item.expires - item.at))
    # The log has no conditional write, so look at what this one landed on.
    *before, newest = _newest(memory, item, 2) or [item]
    if newest.id != ours.id:
        return
    if not before:
        memory.forget(ours.id)
    elif before[0].id != item.id:
        _put_again(memory, before[0], before[0].expires)


def _newest(memory: Memory, item: Event, count: int) -> list[Event]:
    return memory.events(kind="item", session=item.session, key=item.key, last=count)


def _put_again(memory: Memory, item: Event, expires: datetime | None) -> Event:
    value = item.data["value"]
    return memory.add_item(
        item.key or "", value, session=item.session, text=item.text, expires=expires
    )
