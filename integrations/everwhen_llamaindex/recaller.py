"""Find the question that a chat is on, and recall for it once."""

import logging
from typing import NamedTuple

from everwhen import Context, Memory
from everwhen_llamaindex.messages import calls_of, role_of, text_of
from everwhen_llamaindex.transcript import Entry

logger = logging.getLogger("everwhen.llamaindex")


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


class Recaller:
    """Recalls once a turn, though an agent reads its memory before and after every tool call."""

    def __init__(self, memory: Memory, also_read: list[str]) -> None:
        self._memory = memory
        self._also_read = also_read
        self._latest: tuple[tuple[str, int], Context] | None = None

    def recall(self, question: Question, window: list[Entry], budget: int) -> str:
        """Text for the prompt, without what the window holds. Empty if recall fails."""
        try:
            return self._context(question, window, budget).text
        except Exception:
            logger.warning("Recall failed, so this turn goes on without memories.", exc_info=True)
            return ""

    def _context(self, question: Question, window: list[Entry], budget: int) -> Context:
        turn = (question.entry.event_id, budget) if question.entry else None
        latest = self._latest
        if latest and latest[0] == turn and self._is_remembered(latest[1]):
            return latest[1]
        context = self._memory.context(
            question.text,
            budget=budget,
            previous=question.previous if question.text else None,
            exclude=[entry.event_id for entry in window],
            also_read=self._also_read,
        )
        self._latest = (turn, context) if turn else None
        return context

    def _is_remembered(self, context: Context) -> bool:
        events = (self._memory.scoped(hit.scope).get(hit.event_id) for hit in context.hits)
        return all(event and event.kind != "tombstone" for event in events)
