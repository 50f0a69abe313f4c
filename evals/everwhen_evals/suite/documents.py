"""The document lane: six kinds of model-written file, alike but for a name and an answer."""

from collections.abc import Iterator
from datetime import timedelta

from everwhen_evals.suite.values import Values, beside
from everwhen_evals.suite.workload import Document, Need, Record

_RUNBOOK = """# Runbook for {name}

## Before you start

Announce the deploy in the operations channel and check that the last backup finished.

## Rollback

If the error rate doubles, roll back to the snapshot named {value} and page the on-call engineer.
"""
_INVOICE = """Invoice {name}

Consulting and support services, as agreed in the framework contract.

Total due: {value}
Payment terms: thirty days, by bank transfer.
"""
_INCIDENT = """# Postmortem: {name}

## Impact

Some customers saw errors at sign-in until the on-call engineer stepped in.

## Root cause

We traced the outage to one {value}. An alert now covers this case.
"""
_CONFIG = """# Managed by the platform team. Changes need a review.
replicas: 3
memory_limit: {value}
restart_policy: on-failure
"""
_CODE = '''"""A step of the nightly import."""

from pipeline.retries import retrying


def {name}(batch):
    """Run the step on one batch. Waits {value} between retries."""
    return [retrying(row) for row in batch]
'''
_RELEASE = """# Release {name}

Built from commit {commit}.

- New: {value}.
- Dependencies are up to date, and some small bugs are fixed.
"""


def documents(values: Values, goals: list[str], invoices: list[str]) -> Iterator[Record | Need]:
    """260 versions of 250 documents, and a question about each document."""
    incidents = [f"OPS-{n}" for n in values.run(40, 1000, 8000)]
    symbols = [
        f"{verb}_{noun}_{part}{version}"
        for verb in ("parse", "validate")
        for noun in ("order", "refund", "payout", "receipt", "voucher")
        for part in ("header", "footer")
        for version in ("", "_v2")
    ]
    for topic, names, source, template, pool in (
        ("runbook", goals, "runbooks/{slug}.md", _RUNBOOK, values.code_names),
        ("invoice", invoices, "invoices/{name}.txt", _INVOICE, values.amounts),
        ("incident", incidents, "postmortems/{slug}.md", _INCIDENT, values.causes),
        ("symbol", symbols, "src/pipeline/step_{index:02}.py", _CODE, values.delays),
    ):
        answers = [next(pool) for _ in names]
        for index, (name, value) in enumerate(zip(names, answers, strict=True)):
            path = source.format(name=name, slug=name.lower().replace(" ", "-"), index=index)
            yield Document(path, template.format(name=name, value=value), values.moment(2024))
            yield Need("document", topic, name, (value,), beside(answers, index))
    yield from _configs(values)
    yield from _releases(values)


def _configs(values: Values) -> Iterator[Record | Need]:
    """Files that only their path tells apart. Every fourth has an earlier version."""
    paths = [
        f"deploy/{stage}/gateway-{n:02}.yaml"
        for n in values.run(20, 1, 70)
        for stage in ("staging", "production")
    ]
    sizes = [next(values.sizes) for _ in paths]
    for index, (path, size) in enumerate(zip(paths, sizes, strict=True)):
        at = values.moment(2024)
        former = (next(values.sizes),) if index % 4 == 0 else ()
        for step, value in enumerate((*former, size)):
            yield Document(path, _CONFIG.format(value=value), at + timedelta(days=90 * step))
        yield Need("document", "config", path, (size,), former + beside(sizes, index))


def _releases(values: Values) -> Iterator[Record | Need]:
    """Release notes, asked for by version or by the start of a commit hash."""
    versions = [f"v3.{minor}.{patch}" for minor in values.run(4, 1, 20) for patch in range(10)]
    features = [next(values.features) for _ in versions]
    for index, (version, feature) in enumerate(zip(versions, features, strict=True)):
        commit = f"{values.rng.getrandbits(160):040x}"
        text = _RELEASE.format(name=version, commit=commit, value=feature)
        yield Document(f"releases/{version}.md", text, values.moment(2024))
        topic, name = ("commit", commit[:8]) if index % 4 == 0 else ("release", version)
        yield Need("document", topic, name, (feature,), beside(features, index))
