"""Exports of ChatGPT, Claude, LangChain and everwhen itself. The samples are model-written."""

import io
import json
import zipfile

import pytest

from everwhen import Memory


def node(parent, role, content, time=None, **more):
    content = {"content_type": "text", "parts": [content]} if isinstance(content, str) else content
    message = {"author": {"role": role}, "create_time": time, "content": content, **more}
    return {"parent": parent, "message": message}


def chatgpt(name="c1"):
    spoken = [{"content_type": "image_asset_pointer"}, {"text": "Plan a trip"}, "to Porto"]
    hidden = {"is_visually_hidden_from_conversation": True}
    mapping = {
        "f": node("e", "assistant", "Go in May.", 1700000090.5, recipient="all"),
        "root": {"parent": None, "message": None},
        "a": node("root", "system", "Be brief.", metadata=hidden),
        "old": node("a", "user", "An abandoned branch", 1700000001),
        "b": node("a", "user", {"content_type": "multimodal_text", "parts": spoken}, 1700000060),
        "c": node("b", "assistant", {"content_type": "thoughts", "text": "Hmm"}),
        "d": node("c", "assistant", {"content_type": "code", "text": "2+3"}, recipient="python"),
        "e": node("d", "tool", {"content_type": "execution_output", "text": "5"}),
    }
    return {"conversation_id": name, "title": None, "current_node": "f", "mapping": mapping}


def zipped(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, value in members.items():
            archive.writestr(name, value if isinstance(value, bytes) else json.dumps(value))
    return data.getvalue()


@pytest.mark.parametrize("current", ["f", None])
def test_chatgpt_gives_the_current_branch_without_reasoning_or_images(load, current):
    turns = load("conversations.json", [chatgpt() | {"current_node": current}])

    assert [(turn.role, turn.text, turn.at.timestamp()) for turn in turns] == [
        ("user", "Plan a trip\nto Porto", 1700000060),
        ("assistant", "python(2+3)", 1700000060),
        ("tool", "5", 1700000060),
        ("assistant", "Go in May.", 1700000090.5),
    ]
    assert {turn.session for turn in turns} == {"c1"}


def test_chatgpt_leaves_out_citation_markers_and_reasoning_and_counts_it(memory, write):
    conversation = chatgpt()
    conversation["mapping"] |= {
        "g": node("f", "assistant", "Let me think", channel="analysis"),
        "h": node(
            "g",
            "assistant",
            'See \ue200entity\ue202["city","Porto"]\ue201.'
            "\ue200cite\ue202turn0search1\ue201【4:0†a】",
        ),
    }

    report = memory.import_files(write("c.json", [conversation | {"current_node": "h"}]))

    assert [turn.text for turn in memory.events()][-2:] == ["Go in May.", "See Porto."]
    assert report.left_out == {"abandoned branch": 1, "hidden message": 1, "reasoning": 2}


@pytest.mark.parametrize("current", ["c", None])
@pytest.mark.parametrize("links", [{}, {"a": ["b"], "b": ["c"]}], ids=["none", "children"])
def test_chatgpt_nodes_with_no_parents_are_all_read(load, links, current):
    times = {"c": 1700000003, "a": 1700000001, "b": 1700000002}
    mapping = {
        name: node(None, "user", name, time) | {"children": links.get(name, [])}
        for name, time in times.items()
    }

    turns = load("c.json", [{"id": "c1", "current_node": current, "mapping": mapping}])

    assert [turn.text for turn in turns] == ["a", "b", "c"]


def test_an_archive_that_unpacks_out_of_all_proportion_is_refused_unread(refusal):
    content = zipped({"conversations.json": b"[" + b"{}," * 7_000_000 + b"{}]"})

    assert "the limit for an archive of this size" in refusal("export.zip", content)


@pytest.mark.parametrize("nothing", ["{}", "[]", "null", '{"content": ""}', '{"messages": []}'])
@pytest.mark.parametrize("wrapper", ["[%s]", '{"messages": [%s]}'])
def test_an_endless_run_of_empty_values_is_refused_part_way(refusal, wrapper, nothing):
    content = wrapper % ",".join([nothing] * 25_000)

    assert "20,000 values in a row hold no message" in refusal("chat.json", content)


def test_a_gemini_interaction_is_read(load):
    steps = [
        {"type": kind, "content": [{"type": "text", "text": kind}]}
        for kind in ("user_input", "model_output")
    ]

    turns = load("chat.json", {"id": "i1", "model": "m", "steps": steps})

    assert [(turn.session, turn.role) for turn in turns] == [("i1", "user"), ("i1", "assistant")]


def test_an_archive_inside_the_archive_is_read(load):
    inner = zipped({"conversations.json": [chatgpt()]})

    assert len(load("export.zip", zipped({"Conversations.zip": inner, "Files.zip": b"no"}))) == 4


def test_a_tree_with_a_loop_is_refused(refusal):
    conversation = chatgpt()
    conversation["mapping"]["root"]["parent"] = "f"

    assert "tree is broken" in refusal("conversations.json", [conversation])


def test_an_archive_gives_every_part_and_matches_its_unpacked_files(load):
    parts = {f"x/conversations-00{n}.json": [chatgpt(f"c{n}")] for n in (0, 1)}

    turns = load("export.zip", zipped(parts | {"user.json": {"id": 1}}))

    assert [turn.session for turn in turns] == ["c0"] * 4 + ["c1"] * 4
    assert load("conversations.json", [chatgpt()]) == turns


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (zipped({"a.json": []}), "no conversations.json"),
        (zipped({"conversations.json": [chatgpt()]})[:-30], "can't be read"),
        (zipped({"conversations.json": [chatgpt(), 7]}), "conversations.json, line 1, item 2"),
    ],
    ids=["other", "cut", "bad"],
)
def test_a_bad_archive_is_refused(refusal, content, cause):
    assert cause in refusal("export.zip", content)


