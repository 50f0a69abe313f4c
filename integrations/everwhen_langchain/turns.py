"""Keep what a turn has recorded and recalled from one hook to the next."""

import threading
import time
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

from langchain_core.messages import BaseMessage

from everwhen_langchain.messages import from_user, text_of, turn_start
from everwhen_langchain.recalling import Recollection
from everwhen_langchain.recording import Recording
from everwhen_langchain.runs import Run
from everwhen_langchain.thinking import Thinking
from everwhen_langchain.tools import memory_tool_names

# A run that fails or is interrupted never says that it is over, so entries must lapse.
_MOST_TURNS = 1024
_IDLE_SECONDS = 600


@dataclass
class Turn:
    """A turn under way. All of it can be worked out again from the log."""

    recording: Recording
    memory_tools: set[str] = field(default_factory=memory_tool_names)
    recollection: Recollection | None = None
    thinking: Thinking = field(default_factory=Thinking)
    shared: tuple[str, ...] = ()
    seen_at: float = field(default_factory=time.monotonic)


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


def turn_key(scope: str, run: Run, window: Sequence[BaseMessage]) -> Hashable:
    """What names the window's last turn for as long as that turn lasts."""
    start = turn_start(window)
    opening = from_user(window[start:])[-1:] or window[start : start + 1]
    names = ((message.id or start, hash(text_of(message))) for message in opening)
    return scope, run.session, run.is_delegated, *names


def _lapsed(turn: Turn) -> bool:
    return time.monotonic() - turn.seen_at > _IDLE_SECONDS
