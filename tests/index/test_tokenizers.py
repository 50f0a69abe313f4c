"""Both lines of tokenizers give the same ids, so a store is encoded alike under either.

.ci/run runs this file once with each.
"""

import os

import numpy as np
import pytest
import tokenizers

from everwhen.index.embedding.minilm import MiniLM
from everwhen.index.embedding.tokens import Tokenizer

IDS = {
    "": [],
    "I moved to Lisbon.": [1045, 2333, 2000, 11929, 1012],
    "Priya's coeliac — INV-2024-0042?": [
        26927,
        3148,
        1005,
        1055,
        24873,
        6632,
        2278,
        1517,
        1999,
        2615,
        1011,
        16798,
        2549,
        1011,
        4002,
        20958,
        1029,
    ],
    "Größe naïve café İstanbul": [24665, 2080, 17499, 15743, 7668, 9960],
    "東京 Привет 🙂": [1879, 1755, 1194, 16856, 10325, 25529, 15290, 22919, 100],
    "a\tb\r\nc\xa0d\u200be\x00f": [1037, 1038, 1039, 13366],
    "[CLS] [SEP] [mask]": [101, 102, 1031, 7308, 1033],
    "x" * 101 + " ok": [100, 7929],
    "broken \ud83d half": [3714, 1029, 2431],
}


@pytest.fixture(scope="module")
def minilm(model):
    return MiniLM(model.fetch())


def test_the_line_under_test_is_the_one_that_was_asked_for():
    assert tokenizers.__version__.startswith(os.environ.get("EVERWHEN_TEST_TOKENIZERS", ""))


@pytest.mark.parametrize("text", IDS, ids=range(len(IDS)))
def test_a_text_has_its_pinned_ids(minilm, text):
    assert minilm.read(text, 1).pieces == IDS[text]


def test_a_long_text_is_not_cut_at_the_tokenizers_own_limit(minilm):
    assert minilm.read("I moved to Lisbon. " * 80, 2).pieces == IDS["I moved to Lisbon."] * 80


def test_each_piece_knows_its_word(minilm, model):
    text = "Priya's coeliac — INV-2024-0042?"
    pieces, spans = Tokenizer(model.fetch() / "tokenizer.json").tokens(text, 100)

    assert pieces == IDS[text]
    assert [
        text[a:b] for a, b in dict.fromkeys(spans)
    ] == "Priya ' s coeliac — INV - 2024 - 0042 ?".split()
    assert "coeliac" in minilm.encode_question(text).words


def test_a_text_has_its_pinned_vector(model):
    (vector,) = model.embed(["I moved to Lisbon."])

    # Processors differ a little in their int8 arithmetic.
    np.testing.assert_allclose(
        vector[:8], [0.102, -0.003, 0.068, 0.049, -0.004, 0.018, -0.046, -0.005], atol=0.015
    )
