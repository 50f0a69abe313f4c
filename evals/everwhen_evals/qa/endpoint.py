"""Call an OpenAI-compatible chat endpoint, backing off when it is busy."""

import os
from dataclasses import dataclass
from time import perf_counter, sleep
from typing import Any

import httpx

from everwhen import EverwhenError, InvalidArgumentError
from everwhen_evals.provenance import portable

KEY_VARIABLE = "EVERWHEN_QA_API_KEY"

_ATTEMPTS = 7
_LONGEST_WAIT = 120.0


@dataclass(frozen=True)
class Reply:
    """What a model said, and its cost. Tokens are None if the endpoint doesn't count them."""

    text: str
    seconds: float
    prompt_tokens: int | None
    completion_tokens: int | None


class Endpoint:
    """The endpoint under a base URL, such as `http://localhost:11434/v1`."""

    def __init__(self, url: str, flag: str = "--qa-url") -> None:
        self._flag = flag
        try:
            base = httpx.URL(url)
        except httpx.InvalidURL:
            base = httpx.URL()
        if base.scheme not in ("http", "https") or not base.host:
            raise InvalidArgumentError(f"{flag} must be a URL such as http://localhost:11434/v1.")
        path = base.path.rstrip("/").removesuffix("/chat/completions")
        self._url = base.copy_with(path=f"{path}/chat/completions")
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        self._no_temperature: set[str] = set()

    def connect(self) -> httpx.Client:
        """A client for `ask`, which the caller closes."""
        headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        return httpx.Client(headers=headers, timeout=httpx.Timeout(300, connect=15))

    def ask(self, client: httpx.Client, model: str, prompt: str) -> Reply:
        """One completion. Busy and broken replies are tried again, after ever longer waits."""
        body = {"model": model, "messages": [{"role": "user", "content": prompt}]}
        for attempt in range(1, _ATTEMPTS + 1):
            sampling = {} if model in self._no_temperature else {"temperature": 0}
            start, wait = perf_counter(), 2.0 ** (attempt - 1)
            try:
                response = client.post(self._url, json=body | sampling)
            except httpx.HTTPError as error:
                fault = f"{type(error).__name__}: {error}"
            else:
                if response.is_success:
                    return self._reply(response, perf_counter() - start)
                fault = f"HTTP {response.status_code}: {response.text}"
                if response.status_code == 400 and sampling and "temperature" in response.text:
                    self._no_temperature.add(model)  # Reasoning models refuse any temperature.
                    continue
                if response.status_code not in (408, 429) and not response.is_server_error:
                    break
                asked = response.headers.get("retry-after", "")
                wait = float(asked) if asked.isdecimal() else wait
            if attempt < _ATTEMPTS:
                sleep(min(wait, _LONGEST_WAIT))
        raise self._failure(fault)

    def _reply(self, response: httpx.Response, seconds: float) -> Reply:
        try:
            body: Any = response.json()
            text, usage = body["choices"][0]["message"]["content"], body.get("usage") or {}
            return Reply(
                str(text or ""), seconds, usage.get("prompt_tokens"), usage.get("completion_tokens")
            )
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise self._failure(f"this is no chat completion: {response.text}") from error

    def _failure(self, fault: str) -> EverwhenError:
        fault = fault.replace(self._key, "[key]") if self._key else fault
        return EverwhenError(
            f"{portable(str(self._url))} failed ({fault:.300}). Check {self._flag}, the models' "
            f"names and {KEY_VARIABLE}. Replies so far are kept: the same command resumes."
        )
