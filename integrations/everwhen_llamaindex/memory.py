"""A LlamaIndex chat memory that writes every message through to everwhen."""

import uuid
from collections.abc import Callable, Collection
from typing import Any, NoReturn, Self, get_args

from llama_index.core.base.llms.types import ChatMessage
from llama_index.core.memory import BaseMemory
from llama_index.core.utils import get_tokenizer
from pydantic import ConfigDict, Field, PrivateAttr

from everwhen import Conversation, InvalidArgumentError, Memory
from everwhen_llamaindex import resuming
from everwhen_llamaindex.echoes import EchoFilter
from everwhen_llamaindex.messages import copied, role_of, text_of
from everwhen_llamaindex.options import AlsoRead, Now, positive
from everwhen_llamaindex.prompt import InsertMethod, Placement, lay_out
from everwhen_llamaindex.recaller import Recaller, current_question
from everwhen_llamaindex.thinking import Thinking, mend_scratchpad
from everwhen_llamaindex.transcript import Transcript
from everwhen_llamaindex.window import Tokenizer, newest_turns, size, whole_groups

_MOST_MESSAGES = 2_000
_FRAME_TOKENS = 32  # The date, and the messages that carry what is recalled.


class EverwhenMemory(BaseMemory):
    """The `memory=` of an agent or a chat engine, for one conversation of one scope.

    Every message is durable once it is put. `get` returns the user's profile, then the newest turns
    of the session with what everwhen recalls for the newest question. Make one with `from_memory`.
    """

    model_config = ConfigDict(arbitrary_types_allowed=True, extra="forbid")

    memory: Memory = Field(frozen=True)
    session: str = Field(default_factory=lambda: uuid.uuid4().hex, frozen=True)
    also_read: tuple[str, ...] | Callable[[], Collection[str]] = Field(default=(), frozen=True)
    budget: int = Field(default=1000, gt=0)
    token_limit: int = Field(default=30_000, gt=0)
    insert_method: InsertMethod = "system"
    profile: bool | float = Field(default=True, frozen=True)
    placement: Placement = "message"
    now: Any = Field(default=None, frozen=True)
    timezone: str | None = Field(default=None, frozen=True)
    # SimpleChatEngine looks for this name, to measure its own system prompt.
    tokenizer_fn: Tokenizer = Field(default_factory=get_tokenizer, exclude=True, repr=False)

    _transcript: Transcript = PrivateAttr()
    _recaller: Recaller = PrivateAttr()
    _echoes: EchoFilter = PrivateAttr()
    _thinking: Thinking = PrivateAttr(default_factory=Thinking)
    _instructions: list[ChatMessage] = PrivateAttr(default_factory=list)

    def model_post_init(self, context: Any, /) -> None:
        conversation = Conversation(
            self.memory,
            session=self.session,
            also_read=self.also_read,
            profile=self.profile,
            now=self.now,
            timezone=self.timezone,
        )
        self._transcript = Transcript(conversation, self.session)
        self._recaller, self._echoes = Recaller(conversation), EchoFilter(conversation)
        resuming.offer(self, self._reference)

    @classmethod
    def from_memory(
        cls,
        memory: Memory,
        *,
        session: str | None = None,
        also_read: AlsoRead = (),
        budget: int = 1000,
        token_limit: int = 30_000,
        insert_method: InsertMethod = "system",
        profile: bool | float = True,
        placement: Placement = "message",
        now: Now = None,
        timezone: str | None = None,
    ) -> Self:
        """A chat memory on `memory`'s scope, which must be a user's or `scoped("default")`.

        Args:
            session: Names the conversation, so that it goes on after a restart. None starts one.
            also_read: Further scopes to recall from, or a function that gives them for each turn.
            budget: The most tokens to recall for a turn, up to half of `token_limit`.
            token_limit: The most tokens in all. The turn in progress is never cut.
            insert_method: "user" adds no system message: all that is recalled opens the user's.
            profile: Whether every prompt has the standing part, or its share of `budget`.
            placement: "message" puts the standing part before the history and the recalled part
                beside the question, which keeps a cached prefix. "system" puts both before it.
            now: Stands in for the present, in recall and in recording. It may be a function.
            timezone: The user's IANA zone, if it is not `memory`'s.
        """
        if session is not None and not (isinstance(session, str) and session.strip()):
            raise InvalidArgumentError(
                f'session must be a name such as "chat-1", or None, not {session!r:.80}.'
            )
        if insert_method not in get_args(InsertMethod):
            raise InvalidArgumentError(
                f'insert_method must be "system" or "user", not {insert_method!r:.80}.'
            )
        # Here, since Pydantic would wrap its errors in one of its own.
        Conversation(
            memory,
            budget=budget,
            also_read=also_read,
            profile=profile,
            placement=placement,
            now=now,
            timezone=timezone,
        )
        return cls(
            memory=memory,
            session=session or uuid.uuid4().hex,
            also_read=also_read if callable(also_read) else tuple(also_read),
            budget=budget,
            token_limit=positive(token_limit, "token_limit"),
            insert_method=insert_method,
            profile=profile,
            placement=placement,
            now=now,
            timezone=timezone,
        )

    @classmethod
    def from_defaults(cls, **kwargs: Any) -> Self:
        """As `from_memory`, and takes a `chat_history` to start from."""
        history = kwargs.pop("chat_history", None)
        made = cls.from_memory(kwargs.pop("memory", None), **kwargs)
        if history:
            made.set(history)
        return made

    @classmethod
    def class_name(cls) -> str:
        return "EverwhenMemory"

    def to_dict(self, **kwargs: Any) -> dict[str, Any]:
        """What a saved workflow Context keeps: a digest that names this conversation."""
        return resuming.saved(self._reference)

    @classmethod
    def from_dict(cls, data: dict[str, Any], **kwargs: Any) -> BaseMemory:  # type: ignore[override]
        """What a restored Context holds: it finishes the saved run with that run's conversation."""
        return resuming.Resumed.from_dict(data)

    def get(self, input: str | ChatMessage | None = None, **kwargs: Any) -> list[ChatMessage]:
        """The messages for a prompt: the newest turns, with what is recalled for `input`."""
        history = whole_groups(self._transcript.read(_MOST_MESSAGES))
        self._transcript.was_asked()
        given = text_of(input) if isinstance(input, ChatMessage) else input
        question = current_question(history, given)

        room = self.token_limit - (kwargs.get("initial_token_count") or 0)
        room -= sum(size(message, self.tokenizer_fn) for message in self._instructions)
        budget = max(1, min(self.budget, room // 2))
        turn_start = history.index(question.entry) if question.entry else len(history)
        room -= budget + _FRAME_TOKENS
        window = newest_turns(history, room, self.tokenizer_fn, keep=turn_start)

        recalled = self._recaller.recall(question, window, budget)
        return lay_out(
            self._instructions,
            self._thinking.valid_in(window, recalled),
            recalled,
            self.placement,
            self.insert_method,
            window.index(question.entry) if question.entry else None,
        )

    async def aget(self, input: str | None = None, **kwargs: Any) -> list[ChatMessage]:
        """As `get`, off the event loop."""
        prompt = await super().aget(input, **kwargs)
        await mend_scratchpad(prompt)
        return prompt

    def get_all(self) -> list[ChatMessage]:
        """The whole history since the last `reset`, without recalled text."""
        history = [entry.message for entry in self._transcript.read()]
        return list(map(copied, self._instructions + history))

    def put(self, message: ChatMessage) -> None:
        """Remember a message, durably. A system message is kept by this object only."""
        self.put_messages([message])

    def put_messages(self, messages: list[ChatMessage]) -> None:
        """Remember messages, in order."""
        instructions, said = self._sorted(messages)
        self._transcript.append(said)
        if any(role_of(message) == "user" for message in said):
            self._recaller.forget_turn()  # A retry is a run of its own, with its own citations.
        self._instructions += [new for new in instructions if new not in self._instructions]

    def set(self, messages: list[ChatMessage]) -> None:
        """Replace the history. Known turns aren't stored again, and forgotten ones stay out."""
        instructions, said = self._sorted(messages)
        self._transcript.replace(said)
        self._instructions = instructions

    def reset(self) -> None:
        """Empty the history. Its turns can still be recalled; `forget_session` erases them."""
        self.set([])

    def __deepcopy__(self, memo: dict[int, Any] | None = None) -> Self:
        # Workflows copy their state; every copy must be the same conversation.
        return self

    def __getstate__(self) -> NoReturn:
        # The inherited method would delete what it can't pickle from the live object.
        raise TypeError("An EverwhenMemory can't be pickled. Make another on the same session.")

    @property
    def _reference(self) -> str:
        return resuming.reference(self.memory, self.session)

    def _sorted(self, messages: list[ChatMessage]) -> tuple[list[ChatMessage], list[ChatMessage]]:
        """The system messages, and the rest, both without the memory's own output."""
        for message in messages:
            if not isinstance(message, ChatMessage):
                raise InvalidArgumentError(
                    f"A message must be a ChatMessage, not a {type(message).__name__}. "
                    'Pass ChatMessage(role="user", content=...).'
                )
        cleaned = self._echoes.clean(messages)
        return (
            [message for message in cleaned if role_of(message) == "system" and message.blocks],
            [message for message in cleaned if role_of(message) != "system"],
        )
