"""The current and historical lanes: a hundred facts whose values change once or twice."""

from collections.abc import Iterator, Sequence
from datetime import timedelta

from everwhen_evals.suite.values import Values, beside
from everwhen_evals.suite.workload import NOW, Need, Record, Statement


def changes(values: Values) -> Iterator[Record | Need]:
    """250 facts, with one question about the present and one about the past for each subject."""
    settings = [
        (f"user-{n:04}:{key}", pool)
        for n in values.run(10, 1, 80)
        for key, pool in (("theme", values.themes), ("font", values.fonts))
    ]
    tickets = [(f"PAY-{n}", values.people) for n in values.run(20, 1000, 8000)]
    orders = [(f"ORD-2023-{n:04}", values.addresses) for n in values.run(20, 1, 900)]
    files = [
        (f"services/{service}/worker_{n:02}.py", values.people)
        for service in ("billing", "shipping")
        for n in range(1, 11)
    ]
    staff = [(next(values.people), values.companies) for _ in range(20)]
    yield from _family(values, "setting", "set_to", settings)
    yield from _family(values, "ticket", "assignee", tickets)
    yield from _family(values, "order", "delivery_address", orders)
    yield from _family(values, "file", "maintainer", files)
    yield from _family(values, "person", "works_at", staff)


def _family(
    values: Values, topic: str, predicate: str, subjects: Sequence[tuple[str, Iterator[str]]]
) -> Iterator[Record | Need]:
    histories = []
    for index, (subject, pool) in enumerate(subjects):
        at, history = values.moment(2023), []
        for _ in range(2 + index // 2 % 2):
            history.append(Statement(subject, predicate, next(pool), at))
            at += timedelta(days=values.rng.randint(170, 260))
        histories.append(history)
        yield from history

    for index, history in enumerate(histories):
        step = values.rng.randrange(len(history) - 1)
        # The middle of a long window, so that its whole month and a rough "N months ago" fit too.
        past = history[step].at + (history[step + 1].at - history[step].at) / 2
        for lane, when in (("current", NOW), ("historical", past)):
            held = [[s.value for s in each if s.at <= when][-1] for each in histories]
            others = tuple(s.value for s in history if s.value != held[index])
            yield Need(
                lane,
                topic if lane == "current" else f"past {topic}",
                history[0].subject,
                (held[index],),
                others + beside(held, index),
                past if lane == "historical" else None,
            )
