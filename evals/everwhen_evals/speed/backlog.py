"""Time recall while the encoder works through a backlog, and again once it is idle."""

from pathlib import Path

from everwhen import LocalEmbedder, Memory
from everwhen_evals.data.cases import remember
from everwhen_evals.data.longmemeval import pooled
from everwhen_evals.report import latency
from everwhen_evals.speed.findings import Findings, latency_table
from everwhen_evals.speed.probes import timed
from everwhen_evals.speed.workload import Workload


def measure(workload: Workload, scratch: Path) -> Findings:
    """Write every haystack into one scope at once, and ask until nothing is pending."""
    first, *rest = pooled([workload.spare, *workload.haystacks]).sessions
    with Memory(scratch / "backlog", embedder=LocalEmbedder()) as memory:
        remember(memory, [first])
        memory.flush()
        memory.recall(workload.spare.questions[0].text)
        remember(memory, rest)
        pending, busy = memory.stats().pending, []
        for question in workload.questions:
            if not memory.stats().pending:
                break
            busy.append(timed(memory.recall, question.text, now=question.now))
        memory.flush()
        asked = workload.questions[: len(busy) or None]
        idle = [timed(memory.recall, question.text, now=question.now) for question in asked]
    series = {"while encoding": latency(busy), "afterwards": latency(idle)}
    title = f"Recall behind a backlog of {pending:,} turns ({len(busy)} questions)"
    return Findings(
        timings={"pending": pending, "questions": len(busy), **series},
        tables=[latency_table(title, series)],
    )
