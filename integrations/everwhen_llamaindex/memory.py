"""A LlamaIndex chat memory that writes every message through to everwhen."""

import uuid
from collections.abc import Collection
from typing import Any, NoReturn, Self, get_args

from llama_index.core.base.llms.types import ChatMessage
from llama_index.core.memory import BaseMemory
from llama_index.core.utils import get_tokenizer
from pydantic import ConfigDict, Field, PrivateAttr

from everwhen import InvalidArgumentError, Memory
from everwhen_llamaindex import checks
from everwhen_llamaindex.echoes import EchoFilter
from everwhen_llamaindex.messages import copied, role_of, text_of
from everwhen_llamaindex.prompt import InsertMethod, lay_out
from everwhen_llamaindex.recaller import Recaller, current_question
from everwhen_llamaindex.transcript import Transcript
from everwhen_llamaindex.window import Tokenizer, newest_turns, size, whole_groups

_MOST_MESSAGES = 2_000


class EverwhenMemory(BaseMemory):
    """The `memory=` of an agent or a chat engine, for one conversation of one scope.

    Every message is durable once it is put. `get` returns what everwhen recalls for the newest
    question, then the newest turns of the session. Make one with `from_memory`.
    """

    model_config = ConfigDict(arbitrary_types_allowed=True, extra="forbid")

    # This field can't be serialized, on purpose. A workflow Context would carry a memory that can
    # into its next run, and ignore that run's `memory=`, even if it is another user's.
    memory: Memory = Field(frozen=True)
    session: str = Field(default_factory=lambda: uuid.uuid4().hex, frozen=True)
    also_read: tuple[str, ...] = Field(default=(), frozen=True)
    budget: int = Field(default=1000, gt=0)
    token_limit: int = Field(default=30_000, gt=0)
    insert_method: InsertMethod = "system"
    # SimpleChatEngine looks for this name, to measure its own system prompt.
    tokenizer_fn: Tokenizer = Field(default_factory=get_tokenizer, exclude=True, repr=False)

    _transcript: Transcript = PrivateAttr()
    _recaller: Recaller = PrivateAttr()
    _echoes: EchoFilter = PrivateAttr(default_factory=EchoFilter)
    _instructions: list[ChatMessage] = PrivateAttr(default_factory=list)

    def model_post_init(self, context: Any, /) -> None:
        self._transcript = Transcript(self.memory, self.session)
        self._recaller = Recaller(self.memory, list(self.also_read))

    @classmethod
    def from_memory(
        cls,
        memory: Memory,
        *,
        session: str | None = None,
        also_read: Collection[str] = (),
        budget: int = 1000,
        token_limit: int = 30_000,
        insert_method: InsertMethod = "system",
    ) -> Self:
        """A chat memory on `memory`'s scope.

        Args:
            session: Names the conversation, so that it goes on after a restart. None starts one.
            also_read: Further scopes to recall from. Nothing is written to them.
            budget: The most tokens to recall for a turn, up to half of `token_limit`.
            token_limit: The most tokens in all. The turn in progress is never cut.
            insert_method: Whether recalled text is a "system" message, or opens the "user" one.
        """
        if session is not None and not (isinstance(session, str) and session.strip()):
            raise InvalidArgumentError(
                f'session must be a name such as "chat-1", or None, not {session!r:.80}.'
            )
        if insert_method not in get_args(InsertMethod):
            raise InvalidArgumentError(
                f'insert_method must be "system" or "user", not {insert_method!r:.80}.'
            )
        return cls(
            memory=checks.memory(memory),
            session=session or uuid.uuid4().hex,
            also_read=tuple(checks.scopes(memory, also_read)),
            budget=checks.positive(budget, "budget"),
            token_limit=checks.positive(token_limit, "token_limit"),
            insert_method=insert_method,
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

    def get(self, input: str | ChatMessage | None = None, **kwargs: Any) -> list[ChatMessage]:
        """The messages for a prompt: what is recalled for `input`, then the newest turns."""
        history = whole_groups(self._transcript.read(_MOST_MESSAGES))
        given = text_of(input) if isinstance(input, ChatMessage) else input
        question = current_question(history, given)

        room = self.token_limit - (kwargs.get("initial_token_count") or 0)
        room -= sum(size(message, self.tokenizer_fn) for message in self._instructions)
        budget = max(1, min(self.budget, room // 2))
        turn_start = history.index(question.entry) if question.entry else len(history)
        window = newest_turns(history, room - budget, self.tokenizer_fn, keep=turn_start)

        return lay_out(
            self._instructions,
            [entry.message for entry in window],
            self._recaller.recall(question, window, budget),
            self.insert_method,
            window.index(question.entry) if question.entry else None,
        )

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

    def _sorted(self, messages: list[ChatMessage]) -> tuple[list[ChatMessage], list[ChatMessage]]:
        """The system messages, and the rest, both without the memory's own output."""
        for message in messages:
            if not isinstance(message, ChatMessage):
                raise InvalidArgumentError(
                    f"A message must be a ChatMessage, not a {type(message).__name__}. "
                    'Pass ChatMessage(role="user", content=...).'
                )
        cleaned = [message for message in map(self._echoes.clean, messages) if message]
        return (
            [message for message in cleaned if role_of(message) == "system" and message.blocks],
            [message for message in cleaned if role_of(message) != "system"],
        )
