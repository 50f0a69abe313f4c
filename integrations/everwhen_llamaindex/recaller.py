"""Find the question that a chat is on, and recall for it once."""

from datetime import date
from typing import NamedTuple

from llama_index.core.instrumentation import get_dispatcher  # type: ignore[attr-defined]
from llama_index.core.instrumentation.events.retrieval import RetrievalEndEvent, RetrievalStartEvent

from everwhen import Context, Conversation
from everwhen_llamaindex.messages import calls_of, role_of, text_of
from everwhen_llamaindex.nodes import cited_nodes
from everwhen_llamaindex.transcript import Entry

_dispatcher = get_dispatcher(__name__)


class Question(NamedTuple):
    """What is asked, and what was asked before. `entry` is None until the history holds it."""

    text: str | None
    previous: str | None
    entry: Entry | None


def current_question(history: list[Entry], given: str | None) -> Question:
    """Agents put the question before they read the memory; context engines pass it as `given`."""
    asked = [entry for entry in history if role_of(entry.message) == "user"][-2:]
    texts = [text_of(entry.message) or None for entry in asked]
    given = (given or "").strip() or None
    if not asked:
        return Question(given, None, None)
    newest = history[-1].message
    answered = role_of(newest) == "assistant" and not calls_of(newest)
    if given and (answered or given != texts[-1]):
        return Question(given, texts[-1], None)
    return Question(texts[-1], texts[0] if len(texts) == 2 else None, asked[-1])


class Recalled(NamedTuple):
    """A turn's context. It has a date if it holds anything, and something was asked."""

    context: Context
    today: date | None = None


class Recaller:
    """Recalls once a turn, though an agent reads its memory before and after every tool call."""

    def __init__(self, conversation: Conversation) -> None:
        self._conversation = conversation
        self._attempt = 0
        self._latest = Recalled(Context())

    def recall(self, question: Question, window: list[Entry], budget: int) -> Recalled:
        """What the prompt needs, without what the window holds. It is the same object all turn."""
        conversation, query, latest = self._conversation, question.text or "", self._latest
        context = conversation.context(
            question.text,
            previous=question.previous,
            exclude=[entry.event_id for entry in window],
            budget=budget,
            turn=(question.entry.event_id, self._attempt) if question.entry else None,
        )
        if context is latest.context:
            return latest
        nodes = cited_nodes(context.hits, conversation.memory)
        _dispatcher.event(RetrievalStartEvent(str_or_query_bundle=query))
        _dispatcher.event(RetrievalEndEvent(str_or_query_bundle=query, nodes=nodes))
        recalled = Recalled(context, conversation.now.date() if context and query else None)
        self._latest = recalled
        return recalled

    def forget_turn(self) -> None:
        """Recall again at the next read."""
        self._attempt += 1
