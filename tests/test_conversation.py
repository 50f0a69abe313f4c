"""A Conversation places memories in plain messages, and records each turn once."""

import copy

import jsonschema
import pytest

from everwhen import Conversation, InvalidArgumentError, MemoryTools

QUESTION, NOW = "Where is my locker?", "2031-03-03T10:00Z"


def user(content):
    return {"role": "user", "content": content}


def assistant(content, **fields):
    return {"role": "assistant", "content": content, **fields}


def exchange(name, arguments, result):
    call = {"id": "c1", "type": "function", "function": {"name": name, "arguments": arguments}}
    answer = {"role": "tool", "tool_call_id": "c1", "content": result}
    return [assistant(None, tool_calls=[call]), answer]


def said(ana):
    events = ana.events(session="t1", current=True)
    return [event.text for event in events if "abandoned" not in event.metadata]


@pytest.fixture
def ana(memory):
    ana = memory.scoped("ana")
    ana.add_instruction("Answer in metric")
    ana.add("My locker is by the kumquat", session="earlier")
    return ana


@pytest.fixture
def chat(ana):
    return Conversation(ana, session="t1", now=NOW)


def test_the_memories_are_placed_in_copies_of_the_messages(ana, chat):
    messages = [{"role": "developer", "content": "Be brief."}, user(QUESTION)]
    given = copy.deepcopy(messages)

    system, question = chat.prepare(messages).messages

    assert messages == given
    assert system["content"].startswith("Be brief.\n\n") and "metric" in system["content"]
    assert question["content"].startswith(f"{QUESTION}\n\nToday is Monday, 2031-03-03.")
    assert "kumquat" in question["content"] and said(ana) == [QUESTION]


def test_with_nothing_remembered_the_messages_are_unchanged(memory):
    prompt = Conversation(memory.scoped("ben")).prepare([user(QUESTION)])

    assert prompt.for_anthropic() == {"messages": [user(QUESTION)]}


def test_a_block_is_added_under_the_name_that_the_responses_api_knows(chat):
    prompt = chat.prepare([user([{"type": "input_text", "text": QUESTION}])])

    assert [block["type"] for block in prompt.messages[-1]["content"]] == ["input_text"] * 2


async def test_a_new_object_for_each_request_records_each_turn_once(ana):
    history = []
    for words in ("yes", "yes", "no"):
        history.append(user(words))
        for _ in range(2):
            await Conversation(ana, session="t1").aprepare(history)
        history.append(assistant("Noted."))
        for _ in range(2):
            await Conversation(ana, session="t1").arecord(history)

    assert said(ana) == [message["content"] for message in history]


def test_a_prompt_that_is_kept_as_the_history_does_not_outlive_a_forget(ana, chat):
    history = [*chat.prepare(QUESTION).messages, assistant("Outside.")]
    chat.record(history)
    ana.forget_session("earlier")

    prompt = str(chat.prepare([*history, user("Thanks")]).messages)

    assert "kumquat" not in prompt and prompt.count("metric") == 1
    assert said(ana) == [QUESTION, "Outside.", "Thanks"]


@pytest.mark.parametrize(("history", "kept"), [("recent", 4), ("whole", 2)])
def test_a_lone_question_is_an_edit_of_the_first_only_in_a_whole_history(ana, history, kept):
    chat = Conversation(ana, session="t1", history=history)
    for words in ("I keep bees", "I keep goats"):
        chat.record([user(words), assistant("Noted.")])

    assert len(said(ana)) == kept


@pytest.mark.parametrize("options", [{"session": None}, {"session": "t1", "history": "partial"}])
def test_nothing_is_set_aside_where_the_messages_may_be_one_part_of_many(ana, options):
    chat = Conversation(ana, **options)
    opening = [user("Hi"), assistant("Hello.")]
    for rest in ([], [user("I keep bees")], [user("I keep goats")]):
        chat.record([*opening, *rest])

    assert ana.recall("bees") and ana.recall("goats")


def test_an_attachment_is_written_once_and_set_aside_with_its_message(ana):
    letter = {"type": "document", "source": {"type": "text", "data": "The boiler leaks"}}
    opening = [user("Hi"), assistant("Hello.")]
    Conversation(ana, session="t1").record(opening)
    for _ in range(2):
        asked = user([letter, {"type": "text", "text": "Read this"}])
        Conversation(ana, session="t1").prepare([*opening, asked])
    assert said(ana)[2:] == ["The boiler leaks", "Read this"]

    Conversation(ana, session="t1").prepare([*opening, user("Never mind")])
    assert said(ana)[2:] == ["Never mind"]


@pytest.mark.parametrize("name", ["recall", "profile", "upcoming", "sessions"])
def test_the_memory_tools_leave_no_copy_of_what_they_showed(ana, chat, name):
    arguments = '{"query": "locker"}' if name == "recall" else "{}"
    chat.prepare([user("Look")])
    steps = exchange(name, arguments, chat.tools.call(name, arguments))

    chat.record([user("Look"), *steps, assistant("Done.")])

    assert said(ana) == ["Look", "Done."]


