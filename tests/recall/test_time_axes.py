"""The temporal graph against a model that replays every claim for every question."""

from datetime import UTC, datetime, timedelta
from itertools import count

from hypothesis import given
from hypothesis import strategies as st

from everwhen import InvalidArgumentError

DAYS = range(8)
scopes = count()

claims = st.lists(
    st.tuples(
        st.sampled_from(["set", "set", "add", "end", "end_all"]),
        st.sampled_from(["ana", "ben"]),
        st.sampled_from(["red", "green", "blue"]),
        st.sampled_from(DAYS),
        st.sampled_from([None, None, 1, 3]),
    ),
    max_size=10,
)


def day(number):
    return datetime(2024, 1, 1, tzinfo=UTC) + timedelta(days=number)


def holding(told, moment):
    """Live through the days in order, applying each day's claims as they were recorded."""
    until = {}
    for today in range(moment + 1):
        until = {pair: end for pair, end in until.items() if end > today}
        for op, subject, value, _, length in (claim for claim in told if claim[3] == today):
            end = today + length if length else 99
            if op in ("set", "end_all"):
                until = {pair: end for pair, end in until.items() if pair[0] != subject}
            if op == "end":
                until.pop((subject, value), None)
            if op in ("set", "add"):
                until[subject, value] = max(end, until.get((subject, value), 0))
    return sorted(until)


def tell(memory, op, subject, value, start, length):
    if op.startswith("end"):
        return memory.end_fact(subject, "colour", value if op == "end" else None, at=day(start))
    state = memory.set_fact if op == "set" else memory.add_fact
    end = day(start + length) if length else None
    return state(subject, "colour", value, valid_from=day(start), valid_to=end)


@given(claims)
def test_facts_the_graph_and_recall_agree_with_the_model_on_both_axes(memory, claims):
    scoped, told, moments = memory.scoped(str(next(scopes))), [], []
    for claim in claims:
        try:
            moments.append(tell(scoped, *claim).recorded_at)
            told.append(claim)
        except InvalidArgumentError:
            assert claim[0].startswith("end")
        scoped.facts()  # So that the index is updated step by step.

    for known, known_at in [*enumerate(moments, 1), (len(told), None)][-5:]:
        for moment in DAYS:
            times = {"as_of": day(moment), "known_at": known_at}
            expected = holding(told[:known], moment)
            assert sorted((f.subject, f.value) for f in scoped.facts(**times)) == expected
            if moment % 3 == 0:
                assert sorted(scoped.graph(**times).edges()) == expected
                recalled = sorted(hit.text for hit in scoped.recall("colour", **times))
                assert recalled == [f"{subject} colour: {value}" for subject, value in expected]
