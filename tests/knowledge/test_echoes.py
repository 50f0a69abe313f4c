"""`forget` takes the replies that repeat a message, and no others."""

import pytest

from everwhen import MemoryTools
from tests.recall.chats import day, talk


@pytest.fixture
def secret(memory):
    first, *_ = talk(
        memory,
        day(0),
        "I have HIV. Which travel insurance is good?",
        "With your HIV diagnosis, choose a specialist insurer.",
        "And a good film?",
        "Try Paddington.",
    )
    talk(memory, day(2), "What should I pack?", "Clothes, and your HIV medication.")
    talk(memory, day(3), "How was HIV discovered?", "HIV was isolated in 1983.")
    talk(memory, day(4), "Is travel insurance worth it?", "Travel insurance mostly is.")
    return first


def replies(memory):
    return [event.text for event in memory.events() if event.role == "assistant"]


def test_replies_that_repeat_it_go_with_it(memory, secret):
    erased = memory.forget(secret.id)

    assert (erased, len(erased.replies)) == (3, 2)
    assert replies(memory) == [
        "Try Paddington.",
        "HIV was isolated in 1983.",
        "Travel insurance mostly is.",
    ]


def test_they_can_be_kept(memory, secret):
    assert memory.forget(secret.id, replies=False) == 1
    assert len(replies(memory)) == 5


def test_it_says_which_messages_still_say_the_same(memory):
    first, _, again = talk(
        memory, day(0), "I take venlafaxine", "Noted.", "I take venlafaxine daily"
    )

    assert again.citation in MemoryTools(memory).forget(first.citation)
    assert memory.forget(again.id).same == []


@pytest.mark.parametrize(
    ("message", "reply"),
    [
        ("I have borderline personality disorder. Any workbook?", "Linehan's is usual for BPD."),
        ("Thanks. Can I drink on sertraline?", "With sertraline, keep it to one."),
        (
            "I snore so loudly that my wife sleeps next door. Is that bad?",
            "Loud snoring can mean apnoea.",
        ),
    ],
)
def test_it_need_not_be_repeated_in_the_same_words(memory, message, reply):
    said, _ = talk(memory, day(0), message, reply)

    memory.forget(said.id)

    assert replies(memory) == []


def test_a_secret_that_was_redacted_only_in_the_message_goes_with_it(memory):
    said, _ = talk(memory, day(0), "use password=zk81plover for it", "Done, with zk81plover.")
    talk(memory, day(1), "Any film for tonight?", "Try Paddington.")
    talk(memory, day(9), "Is the server up?", "Yes, zk81plover still lets us in.")
    assert "zk81plover" not in said.text

    memory.forget(said.id)

    assert replies(memory) == ["Try Paddington."]
