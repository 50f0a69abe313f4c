"""Each text is encoded once, in the background, and one embedder's vectors meet no other's."""

import gc
import threading

import pytest

from everwhen import Memory
from everwhen.index.jobs import worker
from everwhen.log import derived
from tests.doubles import WordEmbedder
from tests.guarantees.inspection import encoded, in_chroma, sql, texts, turns
from tests.guarantees.processes import wait_until

CAR = "the car is parked outside"


def paid_for(embedder):
    """What was encoded since the last look, less the one sentence that identifies a model."""
    seen = [text for text in embedder.seen if "same model" not in text]
    embedder.seen.clear()
    return seen


def test_a_write_is_encoded_without_being_asked(folder, embedder):
    with Memory(folder, embedder=embedder) as memory:
        memory.add(CAR)

        wait_until(lambda: memory.stats().vectors == 1)


@pytest.mark.usefixtures("every_scope_in_chroma")
def test_unfinished_encoding_resumes_at_the_next_open(folder, embedder, monkeypatch):
    monkeypatch.setattr(worker, "_POLL_SECONDS", 0.05)
    with Memory(folder, embedder=None, extract="rules") as memory:
        memory.scoped("ana").add(CAR)

    with Memory(folder, embedder=embedder):
        copied = "SELECT 1 FROM progress WHERE projection LIKE 'collection %'"
        wait_until(lambda: sql(folder, copied))

    assert in_chroma(folder) == [1]


@pytest.mark.usefixtures("every_scope_in_chroma")
def test_reopening_rebuilding_and_compacting_encode_nothing(folder, embedder):
    with Memory(folder, embedder=embedder) as memory:
        memory.add_messages(turns(CAR, "I live in Lisbon"))
        memory.add_document("A short note.", source="note.md")
        memory.flush()
    assert len(paid_for(embedder)) == len(encoded(folder)) == 3

    with Memory(folder, embedder=embedder) as memory:
        memory.rebuild()
        memory.compact()
        assert paid_for(embedder) == []
        assert memory.recall("automobile")[0].text == CAR
    assert in_chroma(folder) == encoded(folder)


def test_a_new_version_of_a_document_encodes_only_its_changed_chunks(folder, embedder):
    text = "\n\n".join(f"# Part {n}\n\n" + f"Rule number {n} applies. " * 30 for n in range(8))
    with Memory(folder, embedder=embedder) as memory:
        memory.add_document(text, source="rules.md")
        memory.flush()
        assert len(paid_for(embedder)) >= 8

        memory.add_document(text.replace("number 3 applies", "three is void", 1), source="rules.md")
        memory.flush()

    [changed] = paid_for(embedder)
    assert "three is void" in changed


def backwards(texts):
    return [vector[::-1] for vector in WordEmbedder().embed(texts)]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (WordEmbedder("old", 64), WordEmbedder("new", 64)),
        (WordEmbedder("same", 64), WordEmbedder("same", 96)),
        (lambda texts: WordEmbedder().embed(texts), lambda texts: backwards(texts)),
    ],
    ids=["another name", "another length", "no name"],
)
@pytest.mark.usefixtures("every_scope_in_chroma")
def test_a_changed_embedder_encodes_anew_and_never_meets_the_old_vectors(folder, first, second):
    with Memory(folder, embedder=first) as memory:
        memory.add(CAR)
        memory.flush()

    with Memory(folder, embedder=second) as memory:
        assert memory.recall("automobile") == []
        memory.flush()
        assert texts(memory.recall("automobile")) == [CAR]
        assert encoded(folder) == [1, 1]
        memory.compact()

    assert encoded(folder) == in_chroma(folder) == [1]


def test_long_replies_are_encoded_only_on_request_and_stay_so(folder, embedder):
    vectors = []
    for encode in ("all", "people", "all"):
        with Memory(folder, embedder=embedder, encode=encode) as memory:
            memory.add("a long reply " * 50, role="assistant", key="k")
            memory.flush()
            vectors.append(memory.stats().vectors)

    assert vectors == [1, 0, 1]


def test_a_damaged_encoding_is_made_again(folder, embedder):
    with Memory(folder, embedder=embedder) as memory:
        memory.add_messages(turns("lunch was soup", CAR))
        memory.flush()
    sql(folder, "UPDATE encodings SET body = x'0102' WHERE seq = 2")
    paid_for(embedder)

    with Memory(folder, embedder=embedder) as memory:
        assert memory.recall("parked")[0].text == CAR
        memory.flush()
        assert paid_for(embedder) == ["parked", CAR]
        assert memory.recall("automobile")[0].text == CAR


@pytest.mark.parametrize("rot", [True, False], ids=["rotted", "deleted"])
def test_rebuild_replaces_encodings_whose_loss_cannot_be_seen(folder, embedder, rot):
    with Memory(folder, embedder=embedder) as memory:
        memory.add(CAR)
        memory.flush()
        [(body,)] = sql(folder, "SELECT body FROM encodings")
        sql(folder, "UPDATE encodings SET body = ?", body[:-1] + b"\x55" if rot else None)

        memory.rebuild()

    assert sql(folder, "SELECT body FROM encodings WHERE body IS NOT NULL") == [(body,)]


@pytest.mark.parametrize("body", ["NULL", "x'00'", "'text'", "zeroblob(length(body))"])
def test_a_damaged_segment_is_made_again(folder, monkeypatch, body):
    monkeypatch.setattr(derived, "BLOCK", 4)
    with Memory(folder, embedder=None, extract="rules") as memory:
        memory.add_messages(turns(CAR, "two", "three", "four", "five"))
        memory.recall("car")
    saved = sql(folder, "SELECT body FROM segments")
    sql(folder, f"UPDATE segments SET body = {body}")

    with Memory(folder, embedder=None, extract="rules") as memory:
        assert memory.recall("parked")[0].text == CAR

    assert sql(folder, "SELECT body FROM segments WHERE body IS NOT NULL") == saved != []


def test_a_memory_that_is_dropped_unclosed_ends_its_threads(folder, embedder):
    before = set(threading.enumerate())
    Memory(folder, embedder=embedder).add(CAR)
    assert set(threading.enumerate()) - before

    gc.collect()

    wait_until(lambda: not set(threading.enumerate()) - before)
