"""Forgetting takes what was read from an event or shared with it, and leaves the rest working."""

import sqlite3
from contextlib import closing

import pytest

from everwhen import LocalEmbedder, Memory
from everwhen.index.embedding.encoding import vector_bytes
from tests.guarantees.clock import move_to
from tests.guarantees.inspection import encoded, found_in_files, sql, texts

CHAT = [
    "I work at Norvik and I live in Leeds.",
    "My wife is coeliac.",
    "Always answer in metric units.",
    "I have a dentist appointment on 19 March.",
    "My wife is called Priya.",
    "My sister's called Ana.",
    "Sorry, typo, she's Anya.",
    "The dentist has been moved to 26 March.",
    "I work at Kestrel now.",
    "I love hiking, and my locker is QXZ-7731.",
    "You can stop using metric units, miles are fine again.",
    "I don't like hiking any more.",
]
ASKED = ["Where do I work?", "When is the dentist?", "metric units", "Priya hiking QXZ-7731"]
NOW = "2025-03-15"


def test_statements_plans_and_tags_are_erased_to_the_byte(folder, tmp_path, model):
    said = "Always call me Zanzibarra. I have a quorblat appointment on 19 March."
    with Memory(folder, embedder=LocalEmbedder(cache_dir=tmp_path / "cache")) as memory:
        memory.add("An ordinary day")
        memory.flush()
        cached = cache_rows(tmp_path / "cache")
        event = memory.add(said, at="2025-03-01")
        memory.flush()
        [(body,)] = sql(folder, "SELECT body FROM readings WHERE seq = ?", event.seq)
        own = [one[-48:] for one in cache_rows(tmp_path / "cache") - cached]
        assert len(own) >= 2 and found_in_files(folder, body[-48:])  # A vector, and the tags.

        memory.forget(event.id)

        assert found_in_files(tmp_path, "anzibarra", "quorblat", body[:48], body[-48:], *own) == []


def cache_rows(cache):
    [path] = cache.rglob("*.db")
    with closing(sqlite3.connect(path)) as db:
        return {body for (body,) in db.execute("SELECT blob FROM output") if body}


def test_another_scope_keeps_its_own_copy_of_the_same_words(folder, tmp_path, model):
    with Memory(folder, embedder=LocalEmbedder(cache_dir=tmp_path / "cache")) as memory:
        ana, ben = memory.scoped("ana"), memory.scoped("ben")
        hers, his = (one.add("Always answer in metric units.") for one in (ana, ben))
        memory.flush()
        (body,), _ = sql(folder, "SELECT body FROM encodings")

        ana.forget(hers.id)

        assert ana.recall("kilometres") == ana.facts() == []
        assert ben.facts("user", "instruction") and ben.stats().vectors == 1
        assert ben.recall("reply using kilometres")[0].event_id == his.id
        ben.forget(his.id)
        assert found_in_files(tmp_path, "metric", vector_bytes(body)[:48]) == []


def handbook(days):
    return f"# Parking\n\n{'The car goes outside. ' * 50}\n\n# Leave\n\n{'Ask first. ' * 90}{days}"


def test_versions_that_share_an_encoding_are_erased_together(folder, embedder):
    with Memory(folder, embedder=embedder) as memory:
        first, _ = (memory.add_document(handbook(n), source="a.md") for n in ("ten", "twenty"))
        copy = memory.add_document(handbook("ten"), source="copy.md")
        memory.flush()
        assert sql(folder, "SELECT 1 FROM encodings WHERE same_as IS NOT NULL")
        bodies = sql(folder, "SELECT body FROM encodings WHERE body IS NOT NULL")

        assert memory.forget(first.id) == 2

        assert set(encoded(folder)) == {copy.seq}
        assert {hit.source for hit in memory.recall("automobile")} == {"copy.md"}
        memory.forget(copy.id)
        assert found_in_files(folder, "Parking", *(body for (body,) in bodies)) == []


@pytest.mark.parametrize("later", ["quorblat", "twenty"])
def test_a_version_outlives_the_earlier_ones_that_expire(location, embedder, later, monkeypatch):
    with Memory(location, embedder=embedder) as memory:
        memory.add_document(handbook("quorblat"), source="a.md")
        memory.add_document(handbook("quorblat"), source="a.md", expires="2100-01-01")
        last = memory.add_document(handbook(later), source="a.md")
        memory.flush()

        move_to(monkeypatch, "2100-01-01")
        assert texts(memory.events()) == [handbook(later)]
        memory.compact()

        assert "The car goes outside" in memory.recall("automobile")[0].text
        assert set(encoded(location)) == {last.seq}


def answers(memory):
    hits = [memory.recall(query, now=NOW, k=100) for query in ASKED]
    return {
        "hits": [[(hit.id, hit.outdated, round(hit.score, 3)) for hit in one] for one in hits],
        "contexts": [memory.context(query, now=NOW, profile=True).text for query in ASKED],
        "profile": memory.context(now=NOW, profile=True).text,
        "history": memory.history(),
        "upcoming": memory.upcoming(now=NOW),
        "sessions": memory.sessions(),
        "graph": sorted(memory.graph().edges(data="predicate")),
    }


def test_after_each_forget_the_answers_are_those_of_a_reopened_store(real_memory, folder, model):
    for number in range(len(CHAT)):
        memory = real_memory.scoped(str(number))
        events = [
            memory.add(text, session=f"chat {day // 4}", at=f"2025-03-{day + 1:02}")
            for day, text in enumerate(CHAT)
        ]
        memory.flush()
        answers(memory)

        memory.forget(events[number].id)

        with Memory(folder, embedder=model, scope=memory.scope) as reopened:
            assert answers(memory) == answers(reopened), CHAT[number]
