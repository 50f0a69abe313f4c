"""A model's notes cite their turns and go with them. A failing model loses nothing."""

import json
import threading

import pytest

from everwhen import Memory
from everwhen.index.jobs import worker
from everwhen.ingest import distilling_job
from tests.guarantees.inspection import files_holding, texts, turns
from tests.guarantees.processes import PATIENCE, wait_until

CHAT = turns("Morning!", "Strings snapped again before the concert")
CELLO = "The user plays the violoncello."
REPLY = json.dumps(
    {
        "observations": [{"text": CELLO, "turns": [2], "date": "2025-02-20"}],
        "facts": [{"subject": "user", "predicate": "plays", "value": "violoncello", "turns": [2]}],
    }
)


class Model:
    """Gives its replies in turn, and then notes nothing. A reply may be a function."""

    def __init__(self, *replies):
        self.replies, self.prompts = list(replies), []

    def __call__(self, prompt):
        self.prompts.append(prompt)
        reply = self.replies.pop(0) if self.replies else '{"observations": []}'
        return reply() if callable(reply) else reply


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(distilling_job, "PAUSE_SECONDS", 0)


def observations(memory):
    return memory.recall("violoncello", where={"kind": "observation"})


def test_notes_are_dated_and_cite_their_turn(folder):
    with Memory(folder, embedder=None, distiller=Model(f"```json\n{REPLY}\n```")) as memory:
        _, turn = memory.add_messages(CHAT, session="s", at="2025-03-01")
        memory.flush()

        [note], [fact] = observations(memory), memory.facts("user", "plays")
        assert (note.text, f"{note.at:%Y-%m-%d}") == (CELLO, "2025-02-20")
        assert memory.get(note.citation) == memory.get(fact.citation) == turn


def test_notes_are_erased_with_their_turn_and_the_other_turns_distilled_again(folder):
    model = Model(REPLY)
    with Memory(folder, embedder=None, distiller=model) as memory:
        _, turn = memory.add_messages(CHAT, session="s")
        memory.flush()

        assert memory.forget(turn.id) == 2
        assert (observations(memory), memory.facts()) == ([], [])
        memory.flush()
        assert "Morning!" in model.prompts[1] and "concert" not in model.prompts[1]
        assert memory.verify().ok
    assert files_holding(folder, "violoncello") == []


@pytest.mark.parametrize("whole_scope", [False, True])
def test_a_turn_that_is_forgotten_during_the_call_leaves_no_note(folder, whole_scope):
    def forget_meanwhile():
        memory.forget_scope() if whole_scope else memory.forget_session("s")
        return REPLY

    with Memory(folder, embedder=None, distiller=Model(forget_meanwhile)) as memory:
        memory.add_messages(CHAT, session="s")
        memory.flush()

        assert memory.events() == []
        assert memory.scopes() == ([] if whole_scope else ["default"])


def test_rebuilding_reopening_and_restoring_call_no_model(folder, tmp_path, embedder):
    model = Model(REPLY)
    with Memory(folder, embedder=embedder, distiller=model) as memory:
        memory.add_messages(CHAT)
        memory.flush()
        memory.export(tmp_path / "export")
        assert CELLO in embedder.seen

    for place in (folder, tmp_path / "copy"):
        with Memory(place, embedder=None, distiller=model) as memory:
            memory.restore(tmp_path / "export")
            memory.rebuild()
            memory.flush()
            assert texts(observations(memory)) == [CELLO]
    assert len(model.prompts) == 1


def outage():
    raise ConnectionError("rate limited")


FAILURES = {
    "refusal": "I can't help with that.",
    "cut short": REPLY[:60],
    "other keys": '{"answer": 42}',
    "unknown turn": REPLY.replace("[2]", "[9]"),
    "bad date": REPLY.replace("2025-02-20", "last week"),
    "nothing": None,
    "error": outage,
}


@pytest.mark.parametrize("failure", FAILURES)
def test_a_failing_model_is_tried_three_times_and_loses_nothing(folder, failure, caplog):
    model = Model(*[FAILURES[failure]] * 9)
    with Memory(folder, embedder=None, distiller=model) as memory:
        memory.add_messages(CHAT)
        memory.flush()
        memory.flush()

        assert len(model.prompts) == 3
        assert "concert" in memory.recall("concert")[0].text and observations(memory) == []
    assert "failed 3 times" in caplog.text and "concert" not in caplog.text


def test_a_call_that_hangs_is_given_up_and_tried_again(folder, monkeypatch):
    monkeypatch.setattr(distilling_job, "TIMEOUT_SECONDS", 0.5)
    released = threading.Event()
    model = Model(lambda: released.wait(PATIENCE), REPLY, REPLY)
    with Memory(folder, embedder=None, distiller=model) as memory:
        memory.add_messages(CHAT)
        memory.flush()
        released.set()

        assert texts(observations(memory)) == [CELLO]


def test_a_prompt_holds_one_conversation_of_one_scope_and_no_tool_output(folder):
    model = Model()
    with Memory(folder, embedder=None, distiller=model) as memory:
        for scope, session in (("ana", "a"), ("ana", "b"), ("ben", "a")):
            memory.scoped(scope).add(f"topic {scope} {session}", session=session)
            memory.scoped(scope).add("topic from a tool", role="tool", session=session)
        memory.flush()

    assert [prompt.count("topic") for prompt in model.prompts] == [1, 1, 1]


def test_a_secret_in_a_reply_is_redacted(folder):
    reply = REPLY.replace("plays the", "has ghp_" + "Zq8" * 12 + " and a")
    with Memory(folder, embedder=None, distiller=Model(reply)) as memory:
        memory.add_messages(CHAT)
        memory.flush()
        assert observations(memory)

    assert files_holding(folder, "Zq8") == []


def test_a_quiet_conversation_is_distilled_unasked_even_by_an_async_function(folder, monkeypatch):
    async def model(prompt):
        return REPLY

    monkeypatch.setattr(distilling_job, "QUIET_SECONDS", 0)
    monkeypatch.setattr(worker, "_POLL_SECONDS", 0.05)
    with Memory(folder, embedder=None, distiller=model) as memory:
        memory.add_messages(CHAT)

        wait_until(lambda: observations(memory))
