"""Conversation: memories for each prompt of a chat, and a record of each turn, in any framework."""

import logging
import threading
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from typing import Any, get_args

from everwhen.memory import Memory
from everwhen.model import checks
from everwhen.model.errors import InvalidArgumentError
from everwhen.model.events import Event
from everwhen.model.results import Context
from everwhen.model.times import When
from everwhen.process.threads import writing
from everwhen.text.echoes import date_line
from everwhen.tools import MemoryTools
from everwhen.turns import branches, echoes, placing
from everwhen.turns.branches import History
from everwhen.turns.calls import CallFilter, is_memory_call
from everwhen.turns.placing import Placement
from everwhen.turns.prompt import Prompt
from everwhen.turns.recalling import Recollection, request_of
from everwhen.turns.recording import Recording
from everwhen.turns.said import Reader, Said, listed, questions, turn_start
from everwhen.turns.thinking import Thinking

_logger = logging.getLogger("everwhen")


@dataclass(eq=False)
class _Turn:
    """A turn under way. All of it can be worked out again from the log."""

    name: Hashable
    recording: Recording
    today: date
    length: int = 0
    thinking: Thinking = field(default_factory=Thinking)


class Conversation:
    """One chat of one user: `prepare` each prompt, and `record` each reply.

    Messages are those of OpenAI's or Anthropic's SDK, or of LangChain. A turn is recorded once,
    however often the history is resent, also by a new object in another process. A failed write
    raises. A failed recall is logged, and the turn goes on without memories.

    Args:
        memory: The user's scope. To share the default one, pass `memory.scoped("default")`.
        session: Names the conversation. Without it, an edited or regenerated turn can't be known.
        budget: The most tokens to add to a prompt.
        also_read: Shared scopes to recall from too, or a function that gives them for each turn.
        profile: Adds the standing part after the system prompt, as in `Memory.context`.
        placement: Where the recalled part goes: after the user's newest "message", with today's
            date, or at the end of the "system" prompt.
        ignore_tools: Names of tools whose calls and results are not recorded.
        keep_tools: Names of your own tools that could be taken for memory tools, which are never
            recorded.
        now: Stands in for the present, in recall and in recording. It may be a function.
        timezone: The user's IANA zone, if it is not `memory`'s.
        history: What the messages hold. With the "recent" turns or the "whole" chat, recorded
            turns that they have left behind are set aside. Nothing follows from a "partial" one.
        delegated: Whether a model wrote the user's messages, as for a sub-agent.
    """

    def __init__(
        self,
        memory: Memory,
        *,
        session: str | None = None,
        budget: int = 1000,
        also_read: Collection[str] | Callable[[], Collection[str]] = (),
        profile: bool | float = True,
        placement: Placement = "message",
        ignore_tools: Collection[str] = (),
        keep_tools: Collection[str] = (),
        now: When | Callable[[], When | None] | None = None,
        timezone: str | None = None,
        history: History = "recent",
        delegated: bool = False,
    ) -> None:
        self._memory = _user_scope(memory, timezone)
        self._session = checks.optional_name(session, "session")
        self._budget = checks.positive(budget, "budget")
        self._also_read = also_read if callable(also_read) else checks.names(also_read, "also_read")
        self._profile = profile if profile is True else checks.share(profile, "profile")
        self._placement = checks.choice(placement, "placement", get_args(Placement))
        self._ignore_tools = checks.names(ignore_tools, "ignore_tools")
        self._keep_tools = checks.names(keep_tools, "keep_tools")
        self._now = now if now is None or callable(now) else self._moment(now)
        checks.choice(history, "history", get_args(History))
        self._history: History = "partial" if session is None or delegated else history
        self._is_delegated = bool(delegated)
        self._reader = Reader()
        self._turn: _Turn | None = None
        self._recollection: Recollection | None = None
        self._lock = threading.Lock()

    @property
    def memory(self) -> Memory:
        """The user's scope, in their zone."""
        return self._memory

    @property
    def now(self) -> datetime:
        """The present, or what stands in for it, in the user's zone."""
        return self._moment(self._now() if callable(self._now) else self._now)

    @property
    def also_read(self) -> tuple[str, ...]:
        """The further scopes that are read at present."""
        given = self._also_read
        return checks.names(given(), "also_read") if callable(given) else given

    @property
    def tools(self) -> MemoryTools:
        """The memory tools, for this user at the present time."""
        return MemoryTools(self._memory, also_read=self.also_read, now=self.now)

    def prepare(
        self,
        messages: Sequence[Any] | str,
        *,
        said: Sequence[Any] | None = None,
        redact: Callable[[str], str] | None = None,
    ) -> Prompt:
        """Record the newest turn so far, and return the messages with what is remembered.

        The given messages are not changed. Call it before each call of the model.

        Args:
            said: The conversation itself, if `messages` also hold text that nobody said. In it, a
                dict with `"notice": True` keeps its place and is not recorded.
            redact: Rewrites the remembered text before it is placed.
        """
        prompt = listed(messages)
        history = prompt if said is None else listed(said, "said")
        if any(map(placing.was_extended, history)):
            prompt = placing.without_added(prompt)
        with self._lock:
            shown = self._reader.read(prompt)
            window = shown if said is None else self._reader.read(history)
            turn = self._take_turn(window)
            turn.recording.write(window, self._call_filter(), self.now)
            self._turn = turn
            context = self._recall(turn, window, shown)
            standing, added = context.text, ""
            place = placing.newest_request(prompt, shown)
            if context and self._placement == "message":
                standing = context.standing
                added = f"{date_line(turn.today)}\n{context.recalled}".strip()
            if redact:
                standing, added = (text and redact(text) for text in (standing, added))
            if place is None:
                standing, added = f"{standing}\n{added}".strip(), ""
            elif added:
                prompt[place] = placing.extended(prompt[place], added)
            prompt = turn.thinking.valid_in(placing.with_standing(prompt, standing))
        return Prompt(prompt, context, added)

    def record(self, messages: Sequence[Any]) -> list[Event]:
        """Record what is new in the newest turn. Give it the history with the reply at its end."""
        with self._lock:
            window = self._reader.read(listed(messages))
            turn = self._take_turn(window)
            written = turn.recording.write(window, self._call_filter(), self.now, is_reply=True)
            if window and not window[-1].is_answer:
                self._turn = turn
        return written

    def context(
        self,
        question: str | None,
        *,
        previous: str | None = None,
        exclude: Collection[str] = (),
        budget: int | None = None,
        turn: Hashable = None,
    ) -> Context:
        """What is remembered for a question, for an adapter that lays out its own prompt.

        It is recalled once for as long as `turn` names the same turn, unless some of it is erased.
        """
        latest, began = self._recollection, datetime.now(UTC)
        made_for = (turn, budget, shared := self.also_read)
        try:
            is_kept = latest and turn is not None and latest.made_for == made_for
            if latest and is_kept and not latest.cites_forgotten(self._memory):
                return latest.context
            context = self._memory.context(
                question,
                budget=budget or self._budget,
                now=self.now,
                previous=previous if question else None,
                exclude=exclude,
                also_read=shared,
                profile=self._profile,
            )
        except Exception:
            _logger.warning("Recall failed, so this turn goes on without memories.", exc_info=True)
            context = Context()
        self._recollection = Recollection(context, made_for, began)
        return context

    def set_aside(self, events: Iterable[Event]) -> None:
        """Stop remembering messages of this session as current, as for an abandoned branch."""
        own = (event for event in events if event.session == self._session)
        if markers := branches.markers(own):
            self._memory.add_messages(markers, session=self._session)

    def is_memory_call(self, name: str, arguments: object, result: str | None = None) -> bool:
        """Whether a call is to a memory tool, and not to a tool of yours with the same name."""
        return is_memory_call(self.tools, name, arguments, result)

    @staticmethod
    def without_memories(text: str) -> str:
        """What a model or a tool wrote, less the remembered text that it repeats."""
        return echoes.without_memories(text)

    aprepare = writing(prepare)
    arecord = writing(record)

    def _moment(self, now: object) -> datetime:
        return self._memory._clock.moment(now, "now")

    def _call_filter(self) -> CallFilter:
        tools = MemoryTools(self._memory, now=self.now)
        return CallFilter(tools, self._ignore_tools, self._keep_tools)

    def _take_turn(self, window: Sequence[Said]) -> _Turn:
        """The window's newest turn. It is no longer held, so a failed write starts it afresh."""
        start = turn_start(window)
        opening = questions(window[start:])[-1:] or window[start : start + 1]
        spoken = len(questions(window))
        name = tuple((said.key or spoken, hash(said.text)) for said in opening)
        held, self._turn = self._turn, None
        length = len(window) - start
        # A turn that has grown shorter is being run again.
        if held and held.name == name and held.length <= length:
            held.length = length
            return held
        recording = Recording(
            self._memory, self._session, window, self._history, self._is_delegated
        )
        return _Turn(name, recording, self.now.date(), length)

    def _recall(self, turn: _Turn, window: Sequence[Said], shown: Sequence[Said]) -> Context:
        transcript = turn.recording.transcript
        is_own_session = self._session is not None and not self._is_delegated
        question, previous = request_of(window, transcript.questions() if is_own_session else [])
        known = [*transcript.shown_in(shown, transcript.current()), *turn.recording.rejected]
        return self.context(
            question,
            previous=previous,
            exclude={event.id for event in known},
            budget=self._budget,
            turn=turn,
        )


def _user_scope(memory: object, timezone: str | None) -> Memory:
    if not isinstance(memory, Memory):
        found = f"{type(memory).__module__}.{type(memory).__qualname__}"
        raise InvalidArgumentError(
            f"memory must be an everwhen.Memory, not {found}. "
            'Pass one such as everwhen.Memory("./memory").scoped("alice").'
        )
    if memory._only_scope is None:
        raise InvalidArgumentError(
            "memory names no user, so every conversation would share what any of them says. Pass "
            'memory.scoped(user_id), or memory.scoped("default") if there is only one user.'
        )
    return memory if timezone is None else memory.scoped(memory.scope, timezone=timezone)
