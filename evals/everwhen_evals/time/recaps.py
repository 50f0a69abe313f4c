"""Ask for recaps of LoCoMo's conversations, in model-written wording."""

import random
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from everwhen_evals.data.cases import Case, Session, remember
from everwhen_evals.encoder import scratch_memory

_WORDS = "zero one two three four five six seven eight nine".split()
_NTHS = "zeroth first second third fourth fifth sixth seventh eighth ninth".split()
_AFTER = timedelta(minutes=50)


class Asking(NamedTuple):
    """The words for a wording's placeholders, when it is asked, and the sessions that it means."""

    words: dict[str, object]
    now: datetime
    meant: Sequence[Session]


def measure(case: Case, split: str, seed: int) -> Iterator[tuple[str, bool, str]]:
    """For each wording: its kind, whether four in five messages are from the span, and how."""
    chance = random.Random(f"{seed} {case.id}")
    written = (Path(__file__).with_name("data") / f"recaps_{split}.txt").read_text("utf-8")
    with scratch_memory() as memory:
        remember(memory, case.sessions)
        memory.flush()
        for kind, wording in (line.split(" ||| ") for line in written.splitlines() if line.strip()):
            words, now, meant = _asking(kind, case.sessions, chance)
            context = memory.context(text := wording.format(**words), now=now)
            shown = [hit.session for hit in context.hits if hit.kind == "message"]
            inside = sum(session in {one.id for one in meant} for session in shown)
            yield (
                kind,
                bool(shown) and 5 * inside >= 4 * len(shown),
                f"{text} ({now:%a %F}): {context.text[:200]}",
            )


def _asking(kind: str, sessions: Sequence[Session], chance: random.Random) -> Asking:
    end, n = sessions[-1].at + _AFTER, chance.randint(2, 6)
    # A date with no year means the last one.
    place = chance.choice(
        [i for i, one in enumerate(sessions[:-2]) if end - one.at < timedelta(330)]
    )
    first, last, has_year = sessions[place].at, sessions[place + 2].at, chance.random() < 0.5

    def between(start: datetime, until: datetime) -> list[Session]:
        return [one for one in sessions if start.date() <= one.at.date() <= until.date()]

    def date(at: datetime) -> str:
        return f"{at.day} {at:%B %Y}" if has_year else f"{at:%B} {_nth(at.day)}"

    month = [one for one in sessions if f"{one.at:%Y%m}" == f"{first:%Y%m}"]
    day, evening = between(first, first), first.replace(hour=23, minute=59)
    return {
        "date": Asking({"date": date(first)}, end, day),
        "range": Asking({"date": date(first), "until": date(last)}, end, between(first, last)),
        "month": Asking({"month": f"{first:%B %Y}" if has_year else f"{first:%B}"}, end, month),
        "today": Asking({}, evening, day),
        "yesterday": Asking({}, first + timedelta(1), day),
        "weekday": Asking({"weekday": f"{first:%A}"}, first + timedelta(n), day),
        "days_ago": Asking({"n": n}, first + timedelta(n), day),
        "last_time": Asking({}, end, sessions[-1:]),
        "chats_ago": Asking({"n": n if has_year else _WORDS[n]}, end, [sessions[-n]]),
        "first": Asking({}, end, sessions[:1]),
        "nth": Asking({"nth": _nth(n + 2) if has_year else _NTHS[n + 2]}, end, [sessions[n + 1]]),
        "sessions": Asking({"n": n, "m": n + 2}, end, sessions[n - 1 : n + 2]),
    }[kind]


def _nth(number: int) -> str:
    return (
        f"{number}{'th' if 3 < number < 21 else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"
    )
