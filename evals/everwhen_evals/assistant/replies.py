"""A distiller for the eval: a model's saved replies to the real prompts, or your own endpoint."""

import hashlib
import json
from pathlib import Path

from everwhen import EverwhenError
from everwhen_evals.qa.endpoint import Endpoint

_FOLDER = Path(__file__).with_name("replies")


def turns_digest(prompt: str) -> str:
    """What a saved reply is filed under: the words of the turns that it answers."""
    lines = prompt.rpartition("\nTurns:\n")[2].split("\n")
    said = json.dumps([json.loads(line)["text"] for line in lines])
    return hashlib.sha256(said.encode()).hexdigest()[:12]


class Counted:
    """Answers a life's prompts, and counts them."""

    def __init__(self, life: str, endpoint: Endpoint | None, model: str) -> None:
        self.calls = 0
        self._life, self._endpoint, self._model = life, endpoint, model
        self._saved = {} if endpoint else _saved("impersonal") | _saved(life)

    def __call__(self, prompt: str) -> str:
        self.calls += 1
        if self._endpoint is not None:
            with self._endpoint.connect() as client:
                return self._endpoint.ask(client, self._model, prompt).text
        if (reply := self._saved.get(turns_digest(prompt))) is None:
            raise EverwhenError(f"No reply is saved for some turns of {self._life}.")
        return reply


def _saved(name: str) -> dict[str, str]:
    lines = (_FOLDER / f"{name}.txt").read_text("utf-8").splitlines()
    return {digest: reply for digest, _, reply in (line.partition(" ") for line in lines)}
