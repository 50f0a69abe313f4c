"""A model's notes cite their turns and go with them. A failing model loses nothing."""

import asyncio
import json
import threading
from types import SimpleNamespace

import pytest
from pydantic import BaseModel

from everwhen import DistillerError, Memory
from everwhen.index.jobs import worker
from everwhen.ingest import distilling_job
from everwhen.reading.llm import calling
from tests.guarantees.inspection import files_holding, texts, turns
from tests.guarantees.processes import PATIENCE, wait_until

CHAT = turns("Morning!", "Strings snapped again before the concert")
CELLO = "The user plays the violoncello."
PLAYS = {"turn": 2, "quote": "Strings snapped", "kind": "fact", "predicate": "plays"}
REPLY = json.dumps(
    {
        "observations": [{"text": CELLO, "turns": [2], "date": "2025-02-20"}],
        "statements": [PLAYS | {"value": "Strings"}],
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


class Refused(Exception):
    def __init__(self, status, **headers):
        super().__init__("It repeats the prompt: concert")
        self.status_code, self.headers = status, headers

    def __call__(self):
        raise self


UNREADABLE = {
    "refusal": "I can't help with that.",
    "cut short": REPLY[:60],
    "other keys": '{"answer": 42}',
    "nothing": None,
    "too long": Refused(400),
}


@pytest.mark.parametrize("failure", UNREADABLE)
def test_turns_that_a_model_cannot_read_are_tried_three_times_and_reported(folder, failure, caplog):
    model = Model(*[UNREADABLE[failure]] * 9)
    with Memory(folder, embedder=None, distiller=model) as memory:
        memory.add_messages([*CHAT, *turns("I live in Oslo")])
        with pytest.raises(DistillerError, match="could not read 3 turns"):
            memory.flush()
        memory.flush()

        assert len(model.prompts) == 3
        assert memory.stats().undistilled == 3 and memory.stats().distiller_error
        assert [fact.value for fact in memory.facts()] == ["Oslo"]
    assert "could not read" in caplog.text and "concert" not in caplog.text


@pytest.mark.parametrize("status", [429, 503])
def test_a_short_outage_is_waited_out(folder, status):
    with Memory(folder, embedder=None, distiller=Model(*[Refused(status)] * 2, REPLY)) as memory:
        memory.add_messages(CHAT)
        memory.flush()

        assert texts(observations(memory)) == [CELLO]
        assert (memory.stats().undistilled, memory.stats().distiller_error) == (0, None)


def test_after_a_long_outage_the_turns_are_read_by_the_next_process(folder):
    model = Model(Refused(429, **{"retry-after": "3600"}))
    with Memory(folder, embedder=None, distiller=model) as memory:
        memory.add_messages(CHAT)
        for _ in range(2):
            with pytest.raises(DistillerError, match="HTTP 429") as raised:
                memory.flush()

        assert len(model.prompts) == 1 and "concert" not in str(raised.value)
        assert memory.stats().undistilled == 2
        assert memory.stats().distiller_error == "Refused, HTTP 429"
    with Memory(folder, embedder=None, distiller=Model(REPLY)) as memory:
        memory.flush()
        assert texts(observations(memory)) == [CELLO]


class Parsed(BaseModel):
    statements: list[dict]


@pytest.mark.parametrize(
    "reply",
    [
        json.loads(REPLY),
        Parsed(**json.loads(REPLY)),
        {"raw": None, "parsed": json.loads(REPLY), "parsing_error": None},
        SimpleNamespace(text="", tool_calls=[{"args": json.loads(REPLY)}]),
        f'<think>Maybe {{"statements": []}}?</think>Here: {REPLY} Done {{ok}}',
    ],
    ids=["dict", "model", "with raw", "tool call", "thinking"],
)
def test_structured_output_and_thinking_are_read(folder, reply):
    with Memory(folder, embedder=None, distiller=Model(reply)) as memory:
        memory.add_messages(CHAT)
        memory.flush()

        assert [fact.value for fact in memory.facts()] == ["Strings"]


def test_an_async_model_stays_on_one_event_loop(folder):
    loops = []

    async def model(prompt):
        loops.append(asyncio.get_running_loop())
        return REPLY

    with Memory(folder, embedder=None, distiller=model) as memory:
        for session in "ab":
            memory.add_messages(CHAT, session=session)
            memory.flush()

    assert len(loops) == 2 and loops[0] is loops[1]


def test_a_call_that_hangs_is_given_up_and_tried_again(folder, monkeypatch):
    monkeypatch.setattr(calling, "TIMEOUT_SECONDS", 0.5)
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
            memory.scoped(scope).add(f"subject matter {scope} {session}", session=session)
            memory.scoped(scope).add("subject matter from a tool", role="tool", session=session)
        memory.flush()

    assert [prompt.count("subject matter") for prompt in model.prompts] == [1, 1, 1]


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
