"""A file that an earlier release imported is not stored twice, though it is now read better.

The files in samples/reread are model-written. The export is what the release at 0ac38d6 made of
them: each in a scope of its name, and again in "forgotten <name>" with its messages forgotten.
"""

from pathlib import Path

import pytest

FILES = Path(__file__).with_name("samples") / "reread"
EXPORT = Path(__file__).parents[2] / "fixtures" / "earlier-imports.jsonl"
# Each file, and what that release passed over in it.
UNREAD = {
    "joined.txt": ["Hello", "Nice", "[media]"],
    "secrets.jsonl": [],
    "thoughts.jsonl": [],
    "numbered.jsonl": [],
    "blocks.jsonl": ["06:00"],
    "unlinked.json": ["First"],
    "ops/2025-03-14.json": [],
}


@pytest.fixture
def upgraded(memory):
    memory.restore(EXPORT)
    return memory


def said(memory):
    turns = memory.events(kind="message", current=True)
    return sorted((turn.role, turn.speaker or "", turn.text) for turn in turns)


@pytest.mark.parametrize("name", UNREAD)
def test_a_second_import_mends_the_turns_in_place(upgraded, name):
    earlier, fresh = upgraded.scoped(name), upgraded.scoped("fresh")
    fresh.import_files(FILES / name)
    assert said(earlier) != said(fresh)

    earlier.import_files(FILES / name)

    assert said(earlier) == said(fresh)
    assert len({turn.session for turn in earlier.events()}) == 1
    assert earlier.import_files(FILES / name).written == 0
    assert fresh.import_files(FILES / name).written == 0


@pytest.mark.parametrize("name", [*UNREAD, "rollout.jsonl"])
def test_what_was_forgotten_stays_forgotten(upgraded, name):
    forgotten = upgraded.scoped(f"forgotten {name}")

    forgotten.import_files(FILES / name)

    assert [turn.text for turn in forgotten.events()] == UNREAD.get(name, [])


@pytest.mark.parametrize("scope", ["rollout.jsonl", "forgotten rollout.jsonl"])
def test_a_transcript_goes_on_from_where_it_was(upgraded, write, scope):
    more = '{"type": "event_msg", "payload": {"type": "user_message", "message": "Thanks"}}\n'
    path = write("rollout.jsonl", (FILES / "rollout.jsonl").read_text("utf-8") + more)

    assert upgraded.scoped(scope).import_files(path).written == 1


def test_a_chat_that_was_taken_for_a_document_stays_one_until_it_is_forgotten(upgraded):
    earlier = upgraded.scoped("colons.txt")
    assert earlier.import_files(FILES / "colons.txt").written == 0

    earlier.forget_document("colons.txt")
    earlier.import_files(FILES / "colons.txt")

    assert said(earlier) == [("user", "Ana", "Hi"), ("user", "Ben", "Hello")]
