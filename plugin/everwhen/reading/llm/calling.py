"""Call the application's model, whatever its kind, and get one JSON object from its reply."""

import asyncio
import inspect
import json
import queue
import re
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from pydantic import BaseModel

from everwhen.model.errors import DistillerError

TIMEOUT_SECONDS = 120.0

_THOUGHT = re.compile(r"(?s)\A.*</think(?:ing)?>")
_KEYS = ("statements", "observations")


class Caller:
    """An async model always runs on one loop, since its client's connections belong to that."""

    def __init__(self, ask: Callable[[str], Any]) -> None:
        self._ask = ask
        self._loop: asyncio.AbstractEventLoop | None = None
        self._starting = threading.Lock()

    def reply(self, prompt: str) -> object:
        """A call can't be cancelled, so one that hangs is left behind on a daemon thread."""
        outcome: queue.SimpleQueue[tuple[object, Exception | None]] = queue.SimpleQueue()

        def run() -> None:
            try:
                outcome.put((self._awaited(self._ask(prompt)), None))
            except Exception as error:  # It is the user's model, and may raise anything.
                outcome.put((None, error))

        threading.Thread(target=run, name="everwhen-distiller-call", daemon=True).start()
        try:
            reply, error = outcome.get(timeout=TIMEOUT_SECONDS)
        except queue.Empty:
            error = TimeoutError(f"no reply within {TIMEOUT_SECONDS:g} seconds")
        if error is not None:
            raise DistillerError("The distiller failed.") from error
        return reply

    def close(self) -> None:
        """End the loop, if there is one."""
        if self._loop is not None:
            with suppress(RuntimeError):  # It has ended already.
                self._loop.call_soon_threadsafe(self._loop.stop)

    def _awaited(self, reply: object) -> object:
        if not inspect.iscoroutine(reply):
            return reply
        with self._starting:
            if self._loop is None:
                self._loop = asyncio.new_event_loop()
                name = "everwhen-distiller-loop"
                threading.Thread(target=_serve, args=[self._loop], name=name, daemon=True).start()
        return asyncio.run_coroutine_threadsafe(reply, self._loop).result()


def _serve(loop: asyncio.AbstractEventLoop) -> None:
    loop.run_forever()
    loop.close()


def answer_in(reply: Any) -> Mapping[str, Any]:
    """From text, a message, a tool call or structured output. Raise ValueError if there is none."""
    if isinstance(reply, Mapping):
        return answer_in(reply["parsed"] or reply["raw"]) if "parsed" in reply else reply
    if calls := getattr(reply, "tool_calls", None):
        return answer_in(calls[0]["args"] if isinstance(calls[0], Mapping) else None)
    if isinstance(reply, BaseModel) and not hasattr(reply, "text"):
        return reply.model_dump(mode="json")
    text, decoder = _THOUGHT.sub("", str(getattr(reply, "text", reply))), json.JSONDecoder()
    for opening in re.finditer(rf'\{{\s*"(?:{"|".join(_KEYS)})"', text):
        with suppress(ValueError):
            return dict(decoder.raw_decode(text, opening.start())[0])
    raise ValueError("its reply holds no JSON object with statements")
