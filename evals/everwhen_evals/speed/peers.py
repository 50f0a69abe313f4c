"""Time everwhen and its peers on the same haystacks, and score what each recalls."""

import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from statistics import fmean, median

from everwhen import Embedder, LocalEmbedder, Memory
from everwhen_evals import metrics
from everwhen_evals.data.cases import Case, Session, remember
from everwhen_evals.encoder import cached_embedder, in_windows
from everwhen_evals.report import latency, percent
from everwhen_evals.speed.findings import Findings, Measure, latency_table
from everwhen_evals.speed.probes import timed
from everwhen_evals.speed.workload import Workload, turns_of
from everwhen_evals.systems import System, open_system
from everwhen_evals.systems.registry import resolve
from everwhen_evals.terminal import Table, note, progress

_OURS = "everwhen"
_PEERS = ("chroma", "langgraph", "llamaindex", "mem0")
_K = 10
_ROUNDS = 5  # Indexing a haystack takes everwhen about a second, too short to time just once.


def choose(named: Sequence[str] | None) -> list[str]:
    """everwhen, then the named peers or else those that are installed."""
    systems = [_OURS]
    for peer in named or _PEERS:
        try:
            resolve(peer)
        except ImportError as error:
            if named:
                raise
            note(f"Leaving out {peer}. {error}")
        else:
            systems.append(peer)
    return list(dict.fromkeys(systems))


def speed(workload: Workload, systems: Sequence[str], scratch: Path) -> Findings:
    """Index, recall and add, with systems taking turns so that a busy spell hits them alike."""
    embedder = LocalEmbedder()
    first = workload.spare.sessions[0]
    for name in systems:  # Imports and the loading of the model are paid for here, untimed.
        _trial(name, replace(workload.spare, sessions=(first,)), workload, scratch, calls=1)

    seconds: dict[str, defaultdict[str, list[float]]] = {one: defaultdict(list) for one in systems}
    encoded: list[str] = []
    encoder_seconds: list[float] = []
    for haystack in progress(workload.haystacks, "Haystacks"):
        for name in systems:
            trial = _trial(name, haystack, workload, scratch, len(workload.questions))
            for call, series in trial.items():
                seconds[name][call] += series
        texts = _texts_encoded(haystack, scratch)
        windows = in_windows(texts)
        for _ in range(_ROUNDS):
            encoder_seconds.append(timed(embedder.embed, windows))
            seconds[_OURS]["index"] += _trial(_OURS, haystack, workload, scratch, calls=0)["index"]
        encoded += texts

    stored = [turn.text for one in workload.haystacks for turn in turns_of(one.sessions)]
    share = percent(sum(map(len, encoded)), sum(map(len, stored)))
    index = {name: fmean(seconds[name]["index"]) for name in systems}
    alone = fmean(encoder_seconds)
    calls = {call: {n: latency(seconds[n][call]) for n in systems} for call in ("add", "recall")}
    return Findings(
        {"turns": len(stored), "texts_encoded": len(encoded), "text_encoded_percent": share},
        {
            "index_seconds": {name: round(value, 3) for name, value in index.items()},
            "encoder_alone_seconds": round(alone, 3),
            **calls,
        },
        [
            *_against_peers(seconds),
            Measure("index_overhead", "haystack indexed / encoder alone", index[_OURS] / alone),
        ],
        [
            latency_table("Adding one turn", calls["add"]),
            latency_table("Recall on one haystack, question encoding included", calls["recall"]),
            Table(
                "A haystack fully indexed. By design everwhen leaves long replies unencoded: "
                f"it encodes {share}% as much text as the peers",
                ["", "seconds"],
                [*index.items(), ("the encoder alone, on everwhen's share", alone)],
                decimals=2,
            ),
        ],
    )


def quality(workload: Workload, systems: Sequence[str], scratch: Path) -> Findings:
    """Score each system on one history that answers every timed question."""
    found = {}
    for name in progress(systems, "Systems"):
        with _filled(name, workload.answers.sessions, cached_embedder(), scratch) as system:
            ranks = [
                metrics.rank_evidence(
                    one, [[turn] for turn in system.search(one.text, _K, one.now)]
                )
                for one in workload.questions
            ]
        by_turn = [metrics.scores(rank.turn)["recall@10"] for rank in ranks if rank.turn]
        by_session = [metrics.scores(rank.session)["hit@1"] for rank in ranks]
        found[name] = {
            "session hit@1": percent(sum(by_session), len(by_session)),
            "turn recall@10": percent(sum(by_turn), len(by_turn)),
        }
    turns, questions = len(turns_of(workload.answers.sessions)), len(workload.questions)
    table = Table(
        f"Recall, percent: {questions} dev questions, their evidence pooled ({turns:,} turns)",
        ["", *found[_OURS]],
        [[name, *scores.values()] for name, scores in found.items()],
    )
    # No extra installs mem0, so a run may lack it and must still give the same `results`.
    optional = {name: found.pop(name) for name in ("mem0",) if name in found}
    return Findings(
        {"questions": questions, "turns": turns, "systems": found}, optional, tables=[table]
    )


def _against_peers(seconds: dict[str, defaultdict[str, list[float]]]) -> Iterator[Measure]:
    ours, peers = seconds[_OURS], {name: one for name, one in seconds.items() if name != _OURS}
    for call, label, typical in (("add", "add p50", median), ("index", "haystack indexed", fmean)):
        if peers:
            best, name = min((typical(one[call]), name) for name, one in peers.items())
            yield Measure(
                call, f"{label}, against the fastest peer ({name})", best / typical(ours[call])
            )
    if "chroma" in peers:
        ratio = median(ours["recall"]) / median(peers["chroma"]["recall"])
        yield Measure("recall", "recall p50 / plain Chroma's", ratio)


def _trial(
    name: str, haystack: Case, workload: Workload, scratch: Path, calls: int
) -> dict[str, list[float]]:
    own, asked = haystack.questions[0], workload.questions[:calls]
    singles = [Session("new", own.now, (turn,)) for turn in workload.new_turns(-(-calls // 2))]
    started = time.perf_counter()
    with _filled(name, haystack.sessions, LocalEmbedder(), scratch) as system:
        # The first answer counts as indexing, so that putting work off gains nothing.
        system.search(own.text, _K, own.now)
        return {
            "index": [time.perf_counter() - started],
            "recall": [timed(system.search, one.text, _K, one.now) for one in asked],
            "add": [timed(system.add, [single]) for single in singles],
        }


@contextmanager
def _filled(
    name: str, sessions: Sequence[Session], embedder: Embedder, scratch: Path
) -> Iterator[System]:
    with closing(open_system(name, Path(tempfile.mkdtemp(dir=scratch)), embedder)) as system:
        system.add(sessions)
        system.flush()
        yield system


class _Recorder:
    name = "recorder"

    def __init__(self) -> None:
        self.seen: list[str] = []

    def embed(self, texts: Sequence[str]) -> list[list[float]]:
        self.seen += texts
        return [[1.0, float(len(text))] for text in texts]


def _texts_encoded(haystack: Case, scratch: Path) -> list[str]:
    """What a memory hands its embedder for this haystack."""
    recorder = _Recorder()
    with Memory(tempfile.mkdtemp(dir=scratch), embedder=recorder) as memory:
        remember(memory, haystack.sessions)
        memory.flush()
    return recorder.seen
