from evals.quick_check import moved


def test_it_names_the_questions_whose_ranks_moved():
    before, after = ({"ranks": {"a": "1|1", "b": rank}} for rank in ("1|2", "2|5"))

    assert moved(before, after) == ["b: 1|2 -> 2|5"]
    assert moved(before, before) == []


def test_it_names_contexts_that_began_or_ceased_to_miss():
    before, after = ({"misses": {"coverage": ids}} for ids in (["a", "b"], ["b", "c"]))

    assert moved(before, after) == ["a coverage: missed -> fine", "c coverage: fine -> missed"]
