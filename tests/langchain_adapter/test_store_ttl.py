"""The store's items expire, and a read renews them."""

import time
from datetime import datetime, timedelta

import pytest

from everwhen import InvalidArgumentError, Memory
from everwhen_langchain import EverwhenStore, expiry

NOTES = ("users", "ana")


@pytest.fixture
def wait(monkeypatch):
    """Moves the clock on by so many minutes."""
    passed, time_ns = [timedelta()], time.time_ns

    class Later(datetime):
        @classmethod
        def now(cls, zone=None):
            return datetime.now(zone) + passed[0]

    def move(minutes):
        passed[0] += timedelta(minutes=minutes)

    monkeypatch.setattr(time, "time_ns", lambda: time_ns() + int(passed[0].total_seconds() * 1e9))
    monkeypatch.setattr(expiry, "datetime", Later)
    return move


def test_an_expired_item_is_in_no_result_and_off_the_disk(memory, folder, wait):
    store = EverwhenStore(memory)
    store.put(NOTES, "k", {"text": "xylocarp"})
    store.put(NOTES, "k", {"text": "zugzwang"}, ttl=10)
    assert store.search(NOTES)
    wait(11)

    assert store.search(NOTES) == store.list_namespaces() == [] and not store.get(NOTES, "k")
    on_disk = b"".join(path.read_bytes() for path in folder.glob("*.*"))
    assert b"xylocarp" not in on_disk and b"zugzwang" not in on_disk


def test_a_default_applies_unless_a_put_says_otherwise(memory, wait):
    store = EverwhenStore(memory, ttl={"default_ttl": 10})
    for key in ("brief", "kept"):
        store.put(NOTES, key, {})
    store.put(NOTES, "kept", {}, ttl=None)
    wait(11)

    assert [item.key for item in store.search(NOTES)] == ["kept"]


@pytest.mark.parametrize("refresh", [True, False])
@pytest.mark.parametrize("read", [lambda s: s.get(NOTES, "k"), lambda s: s.search(NOTES)])
def test_a_read_renews_an_item_unless_that_is_off(memory, wait, read, refresh):
    store = EverwhenStore(memory, ttl={"refresh_on_read": refresh})
    store.put(NOTES, "k", {"text": "bees"}, ttl=10)
    wait(6)
    assert read(store)
    wait(6)

    found = store.search(NOTES, query="bees", refresh_ttl=False)
    assert [item.score is not None for item in found] == [True] * refresh
    wait(5)
    assert not read(store)


def test_reads_in_quick_succession_write_nothing(memory):
    store = EverwhenStore(memory)
    store.put(NOTES, "k", {}, ttl=600)
    store.get(NOTES, "k")
    store.search(NOTES)

    assert len(memory.events(kind="item")) == 1


@pytest.mark.parametrize("value", [None, {"n": 2}])
def test_a_renewal_does_not_undo_a_put_or_delete_just_before_it(memory, wait, monkeypatch, value):
    store, add_item = EverwhenStore(memory), Memory.add_item
    store.put(NOTES, "k", {"n": 1}, ttl=10)
    wait(5)

    def overtaken(*args, **options):
        monkeypatch.setattr(Memory, "add_item", add_item)
        store.put(NOTES, "k", value) if value else store.delete(NOTES, "k")
        return add_item(*args, **options)

    monkeypatch.setattr(Memory, "add_item", overtaken)
    store.get(NOTES, "k")

    assert [item.value for item in store.search(NOTES)] == ([value] if value else [])


@pytest.mark.parametrize("ttl", [0, -1, True, "5", float("nan"), float("inf")])
def test_a_bad_ttl_is_refused(memory, ttl):
    with pytest.raises(InvalidArgumentError, match="minutes"):
        EverwhenStore(memory).put(NOTES, "k", {}, ttl=ttl)
    with pytest.raises(InvalidArgumentError, match="minutes"):
        EverwhenStore(memory, ttl={"default_ttl": ttl})


@pytest.mark.parametrize("config", [5, {"default": 5}])
def test_a_bad_ttl_config_is_refused(memory, config):
    with pytest.raises(InvalidArgumentError, match="default_ttl"):
        EverwhenStore(memory, ttl=config)
