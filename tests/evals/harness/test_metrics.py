"""Metrics and statistics match their definitions, worked out by hand."""

import math
from datetime import UTC, datetime

import pytest

from everwhen_evals.compare.paired import difference
from everwhen_evals.data.cases import Question
from everwhen_evals.metrics import rank_evidence, scores


def question(*turns):
    sessions = frozenset(turn.partition(".")[0] for turn in turns)
    return Question("q", "?", "t", "dev", datetime.now(UTC), sessions, frozenset(turns))


def test_sessions_rank_by_their_first_hit_and_a_neighbour_earns_no_turn_credit():
    hits = [["s1.0"], ["s1.1"], ["s2.4"], ["s3.0"]]

    assert str(rank_evidence(question("s2.5", "s3.0", "s9.0"), hits)) == "2,3,-|4,-,-"


def test_the_three_meanings_of_recall_are_kept_apart():
    got = scores((2, 4, None))

    assert (got["hit@1"], got["hit@3"], got["all@20"], got["mrr"]) == (0, 1, 0, 0.5)
    assert (got["recall@3"], got["recall@5"]) == (1 / 3, 2 / 3)
    assert (scores((2, 4))["all@3"], scores((2, 4))["all@5"]) == (0, 1)


def test_ndcg_is_ideal_over_all_the_evidence_and_longmemevals_ties_the_first_two_ranks():
    ideal = 1 + 1 / math.log2(3)

    assert scores((2, None))["ndcg@5"] == pytest.approx(1 / math.log2(3) / ideal)
    assert scores((2,))["ndcg_lme@5"] == 1
    assert scores((2, 4))["ndcg_lme@5"] == pytest.approx((1 + 1 / 2) / 2)


def test_one_hit_that_cites_two_turns_scores_no_more_than_perfect():
    ranks = rank_evidence(question("s1.0", "s1.1"), [["s1.0", "s1.1"]])

    assert max(scores(ranks.turn).values()) == scores(ranks.turn)["all@1"] == 1


def test_the_p_value_agrees_with_the_exact_sign_test():
    first, second = [1] * 9 + [0] * 2 + [1] * 89, [0] * 9 + [1] * 2 + [1] * 89
    exact = 2 * sum(math.comb(11, wins) for wins in range(9, 12)) / 2**11

    found = difference(first, second, seed=0)

    assert found["difference"] == 7
    assert found["p"] == pytest.approx(exact, abs=0.01)
    assert found == difference(first, second, seed=0)


def test_the_interval_agrees_with_the_normal_one_on_many_questions():
    found = difference([1] * 600 + [0] * 400, [0] * 1000, seed=1)
    margin = 196 * math.sqrt(0.6 * 0.4 / 1000)

    assert (found["low"], found["high"]) == pytest.approx((60 - margin, 60 + margin), abs=0.2)