def test_claude_gives_words_tools_and_attachments_without_reasoning(load):
    blocks = [
        {"type": "thinking", "thinking": "Hmm"},
        {"type": "tool_use", "name": "search", "input": {"q": "rent"}},
        {"type": "tool_result", "name": "search", "content": [{"type": "text", "text": "900"}]},
        {"type": "text", "text": "It is fair."},
    ]
    letter = {"file_name": "lease.txt", "extracted_content": "I live in Oslo."}
    messages = [
        {"uuid": "m1", "sender": "human", "text": "Fair?", "content": [], "attachments": [letter]},
        {"uuid": "m2", "sender": "assistant", "text": "Hmm It is fair.", "content": blocks},
    ]
    export = [{"uuid": "c1", "created_at": "2024-06-01T10:00:00.1Z", "chat_messages": messages}]

    turns = load("conversations.json", [*export, {"uuid": "c2", "chat_messages": []}])

    assert [(turn.role, turn.speaker, turn.text) for turn in turns] == [
        ("user", None, "Fair?"),
        ("tool", "lease.txt", "I live in Oslo."),
        ("assistant", None, 'It is fair.\nsearch({"q": "rent"})'),
        ("tool", "search", "900"),
    ]
    assert {(turn.session, turn.at.year) for turn in turns} == {("c1", 2024)}


def test_claude_leaves_out_the_reasoning_in_an_older_reply(memory, write):
    text = "Sure.\n\n<antThinking>An artifact suits this.</antThinking>\n\nHere it is."
    messages = [{"uuid": "m", "sender": "assistant", "text": text}]

    report = memory.import_files(write("c.json", [{"uuid": "c", "chat_messages": messages}]))

    assert [turn.text for turn in memory.events()] == ["Sure.\n\nHere it is."]
    assert report.left_out == {"reasoning": 1}


def test_claude_gives_the_current_branch_when_it_marks_one(load):
    messages = [
        {"uuid": name, "parent_message_uuid": parent, "sender": "human", "text": name}
        for name, parent in (("a", "root"), ("old", "a"), ("new", "a"))
    ]

    turns = load(
        "c.json", {"uuid": "c", "current_leaf_message_uuid": "new", "chat_messages": messages}
    )

    assert [turn.text for turn in turns] == ["a", "new"]


