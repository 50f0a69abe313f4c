"""A full disk or a failing embedder gives a clear error, and a store that still opens."""

import pytest

from everwhen import EmbedderError, Memory, StoreError
from everwhen.log import sqlite
from tests.doubles import WordEmbedder
from tests.guarantees.inspection import encoded, in_chroma, texts, turns
from tests.guarantees.processes import Child, posix_only


def fill_the_disk(pipe, folder):
    import resource

    memory, acknowledged = Memory(folder, embedder=WordEmbedder()), []
    unlimited = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, unlimited[1]))
    with pytest.raises(StoreError, match="full"):
        for number in range(1000):
            batch = turns(f"first of {number} " + "padding " * 1000, f"second of {number}")
            acknowledged += texts(memory.add_messages(batch))
    assert memory.recall("second of 0")
    resource.setrlimit(resource.RLIMIT_FSIZE, unlimited)
    return [*acknowledged, memory.add("there is room again").text]


@posix_only
@pytest.mark.usefixtures("every_scope_in_chroma")
def test_a_full_disk_refuses_a_whole_write_and_loses_no_other(folder, embedder):
    with Child(fill_the_disk, folder) as child:
        acknowledged = child.receive()

    with Memory(folder, embedder=embedder) as memory:
        assert texts(memory.events()) == acknowledged
        assert memory.verify().ok
        memory.flush()
    assert len(acknowledged) > 2
    assert in_chroma(folder) == encoded(folder)


def test_sqlites_own_report_of_a_full_disk_says_what_to_do(folder, monkeypatch):
    def cramped(path, connect=sqlite._connect):
        (raw := connect(path)).execute("PRAGMA max_page_count = 40")
        return raw

    monkeypatch.setattr(sqlite, "_connect", cramped)
    with Memory(folder, embedder=None, extract="rules") as memory:
        with pytest.raises(StoreError, match=r"The disk is full\. Free some space"):
            memory.add("large " * 100_000)
        assert memory.add("small").seq == 1


class Flaky(WordEmbedder):
    down = False

    def embed(self, texts):
        if self.down or any("poison" in text for text in texts):
            raise ConnectionError("quota exceeded")
        return super().embed(texts)


def test_a_failing_embedder_leaves_words_working_and_is_caught_up_with(folder, caplog):
    embedder = Flaky()
    embedder.down = True
    with Memory(folder, embedder=embedder) as memory:
        memory.add("the car is parked outside")

        with pytest.raises(EmbedderError, match=r"quota exceeded.*Nothing is lost"):
            memory.flush()
        assert memory.recall("parked") and memory.recall("outside")
        assert caplog.text.count("recalling by words alone") == 1
        assert memory.stats().pending == 1
        assert memory.forget(memory.add("a passing remark").id) == 1
        memory.compact()

        embedder.down = False
        memory.flush()
        assert texts(memory.recall("automobile")) == ["the car is parked outside"]


def test_one_text_that_the_embedder_always_refuses_holds_up_no_other(folder):
    with Memory(folder, embedder=Flaky()) as memory:
        memory.add_messages(turns("poison pill", "the car is parked outside"))
        for _ in range(3):
            try:
                memory.flush()
            except EmbedderError:
                continue

        assert (memory.stats().vectors, memory.stats().pending) == (1, 0)
        assert memory.recall("pill")[0].text == "poison pill"


@pytest.mark.parametrize(
    ("embedder", "message"),
    [
        (lambda texts: [], "one vector for each text"),
        (lambda texts: None, "one vector for each text"),
        (lambda texts: [[float("nan")]] * len(texts), "NaN"),
        (lambda texts: [[1.0] * len(text) for text in texts], "one length"),
    ],
)
def test_an_embedder_that_returns_nonsense_is_named(folder, embedder, message):
    with Memory(folder, embedder=embedder) as memory:
        memory.add("the car is parked outside")

        with pytest.raises(EmbedderError, match=message):
            memory.flush()
        assert memory.recall("parked")
