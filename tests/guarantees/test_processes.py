"""Processes and threads share one folder."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from everwhen import Memory
from tests.doubles import WordEmbedder
from tests.guarantees.inspection import encoded, in_chroma, texts, turns
from tests.guarantees.processes import PATIENCE, elsewhere, start_together, together, wait_until

EACH = 10


def write_and_read(pipe, location, process):
    def run(thread):
        for number in range(EACH):
            event = memory.add(f"entry p{process}t{thread}n{number}")
            assert event.id in [hit.id for hit in memory.recall(event.text)]
        memory.forget(memory.add(f"passing p{process}t{thread}").id)

    start_together(pipe)  # So that they also race to create the store.
    with Memory(location, embedder=WordEmbedder()) as memory:
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(run, range(4)))
        wait_until(lambda: len(memory.events()) == 16 * EACH and memory.stats().erased == 16)
        memory.flush()
        return set(texts(memory.recall("entry", k=1000)))


@pytest.mark.usefixtures("every_scope_in_chroma")
def test_four_processes_with_four_threads_lose_and_double_nothing(location):
    seen = together(write_and_read, [(location, process) for process in range(4)])

    written = [f"entry p{p}t{t}n{n}" for p in range(4) for t in range(4) for n in range(EACH)]
    assert seen == [set(written)] * 4
    with Memory(location, embedder=WordEmbedder()) as memory:
        assert sorted(texts(memory.events())) == sorted(written)
        assert memory.verify().ok
        memory.flush()
    assert len(encoded(location)) == len(written)
    assert isinstance(location, str) or in_chroma(location) == encoded(location)


def retry(pipe, location):
    with Memory(location, embedder=None, extract="rules") as memory:
        start_together(pipe)
        return [memory.add(f"order {n}", session="s", key=str(n)).id for n in range(30)]


def test_racing_retries_of_one_key_make_one_event(location):
    first, *others = together(retry, [(location,)] * 3)

    with Memory(location, embedder=None, extract="rules") as memory:
        assert [event.id for event in memory.events()] == first
    assert others == [first, first]


def test_a_second_process_recalls_by_meaning_what_the_first_added(folder, embedder):
    with Memory(folder, embedder=embedder) as here, elsewhere(folder, embedder=embedder) as there:
        assert here.recall("automobile") == []
        there.add_messages(turns("the car is parked outside", "lunch was soup"))
        there.flush()

        assert here.recall("automobile")[0].text == "the car is parked outside"


def test_a_server_and_an_import_write_to_one_folder(memory, folder, tmp_path):
    for number in range(30):
        (tmp_path / "notes").mkdir(exist_ok=True)
        (tmp_path / "notes" / f"{number}.md").write_text(f"Note number {number}.", "utf-8")
    with (
        elsewhere(folder, embedder=None, extract="rules") as command,
        ThreadPoolExecutor(1) as pool,
    ):
        importing, added = pool.submit(command.import_files, tmp_path / "notes"), 0
        while not importing.done():
            memory.add(f"request {(added := added + 1)}")

    assert importing.result().written == 30
    assert (memory.stats().messages, memory.stats().documents) == (added, 30)
    assert memory.verify().ok


def only_recall(pipe, folder):
    start_together(pipe)
    with Memory(folder, embedder=WordEmbedder()) as memory:
        return {memory.recall("automobile")[0].text for _ in range(10)}


@pytest.mark.usefixtures("every_scope_in_chroma")
def test_readers_wait_neither_for_a_writer_nor_for_the_owner_of_chroma(folder, embedder):
    with Memory(folder, embedder=embedder) as memory:
        memory.add("the car is parked outside")
        memory.flush()
        with memory._store.log.write("default") as unfinished:
            unfinished.append("message", {"text": "automobile"})
            found = together(only_recall, [(folder,)] * 4)

    assert found == [{"the car is parked outside"}] * 4


@pytest.mark.usefixtures("every_scope_in_chroma")
def test_another_process_takes_chroma_over_when_its_owner_dies(folder, embedder):
    with elsewhere(folder, embedder=embedder) as owner, Memory(folder, embedder=embedder) as heir:
        owner.add("first")
        owner.flush()
        heir.add("second")
        generation = folder / "chroma" / "generation"
        for done_by_the_owner in (heir.compact, heir.rebuild):
            before = generation.read_text()
            done_by_the_owner()
            assert generation.read_text() != before

        owner.kill()
        heir.add("third")
        heir.flush()

    assert in_chroma(folder) == [1, 2, 3]


async def test_a_slow_embedder_does_not_block_the_event_loop(folder):
    entered, beats_done = threading.Event(), threading.Event()

    def slow(texts):
        entered.set()
        assert beats_done.wait(PATIENCE), "the heartbeat never ran"
        return WordEmbedder().embed(texts)

    async with Memory(folder, embedder=slow) as memory:
        recalling = asyncio.create_task(memory.arecall("anything"))
        while not entered.is_set():
            await asyncio.sleep(0.005)
        await memory.aadd("written while the embedder is stuck")
        assert not recalling.done()
        beats_done.set()
        await recalling
