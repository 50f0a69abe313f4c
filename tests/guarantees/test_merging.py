"""A merge joins a guest's history to an account, with nothing lost, doubled or brought back."""

import json
import os
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from everwhen import InvalidArgumentError, Memory
from everwhen.log.eraser import Eraser
from tests.guarantees.clock import move_to
from tests.guarantees.inspection import files_holding, sql, texts, turns
from tests.guarantees.processes import PATIENCE, Child

PLAIN = {"embedder": None, "extract": "rules"}


@pytest.fixture
def store(location):
    with Memory(location, **PLAIN) as opened:
        yield opened


@pytest.fixture
def guest(store):
    return store.scoped("guest")


@pytest.fixture
def ana(store):
    return store.scoped("ana")


def cities(memory):
    return [fact.value for fact in memory.history("user", "lives_in")]


def unnumbered(events):
    return [event.model_dump(exclude={"seq"}) for event in events]


def test_events_move_as_they_are_and_the_scope_is_gone(store, guest, ana):
    guest.add("The boiler is from 2019", session="s", key="k", metadata={"page": "pricing"})
    guest.add("The boiler is from 2009", session="s", key="k")
    guest.add_item("cart", {"cot": 1})
    guest.add_document("Quiet after ten.", source="rules.md")
    guest.add_document("Quiet after ten.", source="rules.md", metadata={"signed": True})
    guest.set_fact("user", "plan", "trial")
    own = ana.add("The roof was mended")
    moving = guest.events()
    assert ana.recall("boiler") == []

    assert ana.merge("guest") == 6

    assert unnumbered(ana.events()) == unnumbered([own, *moving])
    assert texts(ana.recall("boiler")) == ["The boiler is from 2009"]
    assert ana.add("The boiler is from 2009", session="s", key="k").id == moving[1].id
    assert ana.forget_document("rules.md") == 2
    assert (store.scopes(), guest.events(), store.verify().ok) == (["ana"], [], True)


def test_retractions_endings_and_expiries_go_on_holding(guest, ana, monkeypatch):
    guest.set_fact("user", "lives_in", "Oslo", valid_from="2024-01-01")
    guest.add("I moved to Lisbon", at="2024-02-01")
    guest.forget_before("2024-03-01")
    guest.add("I live in Leeds", at="2024-04-01")
    guest.retract(guest.facts()[0].id)
    code = guest.add("The door code is 4711", expires="2100-01-01")

    ana.merge("guest")

    assert (cities(ana), ana.facts()) == (["Oslo"], [])
    assert ana.get(code.id).expires == code.expires
    move_to(monkeypatch, "2100-01-01")
    assert ana.get(code.id) is None


def test_what_has_expired_does_not_move(guest, ana, monkeypatch):
    for scope in (guest, ana):
        scope.add("The door code is 4711", expires="2100-01-01")
    move_to(monkeypatch, "2100-01-01")

    assert (ana.merge("guest"), ana.events()) == (0, [])


def test_a_distillers_answer_moves_is_not_paid_for_again_and_goes_with_its_turn(location):
    prompts = []

    def distiller(prompt):
        prompts.append(prompt)
        return json.dumps({"observations": [{"text": "The user plays the cello.", "turns": [1]}]})

    with Memory(location, scope="ana", distiller=distiller, **PLAIN) as ana:
        turn = ana.scoped("guest").add("Strings snapped again")
        ana.flush()
        ana.merge("guest")
        ana.flush()

        assert (texts(ana.recall("cello"))[0], len(prompts)) == ("The user plays the cello.", 1)
        assert ana.forget(turn.id) == 2


def test_an_answer_that_comes_after_the_merge_stays_out_of_the_next_guests_scope(location):
    def distiller(prompt):
        if not ana.events():
            ana.merge("guest")
            guest.set_fact("user", "plan", "trial")
        return json.dumps({"observations": [{"text": "The user plays the cello.", "turns": [1]}]})

    with Memory(location, scope="ana", distiller=distiller, **PLAIN) as ana:
        (guest := ana.scoped("guest")).add("Strings snapped again")
        ana.flush()

        assert [event.kind for event in guest.events()] == ["fact"]


def test_a_forgotten_key_stays_forgotten_through_two_merges_and_a_copy(store, guest, ana, tmp_path):
    for scope, key in ((guest, "first"), (store.scoped("phone"), "second")):
        scope.forget(scope.add("I live in Zanzibarra", session="s", key=key).id)
    guest.merge("phone")
    ana.merge("guest")
    ana.export(tmp_path / "ana.jsonl")

    with Memory(tmp_path / "copy", scope="ana", **PLAIN) as copy:
        copy.restore(tmp_path / "ana.jsonl")
        for memory in (ana, copy):
            for key in ("first", "second"):
                assert memory.add("I live in Zanzibarra", session="s", key=key).kind == "tombstone"
                assert memory.events(kind="tombstone", session="s", key=key)
            assert memory.add("Hello", session="s", key="third").kind == "message"
            assert (texts(memory.events()), memory.verify().ok) == (["Hello"], True)


def test_forgetting_the_account_leaves_nothing_of_the_guest(folder):
    with Memory(folder, **PLAIN) as store:
        guest, ana = store.scoped("quillon"), store.scoped("ana")
        guest.forget(guest.add("A passing remark", key="k").id)
        guest.add("I live in Zanzibarra")
        [(secret,)] = sql(folder, "SELECT secret FROM names")
        ana.merge("quillon")

        assert ana.forget_scope() == 1
        assert store.verify().ok
    for trace in ("quillon", "Zanzibarra", secret, secret.hex()):
        assert files_holding(folder, trace) == []