@pytest.mark.parametrize(("name", "arguments"), [("profile", "{}"), ("history", '{"order": 7}')])
def test_an_application_s_tool_of_the_same_name_is_recorded(ana, chat, name, arguments):
    turn = [user("Look"), *exchange(name, arguments, "Gold member"), assistant("Done.")]
    for length in (2, 4):
        chat.record(turn[:length])

    assert [event.role for event in ana.events(session="t1")] == [m["role"] for m in turn]


def test_only_signed_thinking_is_dropped_and_no_message_is_left_empty(chat):
    signed = {"type": "redacted_thinking", "data": "opaque"}
    reasoning = {"type": "reasoning", "id": "rs_1", "summary": []}

    prompt = chat.prepare([user("Hi"), assistant([signed]), reasoning, user("Hello?")])

    assert prompt.messages[1:3] == [user("Hi"), reasoning]


@pytest.mark.parametrize(
    ("model", "is_marked"),
    [("gpt-5.6-sol", True), ("gpt-6", True), ("gpt-5-mini", False), ("gpt-35-turbo", False)],
)
def test_only_the_openai_models_that_take_breakpoints_get_them(chat, model, is_marked):
    request = chat.prepare(QUESTION).for_openai(model)

    assert ("prompt_cache_breakpoint" in str(request)) == is_marked


@pytest.mark.parametrize(
    "bad",
    [
        {"memory": "./memory"},
        {"session": ""},
        {"budget": 0},
        {"also_read": "handbook"},
        {"profile": 2},
        {"placement": "top"},
        {"ignore_tools": "weather"},
        {"now": "soon"},
        {"timezone": "Mars/Olympus"},
        {"history": "all"},
    ],
)
def test_a_bad_argument_is_named(ana, bad):
    with pytest.raises(InvalidArgumentError, match=next(iter(bad))):
        Conversation(**{"memory": ana} | bad)


def test_the_default_scope_must_be_chosen(memory):
    with pytest.raises(InvalidArgumentError, match="names no user"):
        Conversation(memory)


def test_each_schema_takes_what_its_tool_takes(ana):
    schemas = {one["name"]: one["input_schema"] for one in MemoryTools(ana).schemas("anthropic")}
    recall = jsonschema.Draft202012Validator(schemas["recall"])

    assert recall.is_valid({"query": "locker"}) and recall.is_valid({"query": "a", "as_of": None})
    assert not recall.is_valid({}) and not recall.is_valid({"query": "a", "scope": "ben"})
    assert {"remember", "profile"} <= set(schemas) and not {"forget", "call"} & set(schemas)


@pytest.mark.parametrize(
    ("name", "arguments", "named"),
    [
        ("forget", {"citation": "#a"}, "no tool"),
        ("_line", {}, "no tool"),
        ("recall", "{broken", "JSON object"),
        ("recall", {"qurey": "locker"}, "query"),
        ("recall", {"query": 7}, "must be a string"),
        ("recall", {"query": "locker", "as_of": "a while ago"}, "ISO date"),
    ],
)
def test_a_bad_call_gets_an_error_that_the_model_can_correct(ana, name, arguments, named):
    result = MemoryTools(ana).call(name, arguments)

    assert result.startswith("Error") and named in result


def test_a_message_that_is_changed_in_place_is_read_again(ana, chat):
    question = user("I keep bees") | {"id": "m1"}
    chat.prepare([question])

    question["content"] = "I keep goats"
    chat.prepare([question])

    assert said(ana) == ["I keep goats"]


def test_a_lone_question_that_comes_again_rejects_no_answer(ana, chat):
    for answer in ("Red", "Blue"):
        chat.record([user("Another colour"), assistant(answer)])

    assert {"Red", "Blue"} <= set(said(ana))


def test_recording_a_tool_s_result_does_not_cost_the_turn_its_thinking(chat):
    thought = {"type": "thinking", "thinking": "Hmm.", "signature": "signed"}
    call = {"type": "tool_use", "id": "c1", "name": "weather", "input": {}}
    result = {"type": "tool_result", "tool_use_id": "c1", "content": "Wet"}
    turn = [user(QUESTION), assistant([thought, call]), user([result])]
    chat.prepare(turn[:1])
    chat.record(turn)

    assert chat.prepare(turn).messages[-2:] == turn[1:]


def test_a_recap_shows_nothing_of_an_abandoned_branch(ana, chat):
    opening = [user("Hi"), assistant("Hello.")]
    chat.record(opening)
    chat.record([*opening, user("The boiler leaks"), assistant("Call a plumber.")])
    chat.record([*opening, user("The roof leaks"), assistant("Call a roofer.")])

    recap = ana.context("What did we talk about yesterday?", now="2031-03-04T10:00Z").text

    assert "roof" in recap and not any(word in recap for word in ("boiler", "plumber", "…"))
