"""Find the question that a chat is on, and recall for it once."""

import logging
from datetime import date
from typing import NamedTuple

from llama_index.core.instrumentation import get_dispatcher  # type: ignore[attr-defined]
from llama_index.core.instrumentation.events.retrieval import RetrievalEndEvent, RetrievalStartEvent

from everwhen import Context
from everwhen_llamaindex.messages import calls_of, role_of, text_of
from everwhen_llamaindex.nodes import cited_nodes
from everwhen_llamaindex.run import Run
from everwhen_llamaindex.transcript import Entry

logger = logging.getLogger("everwhen.llamaindex")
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

    def __init__(self, run: Run) -> None:
        self._run = run
        self._latest: tuple[object, Recalled] | None = None

    def recall(
        self, question: Question, window: list[Entry], budget: int, profile: bool | float
    ) -> Recalled:
        """What the prompt needs, without what the window holds. Empty if recall fails."""
        try:
            return self._recall(question, window, budget, profile)
        except Exception:
            logger.warning("Recall failed, so this turn goes on without memories.", exc_info=True)
            return Recalled(Context())

    def _recall(
        self, question: Question, window: list[Entry], budget: int, profile: bool | float
    ) -> Recalled:
        run, latest, shared = self._run, self._latest, self._run.also_read()
        turn = (question.entry.event_id, budget, profile, shared) if question.entry else None
        if latest and latest[0] == turn and self._is_remembered(latest[1].context):
            return latest[1]
        query = question.text or ""
        _dispatcher.event(RetrievalStartEvent(str_or_query_bundle=query))
        context = run.memory.context(
            question.text,
            budget=budget,
            now=run.now(),
            previous=question.previous if question.text else None,
            exclude=[entry.event_id for entry in window],
            also_read=shared,
            profile=profile,
        )
        nodes = cited_nodes(context.hits, run)
        _dispatcher.event(RetrievalEndEvent(str_or_query_bundle=query, nodes=nodes))
        recalled = Recalled(context, run.day_of(run.present()) if context and query else None)
        self._latest = (turn, recalled) if turn else None
        return recalled

    def forget_turn(self) -> None:
        """Recall again at the next read."""
        self._latest = None

    def _is_remembered(self, context: Context) -> bool:
        events = (self._run.memory.scoped(hit.scope).get(hit.event_id) for hit in context.hits)
        return all(event and event.kind != "tombstone" for event in events)
