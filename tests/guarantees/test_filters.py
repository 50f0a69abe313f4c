"""A `where` shows just what passes it, in recall and in a context, or is refused by name."""

import re
from datetime import UTC, date, datetime

import pytest

from everwhen import InvalidArgumentError, Memory

REVIEWS = {
    "amber": ("2025-01-10", "ana", {"stars": 1, "tags": ["late", "broken"], "due": "2025-02-01"}),
    "beryl": ("2025-02-10", "ben", {"stars": 3.5, "tags": ["late"], "due": "2025-03-01"}),
    "coral": ("2025-03-10T02:00Z", "ana", {"stars": 5, "tags": [], "shop": "north"}),
    "denim": ("2025-04-10", "cleo", {"stars": "many"}),
}


@pytest.fixture(scope="module")
def reviews(tmp_path_factory):
    with Memory(tmp_path_factory.mktemp("reviews"), embedder=None, extract="rules") as memory:
        for colour, (at, speaker, metadata) in REVIEWS.items():
            text = f"The {colour} kettle"
            memory.add(text, at=at, speaker=speaker, session="reviews", metadata=metadata)
        yield memory


def colours(text):
    return " ".join(colour for colour in REVIEWS if colour in text)


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        ({"at": {"$gte": "2025-02-10"}}, "beryl coral denim"),
        ({"at": {"$gt": date(2025, 2, 10), "$lt": datetime(2025, 4, 10, tzinfo=UTC)}}, "coral"),
        ({"at": {"$lte": "2025-02-10", "$ne": "2025-01-10"}}, "beryl"),
        ({"at": {"$in": ["2025-01-10", "2025-04-10"]}}, "amber denim"),
        ({"metadata": {"stars": {"$lt": 4}}}, "amber beryl"),
        ({"metadata": {"stars": {"$gt": 1, "$lte": 5}}}, "beryl coral"),
        ({"metadata": {"stars": {"$in": [1, "many"]}}}, "amber denim"),
        ({"metadata": {"stars": {"$in": []}}}, ""),
        ({"metadata": {"due": {"$gt": date(2025, 2, 1)}}}, "beryl"),
        ({"metadata": {"shop": {"$ne": "north"}}}, "amber beryl denim"),
        ({"metadata": {"tags": "late"}}, "amber beryl"),
        ({"metadata": {"tags": {"$eq": "broken"}}}, "amber"),
        ({"metadata": {"tags": {"$ne": "broken"}}}, "beryl coral denim"),
        ({"metadata": {"tags": {"$in": ["broken", "lost"]}}}, "amber"),
        ({"speaker": {"$ne": "ana"}}, "beryl denim"),
        ({"speaker": {"$in": ["ben", "cleo"]}, "metadata": {"tags": "late"}}, "beryl"),
    ],
)
def test_only_what_passes_is_shown(reviews, where, expected):
    hits = reviews.recall("kettle", where=where)

    assert colours(" ".join(hit.text for hit in hits)) == expected
    assert colours(reviews.context("kettle", where=where, gate=False).text) == expected


def test_a_day_is_the_memorys_own(reviews):
    denver = reviews.scoped("default", timezone="America/Denver")
    where = {"at": {"$gte": "2025-03-09", "$lt": "2025-03-10"}}

    assert reviews.recall("kettle", where=where) == []
    assert [hit.text for hit in denver.recall("kettle", where=where)] == ["The coral kettle"]


@pytest.mark.parametrize(
    ("where", "named"),
    [
        ({"$gt": 1}, "$gt"),
        ({"$or": [{"role": "user"}]}, "$or"),
        ({"at": {"$near": "2025-01-01"}}, "$near"),
        ({"at": {"$gt": "soon"}}, "soon"),
        ({"role": {"$regex": "u.*"}}, "$regex"),
        ({"metadata": {"stars": {"$between": [1, 2]}}}, "$between"),
        ({"metadata": {"stars": {"$in": 3}}}, "$in"),
        ({"metadata": {"stars": {"$lt": None}}}, "$lt"),
        ({"metadata": {"$or": [{"stars": 1}]}}, "$or"),
        ({"metadata": {"$gt": 1}}, "$gt"),
    ],
)
def test_what_cannot_be_answered_is_refused_by_name(reviews, where, named):
    for read in (reviews.recall, reviews.context, reviews.scoped("empty").recall):
        with pytest.raises(InvalidArgumentError, match=re.escape(named)):
            read("kettle", where=where)
