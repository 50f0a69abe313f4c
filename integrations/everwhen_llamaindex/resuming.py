"""Let a workflow Context that was saved in the middle of a run find its conversation again."""

import hashlib
import itertools
import json
import threading
from typing import Any, Self
from weakref import WeakValueDictionary

from llama_index.core.base.llms.types import ChatMessage
from llama_index.core.memory import BaseMemory
from pydantic import PrivateAttr

from everwhen import InvalidArgumentError, Memory

# The chat memories that this process holds, by their reference and the order of their making.
_held: WeakValueDictionary[tuple[str, int], BaseMemory] = WeakValueDictionary()
_order = itertools.count()
_lock = threading.Lock()


def reference(memory: Memory, session: str) -> str:
    """Names a store, a scope and a session, and gives no way into them."""
    return hashlib.sha256(json.dumps([repr(memory), session]).encode()).hexdigest()


def saved(conversation: str) -> dict[str, Any]:
    """A reference as a Context keeps it."""
    return {"class_name": "EverwhenMemory", "conversation": conversation}


def offer(chat: BaseMemory, conversation: str) -> None:
    """Let saved runs go on with this memory, for as long as the application holds it."""
    with _lock:
        _held[conversation, next(_order)] = chat


class Resumed(BaseMemory):
    """Stands for the memory of a saved run, and passes every call on to it."""

    conversation: str
    _found: BaseMemory | None = PrivateAttr(default=None)

    def __bool__(self) -> bool:
        # A new run keeps its Context's memory if that is true, and would then ignore its own
        # `memory=`, even if that is another user's. A resumed run never asks.
        return False

    def __deepcopy__(self, memo: dict[int, Any] | None = None) -> Self:
        return self

    @classmethod
    def from_defaults(cls, **kwargs: Any) -> Self:
        return cls(**kwargs)

    @classmethod
    def from_dict(cls, data: dict[str, Any], **kwargs: Any) -> Self:
        restored = cls(conversation=data["conversation"])
        restored._find()  # Now, while `run` still holds a `memory=` that nothing else does.
        return restored

    def to_dict(self, **kwargs: Any) -> dict[str, Any]:
        return saved(self.conversation)

    def get(self, input: str | None = None, **kwargs: Any) -> list[ChatMessage]:
        return self._chat().get(input, **kwargs)

    async def aget(self, input: str | None = None, **kwargs: Any) -> list[ChatMessage]:
        return await self._chat().aget(input, **kwargs)

    def get_all(self) -> list[ChatMessage]:
        return self._chat().get_all()

    def put(self, message: ChatMessage) -> None:
        self._chat().put(message)

    def put_messages(self, messages: list[ChatMessage]) -> None:
        self._chat().put_messages(messages)

    def set(self, messages: list[ChatMessage]) -> None:
        self._chat().set(messages)

    def reset(self) -> None:
        self._chat().reset()

    def _find(self) -> BaseMemory | None:
        if self._found is None:
            with _lock:
                alike = [chat for key, chat in _held.items() if key[0] == self.conversation]
            self._found = alike[-1] if alike else None
        return self._found

    def _chat(self) -> BaseMemory:
        if (chat := self._find()) is None:
            raise InvalidArgumentError(
                "This run was saved with an EverwhenMemory that this process does not hold. Pass "
                "run() a memory= on the same store, scope and session."
            )
        return chat
