"""Measurements that need a new process: this file is also the script that makes them.

It imports everwhen only inside a probe, so that the import is timed and weighed with the rest.
"""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

Probe = Callable[..., dict[str, Any]]
Pairs = list[tuple[str, str]]

_SETTLING_QUESTION = "What did I tell you about my plans?"


def timed(call: Callable[..., object], *arguments: Any, **options: Any) -> float:
    """The seconds that one call takes."""
    started = time.perf_counter()
    call(*arguments, **options)
    return time.perf_counter() - started


def python(*arguments: str, given: str = "", environment: dict[str, str] | None = None) -> str:
    """What a new Python prints. Its stderr is the user's."""
    from everwhen import EverwhenError

    command = [sys.executable, "-P", *arguments]
    ended = subprocess.run(
        command, input=given, stdout=subprocess.PIPE, encoding="utf-8", env=environment
    )
    if ended.returncode:
        raise EverwhenError(f"A measuring process ended with status {ended.returncode}.")
    return ended.stdout


def run(probe: Probe, checkout: Path | None = None, **arguments: Any) -> dict[str, Any]:
    """Call a probe in a new process, with the everwhen of another `checkout` if one is given."""
    environment = None
    if checkout is not None:
        folders = (str(checkout.resolve() / name) for name in ("plugin", "evals"))
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(folders)}
    given = json.dumps(arguments)
    return dict(json.loads(python(__file__, probe.__name__, given=given, environment=environment)))


def build(folder: str, data: str, turns: int = 0, scopes: int = 0) -> dict[str, Any]:
    """Fill the default scope with `turns` turns, or `scopes` scopes with a session each."""
    from everwhen import Memory
    from everwhen_evals.data.cases import remember
    from everwhen_evals.encoder import cached_embedder
    from everwhen_evals.speed.workload import endless_sessions
    from everwhen_evals.terminal import progress

    holds = {"turns": 0, "sessions": 0, "repeated_turns": 0, "text_bytes": 0}
    started = time.perf_counter()
    with Memory(folder, embedder=cached_embedder()) as memory:
        for whole, repeated in progress(endless_sessions(Path(data)), "Sessions written"):
            session = (
                whole if scopes else replace(whole, turns=whole.turns[: turns - holds["turns"]])
            )
            remember(memory.scoped(f"user {holds['sessions']}") if scopes else memory, [session])
            holds["sessions"] += 1
            holds["turns"] += len(session.turns)
            holds["repeated_turns"] += len(session.turns) * repeated
            holds["text_bytes"] += sum(len(t.text.encode(errors="replace")) for t in session.turns)
            if holds["turns"] == turns or holds["sessions"] == scopes:
                break
        memory.flush()
        memory.recall(_SETTLING_QUESTION)
    cost = {"build_seconds": round(time.perf_counter() - started, 1), "build_peak_mb": _peak_mb()}
    return {"holds": holds, "cost": cost}


def settle(folder: str) -> dict[str, Any]:
    """Let a kept store catch up with this version of everwhen, as its last user would have."""
    from everwhen import Memory
    from everwhen_evals.encoder import cached_embedder

    with Memory(folder, embedder=cached_embedder()) as memory:
        memory.flush()
        memory.recall(_SETTLING_QUESTION)
    return {}


def ask(folder: str, questions: Pairs, turns: Pairs) -> dict[str, Any]:
    """Time import, open and first answer together; then each question, after its turn if any."""
    started = time.perf_counter()
    from everwhen import LocalEmbedder, Memory

    with Memory(folder, embedder=LocalEmbedder()) as memory:
        memory.recall(_SETTLING_QUESTION)
        reopen = time.perf_counter() - started
        memory.flush()
        seconds = [timed(_step, memory, one, turns[n : n + 1]) for n, one in enumerate(questions)]
        memory.flush()
        return {"reopen_seconds": reopen, "seconds": seconds, "peak_mb": _peak_mb()}


def visit(folder: str, questions: Pairs, turns: Pairs) -> dict[str, Any]:
    """Add a turn and ask a question in each scope, counting open files after each."""
    from everwhen import LocalEmbedder, Memory

    seconds, files = [], []
    with Memory(folder, embedder=LocalEmbedder()) as memory:
        for n, (name, turn) in enumerate(zip(memory.scopes(), turns, strict=True)):
            seconds.append(timed(_step, memory.scoped(name), questions[n % len(questions)], [turn]))
            files.append(_open_files())
        memory.flush()
        most = max(*files, _open_files()) or None
        return {"seconds": seconds, "peak_mb": _peak_mb(), "open_files": most}


def _step(memory: Any, question: tuple[str, str], turns: Pairs) -> None:
    text, now = question
    for said, role in turns:
        memory.add(said, role=role, session="new", at=now)
    memory.recall(text, now=now)


def _open_files() -> int:
    """Zero where the system doesn't list them."""
    listing = Path("/dev/fd")
    return sum(1 for _ in listing.iterdir()) - 1 if listing.is_dir() else 0


def _peak_mb() -> int | None:
    if sys.platform == "linux":
        # Here getrusage would count the parent's memory too.
        status = Path("/proc/self/status").read_text("utf-8")
        return round(int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6)
    if sys.platform == "darwin":
        import resource

        return round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6)
    return None


if __name__ == "__main__":
    try:
        print(json.dumps(globals()[sys.argv[1]](**json.load(sys.stdin))))
    except KeyboardInterrupt:
        sys.exit(130)
