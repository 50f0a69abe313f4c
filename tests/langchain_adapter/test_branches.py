"""A branch that a thread has left is not remembered as current, and nothing else is lost."""

import pytest
from langchain.agents.middleware import before_model
from langchain_core.messages import HumanMessage, RemoveMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph

from tests.langchain_adapter.scripted import build, calling, chat, config, current, weather

SHELLFISH, SESAME = "I am allergic to shellfish", "I am allergic to sesame"


def at(snapshot):
    return {"configurable": {**snapshot["configurable"], "user_id": "ana"}}


def holding(agent, count):
    """The first checkpoint at which the thread had so many messages."""
    states = [*agent.get_state_history(config())][::-1]
    return next(one.config for one in states if len(one.values["messages"]) == count)


def allergies(memory):
    return [fact.value for fact in memory.scoped("ana").facts(predicate="allergic_to")]


def test_a_rejected_answer_is_in_neither_the_new_prompt_nor_a_later_one(memory, run):
    replies = [calling("weather", city="Oslo"), "Call the boat Kumquat", "Call the boat Medlar"]
    agent, model = build(memory, *replies, tools=[weather], checkpointer=InMemorySaver())
    run(agent, chat("What did you call my boat?"), config())
    run(agent, None, at(holding(agent, 1)))
    assert "Kumquat" not in model.added()

    run(agent, chat("What did you call my boat?"), config(thread="t2"))
    assert "Medlar" in model.added() and "Kumquat" not in model.added()
    assert "Drizzle in Oslo" not in current(memory)


def test_an_answer_stands_if_regenerating_it_fails(memory):
    agent, _ = build(memory, "Red", TimeoutError(), checkpointer=InMemorySaver())
    agent.invoke(chat("Name a colour"), config())
    with pytest.raises(TimeoutError):
        agent.invoke(None, at(holding(agent, 1)))

    assert current(memory) == ["Name a colour", "Red"]


@pytest.mark.parametrize("earlier", [[], ["Hi"]])
@pytest.mark.parametrize("how", ["a new message", "the same id", "the same id, on the thread"])
def test_an_edit_leaves_the_old_words_and_all_that_followed_them(memory, run, earlier, how):
    agent, model = build(memory, checkpointer=InMemorySaver())
    for text in (*earlier, SHELLFISH, "I keep bees"):
        run(agent, {"messages": [HumanMessage(text, id=text)]}, config())
    if how == "a new message":
        run(agent, chat(SESAME), at(holding(agent, 2 * len(earlier))))
    else:
        edit = {"messages": [HumanMessage(SESAME, id=SHELLFISH)]}
        fork = agent.update_state(holding(agent, 2 * len(earlier) + 1), edit, as_node=START)
        run(agent, None, at(fork) if how == "the same id" else config())

    assert "shellfish" not in model.added() and allergies(memory) == ["sesame"]
    assert [text for text in current(memory) if text != "Noted."] == [*earlier, SESAME]


def test_going_back_to_a_branch_brings_it_back_less_what_was_forgotten(memory):
    agent, _ = build(memory, checkpointer=InMemorySaver())
    for text in ("Hi", SHELLFISH, "I keep bees"):
        agent.invoke(chat(text), config())
    tip, ana = agent.get_state(config()).config, memory.scoped("ana")
    bees = ana.events()[4]
    agent.invoke(chat(SESAME), at(holding(agent, 2)))
    ana.forget(bees.id)

    agent.invoke(chat("Thanks"), at(tip))

    assert allergies(memory) == ["shellfish"]
    assert [text for text in current(memory) if text != "Noted."] == ["Hi", SHELLFISH, "Thanks"]


def test_resent_history_can_be_edited_and_gone_back_to(memory):
    agent, _ = build(memory)
    for texts in (["Hi"], ["Hi", "Noted.", SHELLFISH], ["Hi", "Noted.", SESAME]):
        agent.invoke(chat(*texts), config())
    assert allergies(memory) == ["sesame"]

    agent.invoke(chat("Hi", "Noted.", SHELLFISH, "Noted.", "Thanks"), config())
    assert allergies(memory) == ["shellfish"]


def test_a_thread_whose_checkpoints_were_lost_keeps_its_memories(memory):
    for text in (SHELLFISH, "Hello again"):
        build(memory, checkpointer=InMemorySaver())[0].invoke(chat(text), config())

    assert allergies(memory) == ["shellfish"]


def test_a_thread_that_is_trimmed_to_its_newest_message_keeps_its_memories(memory):
    @before_model
    def trim(state, runtime):
        return {"messages": [RemoveMessage(one.id) for one in state["messages"][:-1]]}

    agent, _ = build(memory, before=[trim], checkpointer=InMemorySaver())
    agent.invoke(chat(SHELLFISH), config())
    agent.invoke(chat("Hello again"), at(agent.get_state(config()).config))

    assert allergies(memory) == ["shellfish"]


def test_two_agents_of_a_graph_that_answer_one_question_are_both_remembered(memory):
    def asking(answer):
        agent, _ = build(memory, answer)
        return lambda state: {
            "messages": agent.invoke({"messages": state["messages"][:1]})["messages"]
        }

    builder = StateGraph(MessagesState).add_sequence([("a", asking("Red")), ("b", asking("Blue"))])
    builder.add_edge(START, "a").compile(InMemorySaver()).invoke(chat("Name a colour"), config())

    assert current(memory) == ["Name a colour", "Red", "Blue"]