def test_one_key_or_source_with_other_content_keeps_both(store, ana):
    for name in ("ana", "guest", "phone"):
        scope = store.scoped(name)
        scope.add(f"draft of {name}", session="s", key="1")
        scope.add(f"said by {name}", session="s", key="1")
        scope.add_item("cart", {"of": name})
        scope.add_document(f"notes of {name}", source="notes.md")

    assert (ana.merge("guest"), ana.merge("phone")) == (4, 4)

    endings = {"ana": "", "guest": " (merged)", "phone": " (merged 2)"}
    for name, ending in endings.items():
        assert texts(ana.events(session="s", key=f"1{ending}", current=True)) == [f"said by {name}"]
        assert ana.events(key=f"cart{ending}")[0].data["value"] == {"of": name}
        assert ana.get(f"notes.md{ending}:1-1").text == f"notes of {name}"
    assert (ana.forget_document("notes.md"), ana.stats().documents) == (1, 2)


def test_a_key_that_one_side_forgot_costs_the_other_side_nothing(guest, ana):
    for scope, forgotten, kept in ((ana, "1", "2"), (guest, "2", "1")):
        scope.forget(scope.add("A passing remark", key=forgotten).id)
        scope.add(f"said by {scope.scope}", key=kept)

    ana.merge("guest")

    assert texts(ana.events(current=True)) == ["said by ana", "said by guest"]
    assert ana.add("A passing remark", key="1").kind == "tombstone"
    assert ana.add("revised by ana", key="2").kind == "message"


def test_what_both_hold_is_not_doubled_and_the_guests_retraction_reaches_it(guest, ana):
    for scope in (guest, ana):
        scope.add("I live in Leeds", session="s", key="1")
        scope.add_document("Quiet after ten.", source="rules.md")
    guest.retract(guest.facts()[0].id)

    assert ana.merge("guest") == 1

    assert [event.kind for event in ana.events()] == ["message", "document", "retraction"]
    assert cities(ana) == []


def test_a_copy_that_would_expire_does_not_stand_for_one_that_lasts(guest, ana, monkeypatch):
    guest.add("I live in Leeds", key="1")
    ana.add("I live in Leeds", key="1", expires="2100-01-01")

    ana.merge("guest")
    move_to(monkeypatch, "2100-01-01")

    assert texts(ana.events()) == ["I live in Leeds"]


def test_a_restored_copy_brings_only_what_it_has_gained(guest, ana, tmp_path):
    ana.add("before")
    ana.export(tmp_path / "ana.jsonl")
    guest.restore(tmp_path / "ana.jsonl")
    guest.add("after")

    assert ana.merge("guest") == 1
    assert texts(ana.events()) == ["before", "after"]


async def test_an_unknown_scope_gives_nothing_and_its_own_is_refused(store, ana):
    assert (await ana.amerge("guest"), store.scopes()) == (0, [])

    ana.add("mine")
    with pytest.raises(InvalidArgumentError, match="into itself"):
        ana.merge("ana")
    assert texts(ana.events()) == ["mine"]


def test_a_message_written_meanwhile_waits_for_the_next_merge(guest, ana, monkeypatch):
    guest.add("early")
    copied, writing, erase = threading.Event(), threading.Event(), Eraser.scope_within

    def erase_once_a_write_is_under_way(*arguments):
        copied.set()
        assert writing.wait(PATIENCE)
        return erase(*arguments)

    def late():
        writing.set()
        yield from turns("late")

    monkeypatch.setattr(Eraser, "scope_within", erase_once_a_write_is_under_way)
    with ThreadPoolExecutor(1) as pool:
        merging = pool.submit(ana.merge, "guest")
        assert copied.wait(PATIENCE)
        guest.add_messages(late())

    assert (merging.result(), texts(guest.events())) == (1, ["late"])
    assert (ana.merge("guest"), texts(ana.events())) == (1, ["early", "late"])


def test_two_scopes_that_merge_into_each_other_end_as_one(store, guest, ana):
    guest.add("one")
    ana.add("two")

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(Memory.merge, (ana, guest), ("guest", "ana")))

    [survivor] = store.scopes()
    assert sorted(texts(store.scoped(survivor).events())) == ["one", "two"]


def die_in_a_merge(pipe, location, moment):
    ana = Memory(location, scope="ana", **PLAIN)
    owner = Eraser if moment == "scope_within" else ana._store.log.database
    setattr(owner, moment, lambda *_: os._exit(1))
    ana.merge("guest")


@pytest.mark.parametrize(("moment", "left"), [("scope_within", 2), ("scrub", 0)])
def test_a_merge_that_is_killed_is_finished_by_the_next(location, store, guest, ana, moment, left):
    guest.add_messages(turns("one", "two"))
    with Child(die_in_a_merge, location, moment) as child, pytest.raises(EOFError):
        child.receive()

    assert (len(guest.events()), len(ana.events())) == (left, 2 - left)
    assert ana.merge("guest") == left
    assert (texts(ana.events()), store.scopes()) == (["one", "two"], ["ana"])
    assert store.verify().ok
