"""The suite's workload is what its page says, and every query has a right answer."""

import random
import re
from collections import Counter
from datetime import timedelta

import pytest

from everwhen_evals.suite import held_back, phrasings
from everwhen_evals.suite.generate import generate
from everwhen_evals.suite.noise import mistype, respell
from everwhen_evals.suite.run import is_right, score, score_baselines
from everwhen_evals.suite.workload import Query, Statement, as_text, holds


def test_it_has_850_events_and_650_queries_in_six_lanes():
    workload = generate(1)

    assert len(workload.records) == 850
    assert Counter(query.lane for query in workload.queries) == {
        "current": 100,
        "historical": 100,
        "traversal": 100,
        "document": 250,
        "transcript": 50,
        "mixed": 50,
    }
    assert len({query.id for query in workload.queries}) == 650


def test_a_seed_decides_the_workload():
    assert generate(1, noisy=True) == generate(1, noisy=True)
    assert generate(1) != generate(2)


@pytest.mark.parametrize("seed", [1, 2])
def test_an_answer_is_in_one_record_and_that_record_has_no_forbidden_term(seed):
    workload = generate(seed)
    texts = [as_text(record) for record in workload.records]

    for query in workload.queries:
        for term in query.expected:
            holders = [text for text in texts if term in text and holds(text, term)]
            assert len(holders) == 1 or (holders and term.startswith("Goal")), query
            assert not query.leaked("\n".join([query.text, *holders])), query
            assert not holds(query.text, term), query


def test_no_term_can_be_part_of_a_citation_or_a_date():
    terms = {term for q in generate(3).queries for term in q.expected + q.forbidden}

    assert all(" " in term for term in terms)
    assert not any(re.search(r"(?i)\b(jan|feb|mar|apr|may|jun|jul)\b|\d-\d", t) for t in terms)


def test_half_the_historical_queries_name_their_time_and_half_pass_it():
    historical = [query for query in generate(1).queries if query.lane == "historical"]

    assert sum(query.as_of is not None for query in historical) == 50
    assert all(re.search(r" 202\d", query.text) for query in historical if not query.as_of)


def test_the_asked_time_is_far_from_any_change():
    workload = generate(4)
    facts = [record for record in workload.records if isinstance(record, Statement)]

    for query in (query for query in workload.queries if query.as_of):
        (answer,) = [fact for fact in facts if fact.value == query.expected[0]]
        end = min(f.at for f in facts if f.subject == answer.subject and f.at > answer.at)
        assert min(query.as_of - answer.at, end - query.as_of) > timedelta(days=80)


def test_noise_repeats_and_delays_events_but_changes_no_answer():
    plain, noisy = generate(1), generate(1, noisy=True)

    assert set(noisy.records) == set(plain.records)
    assert len(noisy.records) == 935
    assert noisy.records[:850] != plain.records
    for before, after in zip(plain.queries, noisy.queries, strict=True):
        assert (before.expected, before.forbidden) == (after.expected, after.forbidden)
        assert before.text != after.text


@pytest.mark.parametrize(
    "name", ["Goal 0015", "user-0015:theme", "INV-2024-0042", "a/worker_03.py", "v3.1.4"]
)
def test_noise_never_touches_a_digit(name):
    rng = random.Random(1)
    spellings = {mistype(f"about {respell(name, rng)}", rng) for _ in range(100)}

    assert len(spellings) > 10
    assert {tuple(re.findall(r"\d+", text)) for text in spellings} == {
        tuple(re.findall(r"\d+", name))
    }


def test_held_back_phrasings_are_new_and_are_drawn_only_on_request():
    assert held_back.NOISY.keys() == phrasings.NOISY.keys() == phrasings.PLAIN.keys()
    for topic, templates in held_back.NOISY.items():
        assert not set(templates) & set(phrasings.NOISY[topic])
        assert all("{x}" in t and ("{when}" in t) == topic.startswith("past") for t in templates)

    def draws(**options):
        return any("whose plate" in q.text for q in generate(1, noisy=True, **options).queries)

    assert draws(unseen=True)
    assert not draws()


def test_a_context_scores_with_all_expected_terms_and_no_forbidden_one():
    query = Query("q", "mixed", "?", ("512 MiB", "jade otter"), ("51 MiB", "12 MiB"))

    assert is_right(query, "limit: 512 MiB, snapshot Jade\notter")
    assert not is_right(query, "limit: 512 MiB")
    assert not is_right(query, "512 MiB, jade otter, once 51 MiB")


def test_replaying_everything_finds_every_answer_but_scores_next_to_nothing():
    workload = generate(1)
    queries = workload.queries[::25]
    everything = "\n".join(as_text(record) for record in workload.records)

    figures = score(queries, [everything] * len(queries))["all"]

    assert figures["found"] == 1
    assert figures["score"] < 0.1


def test_each_baseline_is_reported_at_its_best_depth(embedder):
    baselines = score_baselines(generate(1), embedder)

    assert list(baselines) == ["token scan", "vector", "tokens, then vector"]
    assert baselines["token scan"]["lanes"]["document"]["score"] > 0.5
    for baseline in baselines.values():
        assert baseline["lanes"]["all"]["score"] == max(baseline["score_by_k"].values())