def test_claude_gives_the_latest_branch_and_reads_past_a_null_message(memory, write):
    links = [("a", "root"), ("b", "a"), ("old", "b"), ("re", "old"), ("new", "b"), ("z", "null")]
    messages = [
        {"uuid": name, "parent_message_uuid": parent, "sender": "human", "text": name}
        | {"created_at": f"2025-03-01T10:0{minute}:00Z"}
        for minute, (name, parent) in enumerate(links)
    ]
    messages.insert(5, None)

    report = memory.import_files(write("c.json", [{"uuid": "c", "chat_messages": messages}]))

    assert [turn.text for turn in memory.events()] == ["a", "b", "new", "z"]
    assert report.left_out == {"abandoned branch": 2, "unreadable message": 1}


def test_claude_does_not_go_back_to_an_abandoned_branch_when_the_latest_has_no_text(load):
    messages = [
        {"uuid": name, "parent_message_uuid": parent, "sender": "human", "text": name}
        for name, parent in (("a", "root"), ("old", "a"), ("new", "a"))
    ]
    del messages[2]["text"]

    assert [turn.text for turn in load("c.json", {"uuid": "c", "chat_messages": messages})] == ["a"]


def test_llamaindexs_chat_store_is_read(memory, write):
    li = pytest.importorskip("llama_index.core.base.llms.types")
    call = li.ToolCallBlock(tool_call_id="c1", tool_name="sky", tool_kwargs={"city": "Oslo"})
    messages = [
        li.ChatMessage("Weather?"),
        li.ChatMessage(role="assistant", blocks=[call]),
        li.ChatMessage("Rain", role="tool", additional_kwargs={"tool_call_id": "c1"}),
    ]
    store = {"ana": [one.model_dump(mode="json") for one in messages]}
    store["ben"] = [{"role": "user", "content": "Hi", "additional_kwargs": {}}]
    path = write("chat_store.json", {"store": store, "class_name": "SimpleChatStore"})

    memory.import_files(path)

    assert [(turn.session, turn.role, turn.text) for turn in memory.events()] == [
        ("ana", "user", "Weather?"),
        ("ana", "assistant", 'sky({"city": "Oslo"})'),
        ("ana", "tool", "Rain"),
        ("ben", "user", "Hi"),
    ]
    assert memory.import_files(path, scope_by="key").written == 4


def test_mem0s_memories_keep_their_ids_times_and_metadata(load, samples):
    turns = load("mem0.json", samples("mem0.json"))

    assert [(turn.role, turn.text, turn.at.month) for turn in turns] == [
        ("assistant", "Suggested the café on Rua Nova", 3),
        ("user", "Is allergic to kiwi", 4),
    ]
    assert (turns[1].key, turns[1].metadata) == ("m-1", {"topic": "food", "user_id": "ana"})


@pytest.mark.parametrize("form", ["messages_to_dict", "dumpd", "model_dump"])
def test_what_langchain_itself_serialises_is_read(load, form):
    lc = pytest.importorskip("langchain_core.messages")
    from langchain_core.load import dumpd

    messages = [
        lc.SystemMessage("Be brief."),
        lc.HumanMessage("Weather?", name="ana"),
        lc.AIMessage("", tool_calls=[{"name": "sky", "args": {"city": "Oslo"}, "id": "c1"}]),
        lc.ToolMessage("Rain", tool_call_id="c1"),
        lc.AIMessageChunk([{"type": "text", "text": "It rains."}]),
        lc.ChatMessage("Too short.", role="critic"),
    ]
    dump = {"messages_to_dict": lc.messages_to_dict, "dumpd": dumpd}.get(form)

    turns = load("chat.json", dump(messages) if dump else [one.model_dump() for one in messages])

    assert [(turn.role, turn.speaker, turn.text) for turn in turns] == [
        ("system", None, "Be brief."),
        ("user", "ana", "Weather?"),
        ("assistant", None, 'sky({"city": "Oslo"})'),
        ("tool", None, "Rain"),
        ("assistant", None, "It rains."),
        ("assistant", "critic", "Too short."),
    ]
    assert turns[3].data["tool_call_id"] == "c1"


def test_an_everwhen_export_is_restored_whatever_its_name(memory, tmp_path):
    memory.add("I keep bees.")
    memory.export(tmp_path / "backup.bak")

    with Memory(tmp_path / "other", embedder=None, extract="rules") as other:
        first, second = (other.import_files(tmp_path / "backup.bak") for _ in range(2))

        assert other.events() == memory.events()
    assert (first.written, second.written, second.unchanged) == (1, 0, 1)
