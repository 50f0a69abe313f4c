"""What a framework's call costs as the history behind it grows. All run on words alone."""

from collections.abc import Callable
from itertools import repeat
from typing import Any

from everwhen import Memory
from everwhen_evals.speed.service import material
from everwhen_evals.speed.service.bench import Bench, Figure, Figures, alternate, cpu

_ITEMS_A_NAMESPACE = 10
_REPLY = "I have noted that."


def store_get(bench: Bench) -> Figures:
    """`EverwhenStore.get` of a key that has been overwritten many times."""
    from everwhen_langchain import EverwhenStore

    often, seldom = bench.size(5_000), bench.size(50)
    with (
        Memory(bench.folder(), embedder=None) as one,
        Memory(bench.folder(), embedder=None) as other,
    ):
        large, small = EverwhenStore(one), EverwhenStore(other)
        for store, memory, times in ((large, one, often), (small, other, seldom)):
            for n in range(times):
                store.put(("users", "ana"), "profile", {"visits": n})
            memory.flush()
        figure = alternate(
            f"EverwhenStore.get of a key overwritten {often:,} times / {seldom:,}",
            lambda: cpu(large.get, ("users", "ana"), "profile"),
            lambda: cpu(small.get, ("users", "ana"), "profile"),
            bench.rounds(25),
        )
    return {"store_get": figure}


def store_search(bench: Bench) -> Figures:
    """Searching and listing one namespace of ten items, among many in the same scope."""
    from langgraph.store.base import PutOp

    from everwhen_langchain import EverwhenStore

    many, few = bench.size(50_000), bench.size(5_000)
    said, asked, prefix = material.lines(), material.questions(), ("users", "0")

    def put(memory: Memory, numbers: range) -> None:
        EverwhenStore(memory).batch(
            PutOp(("users", str(n // _ITEMS_A_NAMESPACE), "notes"), str(n), {"text": next(said)})
            for n in numbers
        )
        memory.flush()

    def compare(name: str, call: Callable[[EverwhenStore], object]) -> Figure:
        label = f"{name} of ten items among {many:,} / {few:,}"
        sides = (lambda: cpu(call, large), lambda: cpu(call, small))
        return alternate(label, *sides, bench.rounds(9))

    folder = bench.folder()
    with Memory(folder, embedder=None) as memory:
        put(memory, range(few))
    copy = bench.folder(folder)
    with Memory(copy, embedder=None) as one, Memory(folder, embedder=None) as other:
        put(one, range(few, many))
        large, small = EverwhenStore(one), EverwhenStore(other)
        return {
            "store_search": compare("search", lambda store: store.search(prefix)),
            "store_query": compare(
                "search with a query", lambda store: store.search(prefix, query=next(asked))
            ),
            "store_namespaces": compare(
                "list_namespaces", lambda store: store.list_namespaces(prefix=prefix)
            ),
        }


def resent_history(bench: Bench) -> Figures:
    """A whole turn of an agent whose caller sends all the history each time, without ids."""
    long, short = bench.size(1_000) * 2, bench.size(100) * 2

    def compare(name: str, memory: Memory | None) -> Figure:
        turns = [conversation(memory, f"user {n}", size) for n, size in enumerate((long, short))]
        for turn in turns:
            turn()
        if memory:
            memory.flush()
        label = f"{name} with {long:,} messages resent without ids / {short:,}"
        return alternate(label, lambda: cpu(turns[0]), lambda: cpu(turns[1]), bench.rounds(7))

    with Memory(bench.folder(), embedder=None) as memory:
        return {
            "resent_history": compare("a middleware turn", memory),
            "resent_history_bare": compare("a turn of the agent alone", None),
        }


def conversation(
    memory: Memory | None, user: str, history: int, *, resend: bool = True
) -> Callable[[], None]:
    """Takes a LangChain agent's next turn. Without `resend`, a checkpointer keeps the history."""
    from langchain.agents import create_agent
    from langchain_core.language_models import GenericFakeChatModel
    from langgraph.checkpoint.memory import InMemorySaver

    from everwhen_langchain import EverwhenMiddleware

    agent: Any = create_agent(
        GenericFakeChatModel(messages=repeat(_REPLY)),
        middleware=[EverwhenMiddleware(memory)] if memory else [],
        checkpointer=None if resend else InMemorySaver(),
    )
    messages, asked = material.chat(history), material.questions()

    def turn() -> None:
        messages.append({"role": "user", "content": next(asked)})
        agent.invoke({"messages": messages}, {"configurable": {"user_id": user, "thread_id": "t"}})
        messages.append({"role": "assistant", "content": _REPLY})
        if not resend:
            messages.clear()

    return turn


def repeated_put(bench: Bench) -> Figures:
    """A LlamaIndex `put` of "continue" in a session where it has been said many times."""
    from llama_index.core.llms import ChatMessage

    from everwhen_llamaindex import EverwhenMemory

    often, seldom = bench.size(500), bench.size(50)
    said = material.lines()

    def turn(chat: EverwhenMemory) -> float:
        seconds = cpu(chat.put, ChatMessage(role="user", content="continue"))
        chat.put(ChatMessage(role="assistant", content=next(said)))
        return seconds

    with Memory(bench.folder(), embedder=None) as memory:
        large, small = (EverwhenMemory.from_memory(memory.scoped(name)) for name in "ab")
        for chat, times in ((large, often), (small, seldom)):
            for _ in range(times):
                turn(chat)
        memory.flush()
        label = f'a LlamaIndex put of "continue" after {often:,} repeats / {seldom:,}'
        sides = (lambda: turn(large), lambda: turn(small))
        return {"repeated_put": alternate(label, *sides, bench.rounds(15))}
