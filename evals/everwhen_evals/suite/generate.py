"""Build the suite's workload from a seed."""

import random
from collections.abc import Iterator, Sequence
from datetime import datetime

from everwhen_evals.suite import held_back, phrasings
from everwhen_evals.suite.changes import changes
from everwhen_evals.suite.documents import documents
from everwhen_evals.suite.noise import disorder, mistype, respell
from everwhen_evals.suite.relations import relations
from everwhen_evals.suite.transcripts import transcripts
from everwhen_evals.suite.values import Values
from everwhen_evals.suite.workload import LANES, NOW, Need, Query, Workload

# Spelled out because strftime's names follow the locale.
_MONTHS = """January February March April May June July August September October November
December""".split()


def generate(seed: int, *, noisy: bool = False, unseen: bool = False) -> Workload:
    """850 events and 650 queries. `unseen` adds the held-back phrasings to the noisy ones."""
    rng = random.Random(seed)
    values = Values(rng)
    goals = [f"Goal {n:04}" for n in values.run(50, 1, 40)]
    invoices = [f"INV-2024-{n:04}" for n in values.run(40, 1, 900)]
    parts = [
        *changes(values),
        *relations(values, goals, invoices),
        *documents(values, goals, invoices),
        *transcripts(values, goals),
    ]
    records = sorted((p for p in parts if not isinstance(p, Need)), key=lambda record: record.at)
    needs = [part for part in parts if isinstance(part, Need)]
    needs += _mixed(needs, goals, invoices)
    queries = [
        _word(need, number, rng, noisy, unseen)
        for lane in LANES
        for number, need in enumerate((need for need in needs if need.lane == lane), 1)
    ]
    return Workload(disorder(records, rng) if noisy else records, queries)


def _mixed(needs: list[Need], goals: list[str], invoices: list[str]) -> list[Need]:
    """Questions in two parts: one that the facts answer, and one for a document or a chat."""
    by_topic = {(need.topic, need.name): need for need in needs}

    def join(first: str, second: str, names: list[str]) -> Iterator[Need]:
        for name in names:
            a, b = by_topic[first, name], by_topic[second, name]
            yield Need(
                "mixed",
                f"{first}+{second}",
                name,
                a.expected + b.expected,
                a.forbidden + b.forbidden,
            )

    return [
        *join("owner", "launch", goals[:20]),
        *join("owner", "runbook", goals[20:35]),
        *join("manager", "invoice", invoices[:15]),
    ]


def _word(need: Need, number: int, rng: random.Random, noisy: bool, unseen: bool) -> Query:
    templates: Sequence[str] = phrasings.PLAIN[need.topic]
    times: Sequence[str] = phrasings.PLAIN_TIMES
    if noisy:
        templates = phrasings.NOISY[need.topic] + (held_back.NOISY[need.topic] if unseen else ())
        times = phrasings.NOISY_TIMES + (held_back.TIMES if unseen else ())

    as_of, when = None, ""
    if need.when and number % 2:
        as_of, when = need.when, rng.choice(phrasings.NOISY_THEN if noisy else phrasings.PLAIN_THEN)
    elif need.when:
        when = _date(rng.choice(times), need.when)

    name = respell(need.name, rng) if noisy and rng.random() < 0.5 else need.name
    text = rng.choice(templates).format(x=name, when=when)
    if noisy and rng.random() < 0.35:
        text = mistype(text, rng)
    return Query(f"{need.lane}-{number:03}", need.lane, text, need.expected, need.forbidden, as_of)


def _date(template: str, when: datetime) -> str:
    month = _MONTHS[when.month - 1]
    ending = {1: "st", 2: "nd", 3: "rd", 21: "st", 22: "nd", 23: "rd", 31: "st"}.get(when.day, "th")
    return template.format(
        day=when.day,
        nth=f"{when.day}{ending}",
        month=month,
        mon=month[:3].lower(),
        year=when.year,
        iso=when.date().isoformat(),
        months=round((NOW - when).days / 30.44),
    )
