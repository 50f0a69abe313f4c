"""Keep a turn's conversation from one hook to the next."""

import threading
import time
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

from langchain_core.messages import BaseMessage

from everwhen import Context, Conversation
from everwhen_langchain.messages import (
    as_notice,
    turn_start,
    waits_for_tools,
    without_words,
)
from everwhen_langchain.notices import is_from_model, is_notice
from everwhen_langchain.runs import Run

# A run that fails or is interrupted never says that it is over, so entries must lapse.
_MOST_TURNS = 1024
_IDLE_SECONDS = 600


@dataclass(eq=False)
class Turn:
    """A turn under way, as of its latest call of the model."""

    run: Run
    conversation: Conversation = field(init=False)
    context: Context | None = None
    shown: Sequence[BaseMessage] = ()
    hidden: set[str] = field(default_factory=set)
    reply: BaseMessage | None = None
    seen_at: float = field(default_factory=time.monotonic)

    @property
    def citations(self) -> list[str]:
        """Each citation in the prompt, once."""
        return (
            list(dict.fromkeys(hit.citation for hit in self.context.hits)) if self.context else []
        )

    def ending(self, state: Sequence[BaseMessage]) -> list[BaseMessage]:
        """What the model was last shown, and what has followed, as other middleware has left it."""
        if self.shown:
            seen = {message.id for message in self.shown}
            later = [message for message in state if message.id not in seen]
        else:
            # Another process called the model, or none did. Only a reply shows which.
            turn = state[turn_start(state) :]
            replies = [n for n, one in enumerate(turn) if one.type == "ai" and is_from_model(one)]
            later = list(turn[replies[-1] :]) if replies else []
        # A user's words that never reached the model may hold what a redactor would take out.
        spoken = (self._as_said(message) for message in later if message.type != "human")
        return [*self.shown, *spoken]

    def _as_said(self, message: BaseMessage) -> BaseMessage:
        reply = self.reply
        # Once the model has answered, a message in its answer's place is that answer rewritten.
        has_answered = reply is not None and not (waits_for_tools(reply) or is_notice(reply))
        if message.type == "ai" and not (has_answered or is_from_model(message)):
            return message if waits_for_tools(message) else as_notice(message)
        return without_words(message, self.hidden, reply)


class OpenTurns:
    """The turns under way in this process.

    They are not kept in the agent's state, which is checkpointed and streamed to clients: recalled
    text would outlive a `forget` there.
    """

    def __init__(self) -> None:
        self._turns: dict[Hashable, Turn] = {}
        self._lock = threading.Lock()

    def take(self, key: Hashable) -> Turn | None:
        """Remove a turn and return it, unless it has lapsed."""
        with self._lock:
            turn = self._turns.pop(key, None)
        return turn if turn and not _lapsed(turn) else None

    def keep(self, key: Hashable, turn: Turn) -> None:
        """Hold a turn for its next hook."""
        turn.seen_at = time.monotonic()
        with self._lock:
            self._turns[key] = turn
            while len(self._turns) > _MOST_TURNS or _lapsed(next(iter(self._turns.values()))):
                del self._turns[next(iter(self._turns))]


def turn_key(scope: str, run: Run, messages: Sequence[BaseMessage]) -> Hashable:
    """What tells the newest turn from those of other runs, for as long as it lasts."""
    asked = [message for message in messages if message.type == "human"]
    newest = asked[-1].id if asked else None
    # Without a thread or an id, only its first line tells a turn from one that runs beside it.
    opening = asked[-1].text.partition("\n")[0] if asked and not newest else None
    return scope, run.session, run.is_delegated, run.nodes[:-1], newest or len(asked), hash(opening)


def _lapsed(turn: Turn) -> bool:
    return time.monotonic() - turn.seen_at > _IDLE_SECONDS
