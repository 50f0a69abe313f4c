"""Recall in one LongMemEval haystack, beside plain Chroma as its users would set it up."""

import time
from collections.abc import Sequence
from contextlib import closing

import numpy as np

from everwhen import LocalEmbedder
from everwhen_evals.encoder import WINDOW, cached_embedder, load_tokenizer
from everwhen_evals.speed.service.bench import CPU, WAIT, Bench, Figures, Skipped, medians
from everwhen_evals.speed.workload import Workload
from everwhen_evals.systems import open_system

_K = 10
_QUESTIONS_A_ROUND = 10
_SETTLING_SECONDS = 0.2  # ONNX Runtime's threads spin on after a call, into the other's round.


def recall(bench: Bench) -> Figures:
    """Each side is asked each question once, and encodes it itself."""
    if bench.data is None:
        raise Skipped("It needs --data.")
    workload = Workload.read(bench.data, 1, bench.size(100))
    [haystack], plain = workload.haystacks, _PlainEmbedder()
    waits: dict[str, list[float]] = {"everwhen": [], "chroma": []}
    spent: dict[str, list[float]] = {"everwhen": [], "chroma": []}
    with (
        closing(open_system("everwhen", bench.folder(), LocalEmbedder())) as ours,
        closing(open_system("chroma", bench.folder(), plain)) as chroma,
    ):
        systems = {"everwhen": ours, "chroma": chroma}
        for system in systems.values():
            system.add(haystack.sessions)
            system.flush()
        plain.asking = True
        for system in systems.values():
            system.search("What did I tell you about my plans?", _K, haystack.questions[0].now)
        for at in range(0, len(workload.questions), _QUESTIONS_A_ROUND):
            for name, system in systems.items():
                time.sleep(_SETTLING_SECONDS)
                for question in workload.questions[at : at + _QUESTIONS_A_ROUND]:
                    started, used = time.perf_counter(), time.process_time()
                    system.search(question.text, _K, question.now)
                    waits[name].append(time.perf_counter() - started)
                    spent[name].append(time.process_time() - used)
    label = "recall p50 in one haystack / plain Chroma on ONNX Runtime's defaults"
    return {
        "haystack": medians(label, WAIT, waits["everwhen"], waits["chroma"]),
        "haystack_cpu": medians(label, CPU, spent["everwhen"], spent["chroma"]),
    }


class _PlainEmbedder:
    """The default model in a session with no options. The history comes from the evals' cache."""

    def __init__(self) -> None:
        import onnxruntime

        self.asking = False
        self._tokenizer = load_tokenizer()
        self._session = onnxruntime.InferenceSession(
            next(LocalEmbedder().fetch().rglob("*.onnx")), providers=["CPUExecutionProvider"]
        )

    def embed(self, texts: Sequence[str]) -> list[list[float]]:
        return list(map(self._vector, texts)) if self.asking else cached_embedder().embed(texts)

    def _vector(self, text: str) -> list[float]:
        ids = np.array([self._tokenizer.encode(text).ids[: WINDOW + 2]], np.int64)
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        mean = self._session.run(None, inputs)[0][0].mean(axis=0)
        return list((mean / np.linalg.norm(mean)).tolist())
