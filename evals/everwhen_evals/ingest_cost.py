"""Measure the processor time that an import takes for each byte, at two sizes of each format."""

import json
import random
import tempfile
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from everwhen import Memory

SCALE = 10

_REPEATS = 3
_APPENDED = 20
_START = datetime(2025, 3, 14, tzinfo=UTC)
_WORDS = "the a build test order fails passed review 42 config.py window line moved asked".split()


def _claude_code(number: int, at: datetime, text: str) -> str:
    call = f"toolu_{number // 4}"
    role, block = (
        ("user", {"type": "text", "text": text}),
        ("assistant", {"type": "tool_use", "id": call, "name": "Bash", "input": {"run": text}}),
        ("user", {"type": "tool_result", "tool_use_id": call, "content": text * 5}),
        ("assistant", {"type": "text", "text": text}),
    )[number % 4]
    about = {"type": role, "uuid": f"{number:032}", "parentUuid": None, "sessionId": "s"}
    message = {"role": role, "content": [block]}
    return json.dumps(about | {"timestamp": at.isoformat(), "message": message})


def _codex(number: int, at: datetime, text: str) -> str:
    call = f"call_{number // 4}"
    item = (
        {"type": "message", "role": "user", "content": [{"type": "input_text", "text": text}]},
        {"type": "custom_tool_call", "call_id": call, "name": "shell", "input": text},
        {"type": "custom_tool_call_output", "call_id": call, "output": text * 5},
        {"type": "message", "role": "assistant", "content": [{"type": "text", "text": text}]},
    )[number % 4]
    kind, payload = ("response_item", item) if number else ("session_meta", {"id": "s"})
    return json.dumps({"timestamp": at.isoformat(), "type": kind, "payload": payload})


def _json_lines(number: int, at: datetime, text: str) -> str:
    role = ("user", "assistant")[number % 2]
    return json.dumps({"role": role, "content": text, "timestamp": at.isoformat()})


def _csv(number: int, at: datetime, text: str) -> str:
    return f"user,{text},{at.isoformat()}" if number else "role,content,timestamp"


def _whatsapp(number: int, at: datetime, text: str) -> str:
    return f"{at:%d/%m/%y, %H:%M} - {('Ana', 'Ben')[number % 2]}: {text}"


_Line = Callable[[int, datetime, str], str]
_FORMATS: dict[str, tuple[str, _Line]] = {
    "Claude Code": ("session.jsonl", _claude_code),
    "Codex": ("rollout.jsonl", _codex),
    "JSON Lines": ("chat.jsonl", _json_lines),
    "CSV": ("chat.csv", _csv),
    "WhatsApp": ("chat.txt", _whatsapp),
}


def _lines(line: _Line, size: float, seed: int) -> list[bytes]:
    chance, lines = random.Random(seed), list[bytes]()
    while size > 0 or len(lines) <= 2 * _APPENDED:
        text = " ".join(chance.choices(_WORDS, k=80)) + "."
        lines.append(f"{line(len(lines), _START + timedelta(minutes=len(lines)), text)}\n".encode())
        size -= len(lines[-1])
    return lines


def _seconds(name: str, lines: list[bytes]) -> list[float]:
    """The time to import all but the last lines into a new store, and then those."""
    times = []
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch,
        Memory(Path(scratch, "store"), embedder=None) as memory,
    ):
        file = Path(scratch, name)
        for part in (lines[:-_APPENDED], lines[-_APPENDED:]):
            with file.open("ab") as opened:
                opened.writelines(part)
            # This thread's time alone: indexing goes on in the background.
            start = time.thread_time()
            memory.import_files(file)
            times.append(time.thread_time() - start)
    return times


def measure(megabytes: float, seed: int) -> dict[str, dict[str, Any]]:
    """For each format, the best of a few runs at each size."""
    costs = {}
    for kind, (name, line) in _FORMATS.items():
        per_mb, appended = [], []
        for scale in (1, SCALE):
            lines = _lines(line, megabytes * scale * 1e6, seed)
            first, again = zip(*(_seconds(name, lines) for _ in range(_REPEATS)), strict=True)
            per_mb.append(min(first) * 1e6 / sum(map(len, lines[:-_APPENDED])))
            appended.append(min(again) * 1000)
        costs[kind] = {
            "seconds_per_mb": round(per_mb[0], 4),
            "larger_seconds_per_mb": round(per_mb[1], 4),
            "ratio": round(per_mb[1] / max(per_mb[0], 1e-9), 2),
            "appended_ms": round(appended[0], 1),
            "larger_appended_ms": round(appended[1], 1),
        }
    return costs
