"""The vectors eval measures what everwhen really uses, and can tell a miss from a tie."""

import numpy as np
import pytest

from everwhen.index.embedding.encoding import pack, tokens_of
from everwhen.index.vectors import chroma as core
from everwhen_evals.vectors import chroma, exact, quantisation


def test_a_run_reports_each_size_filter_and_form(evaluate):
    _, report = evaluate("vectors", "--size=20", "--size=50", "--limit=3")
    searches, forms = report["timings"]["chroma"], report["results"]["quantisation"]["forms"]
    size = {name: form["bytes a turn"] for name, form in forms.items()}

    assert list(searches) == ["20", "50"]
    # With so few vectors Chroma visits them all, so anything less is a fault of the eval.
    assert [one["tie_aware"] for one in searches["50"]["filters"].values()] == [100] * 4
    assert (size["sentence vector, float32"], size["sentence vector, int8"]) == (1536, 384)
    assert size["token states, float32"] / size["token states, sign bits"] == pytest.approx(
        32, 0.01
    )


def test_too_few_texts_for_a_size_is_a_clear_error(evaluate):
    ended, _ = evaluate("vectors", "--size=100000")

    assert ended.exit_code == 1
    assert "smaller --size" in ended.stderr


def test_a_tie_counts_only_in_tie_aware_recall():
    scores = np.array([*range(20, 11, -1), 5, 5, 1], np.float32)
    *sure, last = exact.best(scores)
    its_twin = 19 - last

    assert exact.recall([*sure, last], scores) == (1, 1)
    assert exact.recall([*sure, its_twin], scores) == (0.9, 1)
    assert exact.recall([*sure, 11], scores) == (0.9, 0.9)


def test_chroma_is_configured_as_the_core_configures_it():
    assert chroma.HNSW == core.HNSW


@pytest.mark.parametrize("text", ["My physician prescribed antibiotics.", "word " * 400])
def test_the_quantised_forms_are_those_that_the_core_stores(model, text):
    (states,) = quantisation.token_states([text])
    vector = quantisation.as_int8(states.mean(axis=0)[None])[0]
    bits, _ = tokens_of(pack(states.mean(axis=0), states))

    assert vector / np.linalg.norm(vector) == pytest.approx(model.embed([text])[0], abs=1e-6)
    assert bits == np.packbits(quantisation.as_signs(states) > 0).tobytes()
