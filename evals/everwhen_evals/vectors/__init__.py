"""`everwhen eval vectors`: what approximate search and quantisation cost in recall."""

from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from everwhen import InvalidArgumentError
from everwhen_evals.data import formats, longmemeval
from everwhen_evals.data.cases import Case, select
from everwhen_evals.encoder import cached_embedder
from everwhen_evals.options import AsJson, Data, Limit, Out, Sample
from everwhen_evals.report import Report
from everwhen_evals.speed.workload import evidence_only, turns_of
from everwhen_evals.summary import SAMPLE_WARNING
from everwhen_evals.terminal import note, progress
from everwhen_evals.vectors import chroma, quantisation
from everwhen_evals.vectors.exact import Floats

__all__ = ["command"]

_SIZES = (1_000, 10_000, 100_000)
_SHORT_CHARACTERS = 300
_BATCH = 1_000


def command(
    data: Data = None,
    size: Annotated[
        list[int] | None,
        typer.Option(min=10, help="Vectors to search, not 1,000, 10,000 and 100,000. Repeatable."),
    ] = None,
    limit: Limit = 200,
    sample: Sample = False,
    out: Out = None,
    as_json: AsJson = False,
) -> None:
    """Measure Chroma against exact search, and each quantisation against float32."""
    settings = {"data": data, "size": size, "limit": limit, "sample": sample}
    report = Report("vectors", settings, out=out, as_json=as_json)
    path = formats.locate(data, sample=sample, benchmark=None if data or sample else "longmemeval")
    sizes = sorted(set(size or ([50] if sample else _SIZES)))
    texts, answers = _read(path, sizes[-1], limit)

    questions = _embed([question.text for question in answers.questions], "Questions")
    searches = chroma.measure(_embed(texts, "Texts"), questions, sizes)
    quantised = quantisation.measure(answers)
    report.finish(
        {"quantisation": quantised},
        # Chroma builds its graph on several threads, so its recall varies from run to run.
        {"chroma": searches, "chroma_settings": chroma.HNSW},
        questions=len(questions),
        data=None if sample else path,
        model=cached_embedder().name,
        show=[chroma.table(searches), quantisation.table(quantised)],
    )
    if sample:
        note(SAMPLE_WARNING)


def _read(path: Path, wanted: int, limit: int | None) -> tuple[list[str], Case]:
    """Distinct texts, and the evidence of the first `limit` dev questions as one history.

    The texts are the turns that everwhen encodes, and long replies only if those run out.
    """
    encoded: dict[str, None] = {}
    replies: dict[str, None] = {}
    asked: list[Case] = []
    for case in progress(longmemeval.read(path), "Haystacks read"):
        for turn in turns_of(case.sessions):
            if turn.role == "user" or len(turn.text) <= _SHORT_CHARACTERS:
                encoded[turn.attributed] = None
            elif len(replies) < wanted:
                replies[turn.attributed] = None
        asked += map(evidence_only, select([case], "dev"))
        if len(encoded) >= wanted and limit and len(asked) >= limit:
            break
    texts = list(encoded | replies)
    if len(texts) < wanted or not asked:
        raise InvalidArgumentError(
            f"{path} has {len(texts):,} distinct turns and {len(asked)} answerable dev questions. "
            f"{wanted:,} turns and one question are needed: name a larger file or a smaller --size."
        )
    return texts[:wanted], longmemeval.pooled(asked[:limit])


def _embed(texts: list[str], label: str) -> Floats:
    embedder = cached_embedder()
    starts = progress(range(0, len(texts), _BATCH), f"{label} encoded, in thousands")
    return np.concatenate(
        [np.array(embedder.embed(texts[start : start + _BATCH]), np.float32) for start in starts]
    )
