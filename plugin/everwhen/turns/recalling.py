"""Find what a turn asks, and tell when what was recalled for it may no longer be shown."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from everwhen.memory import Memory
from everwhen.model.events import Event
from everwhen.model.results import Context
from everwhen.turns.said import Said, questions, turn_start

# Another host stamps its erasures by its own clock.
_CLOCK_SKEW = timedelta(minutes=5)


@dataclass(frozen=True)
class Recollection:
    """What was recalled, for which turn and settings, and when the recall began."""

    context: Context
    made_for: Hashable
    made_at: datetime

    def cites_forgotten(self, memory: Memory) -> bool:
        """Whether any of it has been erased since."""
        cited: dict[str, set[str]] = {}
        for hit in self.context.hits:
            cited.setdefault(hit.scope, set()).add(hit.event_id)
        for name, ids in cited.items():
            scope = memory.scoped(name)
            erasures = scope.events(kind="tombstone", last=1) if len(ids) > 1 else []
            is_recent = any(one.recorded_at > self.made_at - _CLOCK_SKEW for one in erasures)
            # A forgotten scope shows no tombstone, so one event is looked up in any case.
            found = map(scope.get, ids if is_recent else [min(ids)])
            if any(event is None or event.kind == "tombstone" for event in found):
                return True
        return False


def request_of(window: Sequence[Said], logged: Sequence[Event]) -> tuple[str | None, str | None]:
    """What the newest turn asks, and what the user said before it.

    `logged` are the session's questions, for when a summary has replaced them or none were sent.
    """
    turn = window[turn_start(window) :]
    count = len(questions(turn)) or 1
    asked = [said.text for said in questions(window)[-count - 1 :]]
    if not asked and (tasks := [said.text for said in turn if said.role == "user"]):
        return tasks[-1] or None, None
    if len(asked) < 2:
        texts = [event.text for event in logged[-2:]]
        asked = [*texts[:-1], *asked] if asked else texts
    previous = asked[-count - 1] if len(asked) > count else None
    return "\n".join(asked[-count:]).strip() or None, previous or None
