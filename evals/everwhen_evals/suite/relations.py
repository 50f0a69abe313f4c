"""The traversal lane: answers that lie two facts away from the thing that is named."""

from collections.abc import Iterator
from datetime import timedelta

from everwhen_evals.suite.values import Values, beside
from everwhen_evals.suite.workload import Need, Record, Statement


def relations(values: Values, goals: list[str], invoices: list[str]) -> Iterator[Record | Need]:
    """240 facts and 100 questions."""
    yield from _goals(values, goals)
    services = [f"checkout-api-{n:02}" for n in values.run(25, 1, 60)]
    databases = [f"pg-cluster-{n}" for n in values.rng.sample(range(100, 200), 25)]
    sites = [next(values.sites) for _ in services]
    yield from _chains(values, "site", services, "depends_on", databases, "hosted_in", sites)
    billed = invoices[:25]
    customers = [next(values.companies) for _ in billed]
    managers = [next(values.people) for _ in billed]
    yield from _chains(
        values, "manager", billed, "billed_to", customers, "account_manager", managers
    )


def _goals(values: Values, goals: list[str]) -> Iterator[Record | Need]:
    # Shuffled, so that a task's number gives no hint of its goal's.
    tasks = [f"TASK-{n}" for n in values.rng.sample(range(300, 400), len(goals))]
    owners = [next(values.people) for _ in goals]
    reassigned = values.rng.sample(range(len(goals)), 20)
    for index, (goal, task, owner) in enumerate(zip(goals, tasks, owners, strict=True)):
        at = values.moment(2024)
        former = (next(values.people),) if index in reassigned else ()
        yield Statement(goal, "has_task", task, at, single=False)
        for step, person in enumerate((*former, owner)):
            yield Statement(task, "owner", person, at + timedelta(days=1 + 60 * step))
        if index < 20:
            yield Statement(goal, "part_of", "Programme Atlas", at, single=False)
        if index < 40:
            yield Need("traversal", "owner", goal, (owner,), former + beside(owners, index))
        else:
            yield Need("traversal", "goal", owner, (goal,), beside(goals, index))


def _chains(
    values: Values,
    topic: str,
    starts: list[str],
    first: str,
    middles: list[str],
    second: str,
    ends: list[str],
) -> Iterator[Record | Need]:
    for index, (start, middle, end) in enumerate(zip(starts, middles, ends, strict=True)):
        yield Statement(start, first, middle, values.moment(2024), single=False)
        yield Statement(middle, second, end, values.moment(2024))
        yield Need("traversal", topic, start, (end,), beside(ends, index))
