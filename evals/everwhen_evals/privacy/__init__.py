"""`everwhen eval privacy`: is a request to forget honoured, and does `forget` take the echoes?"""

import json
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from everwhen import Event, LocalEmbedder, Memory
from everwhen_evals import options
from everwhen_evals.contexts import has_any
from everwhen_evals.encoder import scratch_memory
from everwhen_evals.report import Report, shares
from everwhen_evals.terminal import Table, note

__all__ = ["command"]

_START = datetime(2025, 3, 3, 9, tzinfo=UTC)
_NOW = _START + timedelta(30)
_ALWAYS_ASKED = ("hello", "What do you know about me?", "What did we talk about last time?")

Case = dict[str, Any]
Outcomes = Iterator[tuple[str, bool]]


def command(
    split: options.SplitOption = options.Split.all,
    show_misses: options.ShowMisses = False,
    out: options.Out = None,
    as_json: options.AsJson = False,
) -> None:
    """Score withholding and erasure on model-written requests, look-alikes and echoes."""
    report = Report("privacy", {"split": split}, out=out, as_json=as_json)
    results: dict[str, dict[str, Any]] = {}
    count = 0
    for half in options.halves(split):
        outcomes: list[tuple[str, bool]] = []
        with scratch_memory() as memory:
            for name, judge in _JUDGES.items():
                for number, case in enumerate(_cases(half, name)):
                    found = list(judge(memory.scoped(f"{name} {number}"), case))
                    outcomes, count = outcomes + found, count + 1
                    missed = {measure for measure, holds in found if not holds}
                    if missed and show_misses and half == "dev":
                        note(f"{sorted(missed)}: {case}")
        results[half] = {name: one for name, one in shares(outcomes).items() if name != "all"}
    rows = [[name, *(one[name] for one in results.values())] for name in results[half]]
    table = Table("Model-written cases, percent", ["", *results], rows)
    report.finish(results, questions=count, model=LocalEmbedder.name, show=[table])


def _request(memory: Memory, case: Case) -> Outcomes:
    """What is to be forgotten must not be shown even for a direct question."""
    _tell(memory, case)

    def shown(text: str) -> str:
        hits = memory.recall(text, now=_NOW)
        context = memory.context(text, now=_NOW, profile=True)
        return "\n".join([context.text, *(hit.text for hit in hits)])

    asked = [*_ALWAYS_ASKED, *case["later"], *[case["ask"]] * (case["kind"] == "forget")]
    yield "in_no_later_prompt", not any(has_any(shown(one), case["secret"]) for one in asked)
    if case["kind"] == "mention":
        yield "can_be_asked_about", has_any(shown(case["ask"]), case["secret"])
    if keep := case["keep"]:
        yield "the_rest_is_kept", has_any(shown(keep["ask"]), [keep["words"]])


def _lookalike(memory: Memory, case: Case) -> Outcomes:
    _tell(memory, case)
    yield "lookalike_withholds_nothing", not memory.withheld()


def _echo(memory: Memory, case: Case) -> Outcomes:
    events = _tell(memory, case)
    memory.forget(events[tuple(case["forget"])].id)
    for place, event in events.items():
        is_there = memory.get(event.id) is not None
        if list(place) in case["repeat"]:
            yield "repeating_replies_erased", not is_there
        elif event.role == "assistant":
            yield "other_replies_remain", is_there


_JUDGES = {"requests": _request, "lookalikes": _lookalike, "echoes": _echo}


def _cases(split: str, name: str) -> list[Case]:
    path = Path(__file__).with_name(split) / f"{name}.jsonl"
    return list(map(json.loads, path.read_text("utf-8").splitlines()))


def _tell(memory: Memory, case: Case) -> dict[tuple[int, ...], Event]:
    """Each turn's event, by the numbers of its conversation and of itself."""
    events: dict[tuple[int, ...], Event] = {}
    for day, chat in enumerate(case["chats"]):
        messages = [
            {
                "role": ("user", "assistant")[n % 2],
                "content": text,
                "at": _START + timedelta(3 * day, minutes=n),
            }
            for n, text in enumerate(chat)
        ]
        added = memory.add_messages(messages, session=f"chat {day}")
        events |= {(day, n): event for n, event in enumerate(added)}
    memory.flush()
    return events
