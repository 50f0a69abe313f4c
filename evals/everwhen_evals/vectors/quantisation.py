"""Rank real turns with the encoder's float32 output, and with the forms that everwhen stores."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from os import cpu_count
from statistics import fmean
from typing import Any

import numpy as np

from everwhen import LocalEmbedder
from everwhen_evals import metrics
from everwhen_evals.data.cases import Case
from everwhen_evals.encoder import WINDOW, load_tokenizer
from everwhen_evals.report import percent
from everwhen_evals.speed.workload import turns_of
from everwhen_evals.terminal import Table, progress
from everwhen_evals.vectors import exact
from everwhen_evals.vectors.exact import Floats


def measure(history: Case) -> dict[str, Any]:
    """Search the history's user turns by sentence vector, and token by token."""
    turns = [turn for turn in turns_of(history.sessions) if turn.role == "user"]
    stored = token_states([turn.attributed for turn in turns])
    asked = token_states([question.text for question in history.questions])

    vectors = np.stack([states.mean(axis=0) for states in stored])
    tokens = np.concatenate([states[1:-1] for states in stored])
    starts = np.cumsum([0, *(len(states) - 2 for states in stored[:-1])])

    def by_sentence(kept: Floats) -> list[Floats]:
        rows = _unit(kept)
        return [rows @ _unit(states.mean(axis=0)) for states in asked]

    def by_token(kept: Floats) -> list[Floats]:
        """The mean, over the question's tokens, of the best match in each turn."""
        rows = _unit(kept)
        matches = (_unit(states[1:-1]) @ rows.T for states in asked)
        return [np.maximum.reduceat(match, starts, axis=1).mean(axis=0) for match in matches]

    def row(scores: list[Floats], truth: list[Floats], stored_bytes: float) -> dict[str, Any]:
        found = [exact.best(one) for one in scores]
        ranks = [
            metrics.rank_evidence(question, [[turns[n].id] for n in rows])
            for question, rows in zip(history.questions, found, strict=True)
        ]
        evidence = [metrics.scores(rank.turn) for rank in ranks if rank.turn]
        return {
            "bytes a turn": round(stored_bytes / len(turns)),
            "float32's top 10 kept": percent(
                fmean(exact.recall(*pair)[1] for pair in zip(found, truth, strict=True))
            ),
            **{
                f"evidence {name}": percent(sum(one[name] for one in evidence), len(evidence))
                for name in ("hit@1", "recall@10")
            },
        }

    sentence, token = by_sentence(vectors), by_token(tokens)
    forms = {
        "sentence vector, float32": row(sentence, sentence, vectors.nbytes),
        "sentence vector, int8": row(by_sentence(as_int8(vectors)), sentence, vectors.size),
        "token states, float32": row(token, token, tokens.nbytes),
        "token states, sign bits": row(by_token(as_signs(tokens)), token, tokens.size / 8),
    }
    return {"turns": len(turns), "questions": len(asked), "forms": forms}


def table(found: dict[str, Any]) -> Table:
    """A row for each form."""
    forms = found["forms"]
    return Table(
        f"Quantisation, percent: {found['questions']} dev questions on {found['turns']:,} turns",
        ["", *next(iter(forms.values()))],
        [[name, *row.values()] for name, row in forms.items()],
    )


def as_int8(vectors: Floats) -> Floats:
    """Each vector rounded to whole numbers, after scaling its largest component to 127."""
    rounded: Floats = np.rint(vectors * (127 / np.abs(vectors).max(axis=1, keepdims=True)))
    return rounded


def as_signs(states: Floats) -> Floats:
    """One bit a dimension, as 1 or -1."""
    return np.where(states > 0, np.float32(1), np.float32(-1))


def token_states(texts: Sequence[str]) -> list[Floats]:
    """The model's own output for each text's first window, with its two markers.

    `LocalEmbedder` gives out only quantised vectors, so its model is run directly.
    """
    encode = _load_model()
    with ThreadPoolExecutor(cpu_count()) as pool:
        return list(progress(pool.map(encode, texts), "Encoded as float32", len(texts)))


def _load_model() -> Callable[[str], Floats]:
    import onnxruntime

    folder = LocalEmbedder().fetch()
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    weights = str(folder / "onnx" / "model_quantized.onnx")
    model = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
    tokenizer = load_tokenizer()

    def encode(text: str) -> Floats:
        *pieces, end = tokenizer.encode(text.encode(errors="replace").decode()).ids
        ids = np.array([[*pieces[: WINDOW + 1], end]], np.int64)
        inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        states: Floats = model.run(None, inputs)[0][0]
        return states

    return encode


def _unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
    return scaled
