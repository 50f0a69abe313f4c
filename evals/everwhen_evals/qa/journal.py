"""Keep each reply on disk as it comes, so that a failed run resumes without paying twice."""

import hashlib
import json
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from everwhen_evals.qa.endpoint import Reply


class Journal:
    """Replies by the digest of what was asked, as JSON Lines."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.Lock()
        self._replies: dict[str, Reply] = {}
        self._asking: dict[str, threading.Lock] = {}
        for line in path.read_bytes().splitlines() if path.exists() else []:
            with suppress(ValueError, TypeError, KeyError):  # A crash can cut the last line.
                record = json.loads(line)
                self._replies[record["digest"]] = Reply(**record["reply"])

    def once(self, request: object, ask: Callable[[], Reply]) -> Reply:
        """The kept reply to `request`, or else a new one."""
        digest = hashlib.sha256(json.dumps(request).encode()).hexdigest()
        with self._asking.setdefault(digest, threading.Lock()):
            if digest not in self._replies:
                self._keep(digest, ask())
            return self._replies[digest]

    def _keep(self, digest: str, reply: Reply) -> None:
        with self._lock:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._path.open("a", encoding="utf-8") as file:
                # The line break comes first, to end any line that was cut.
                file.write("\n" + json.dumps({"digest": digest, "reply": asdict(reply)}))
            self._replies[digest] = reply
