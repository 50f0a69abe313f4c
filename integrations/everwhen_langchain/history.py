"""Say how much of its thread a run's messages are, and so whether it can have left a branch."""

from collections.abc import Sequence
from typing import Literal

from langchain_core.messages import BaseMessage
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.constants import CONFIG_KEY_CHECKPOINTER

from everwhen import Memory
from everwhen_langchain.runs import Run


def history_of(
    memory: Memory, run: Run, messages: Sequence[BaseMessage], *, is_agent: bool
) -> Literal["recent", "whole", "partial"]:
    """The `history` of a `Conversation`. `is_agent` is false in a graph or chain made by hand."""
    saver = run.config.get("configurable", {}).get(CONFIG_KEY_CHECKPOINTER)
    checkpoint = run.config.get("metadata", {}).get("checkpoint_id")
    is_one_node = len(run.nodes) > (1 if is_agent else 0)
    if run.session is None or (is_one_node and not checkpoint):
        # A graph may give each of its nodes another part of the thread.
        return "partial"
    if not isinstance(saver, BaseCheckpointSaver) or any(one.type == "ai" for one in messages):
        return "recent"
    # A lone question is an edit of the first, unless the history was trimmed or its saver lost it.
    key = messages[-1].id if messages else None
    if key and memory.events(kind="message", session=run.session, key=key, last=1):
        return "whole"
    return "whole" if checkpoint and _is_first(saver, run.session, checkpoint) else "recent"


def _is_first(saver: BaseCheckpointSaver[str], thread: str, checkpoint: str) -> bool:
    named = {"thread_id": thread, "checkpoint_ns": "", "checkpoint_id": checkpoint}
    try:
        saved = saver.get_tuple({"configurable": named})
    except NotImplementedError:  # The saver is async only.
        return False
    return saved is not None and saved.parent_config is None
