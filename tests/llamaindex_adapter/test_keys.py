"""Messages have no ids, so their keys must tell them apart, cheaply and for good."""

import pytest

from everwhen import Memory
from tests.llamaindex_adapter.scripted import assistant, logged, user

# The first 32 bits of these two messages' digests are the same.
ONE, OTHER, SHORT_KEY = "Order 1580 has shipped", "Order 42182 has shipped", "41d3c03f-1"


@pytest.mark.parametrize("forgotten", [False, True])
def test_a_message_is_not_taken_for_another_with_a_similar_digest(alice, chat, forgotten):
    chat.put(user(ONE))
    if forgotten:
        alice.forget(alice.events()[0].id)

    chat.set([user(OTHER)])

    assert chat.get_all() == [user(OTHER)]
    assert logged(alice)[-1] == OTHER


def test_a_message_stored_under_a_short_key_is_known_by_all_its_text(alice, chat):
    alice.add(ONE, session="chat", key=SHORT_KEY)

    chat.set([user(OTHER), user(ONE)])

    assert logged(alice) == [ONE, OTHER]


def test_a_message_forgotten_under_a_short_key_stays_forgotten(alice, chat):
    said = alice.add(ONE, session="chat", key=SHORT_KEY)
    alice.add("Noted.", role="assistant", session="chat", key="0123abcd-1")
    alice.forget(said.id)

    chat.set([user(ONE), assistant("Noted.")])

    assert logged(alice) == ["Noted."]


def test_a_session_forgotten_under_short_keys_stays_forgotten(alice, chat):
    alice.add(ONE, session="chat", key=SHORT_KEY)
    alice.forget_session("chat")

    chat.set([user(ONE), user("Hello again")])

    assert logged(alice) == ["Hello again"]


@pytest.mark.parametrize(("since", "most"), [(0, 4), (10, 20)])
def test_saying_continue_again_takes_few_look_ups(alice, reopened, monkeypatch, since, most):
    others = [assistant(f"Part {n}") for n in range(since)]
    reopened().set([user("continue"), assistant("More.")] * 200 + others)
    looks, events = [], Memory.events
    monkeypatch.setattr(Memory, "events", lambda *a, **k: looks.append(k) or events(*a, **k))

    reopened().put(user("continue"))

    assert len(looks) <= most and all(look["last"] for look in looks)
    assert logged(alice).count("continue") == 201


def test_a_repeat_is_recorded_whichever_earlier_ones_were_forgotten(alice, reopened):
    others = [assistant(f"Part {n}") for n in range(10)]
    reopened().set([user("continue")] * 9 + others)
    for place in (0, 2, 3, 8):
        alice.forget(
            alice.events(kind="message")[min(place, logged(alice).count("continue") - 1)].id
        )

    reopened().put(user("continue"))

    assert logged(alice).count("continue") == 6 and logged(alice)[-1] == "continue"
