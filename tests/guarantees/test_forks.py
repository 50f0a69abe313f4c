"""A store that was opened before a fork, as gunicorn's preload does, works on both sides."""

import pytest

from everwhen import Memory
from tests.guarantees.inspection import encoded, in_chroma, texts
from tests.guarantees.processes import posix_only, run_script

pytestmark = [posix_only, pytest.mark.usefixtures("every_scope_in_chroma")]

PRELUDE = """
import os, signal, sys, threading, time, warnings
from everwhen import LocalEmbedder, Memory, StoreError
from tests.doubles import WordEmbedder

warnings.filterwarnings("ignore", ".*fork", DeprecationWarning)

def in_child(function):
    '''The child leaves by sys.exit, so that its exit handlers run.'''
    if not (pid := os.fork()):
        signal.alarm(60)
        function()
        sys.exit()
    return pid

def succeeded(pid):
    assert os.waitpid(pid, 0)[1] == 0, "a child failed or hung"
"""


def test_children_of_a_busy_parent_write_read_and_exit(location, embedder):
    script = """
memory, done = Memory(sys.argv[1], embedder=WordEmbedder()), threading.Event()
memory.add("the car is parked outside")
memory.flush()

def busy():
    while not done.is_set():
        memory.scoped("parent").add("still here")
        memory.recall("car")

def serve():
    memory.add(f"child {number}")
    memory.flush()
    assert memory.recall("automobile")[0].text == "the car is parked outside"
    if number % 2:
        memory.close()

threads = [threading.Thread(target=busy, daemon=True) for _ in range(3)]
for thread in threads:
    thread.start()
children = []
for number in range(3):
    children.append(in_child(serve))
done.set()
for child in children:
    succeeded(child)
for thread in threads:
    thread.join()
memory.add("afterwards")
memory.flush()
memory.close()
"""
    run_script(PRELUDE + script, location)

    with Memory(location, embedder=embedder) as memory:
        assert sorted(texts(memory.events()))[:4] == ["afterwards", "child 0", "child 1", "child 2"]
        assert memory.verify().ok
    assert isinstance(location, str) or in_chroma(location) == encoded(location)


def test_a_child_neither_releases_nor_keeps_its_parents_locks(folder):
    script = """
def is_owned():
    from pathlib import Path
    from everwhen.process.locks import try_lock
    lock = try_lock(Path(sys.argv[1]) / "chroma.lock")
    return lock is None or lock.release()

memory = Memory(sys.argv[1], embedder=WordEmbedder())
memory.add("something")
memory.flush()
succeeded(in_child(memory.close))
assert is_owned(), "a child released the lock"

# The owner dies without unlocking, while a child of its own lives on.
memory.close()
(alive, end), (ready, tell) = os.pipe(), os.pipe()
def own_and_die():
    from pathlib import Path
    from everwhen.process.locks import try_lock
    lock = try_lock(Path(sys.argv[1]) / "chroma.lock")
    assert lock is not None
    in_child(lambda: (os.close(end), os.write(tell, b"."), os.read(alive, 1)))
    os._exit(0)
succeeded(in_child(own_and_die))
os.read(ready, 1)
assert not is_owned(), "a child kept the lock"
"""
    run_script(PRELUDE + script, folder)


def test_a_child_does_not_keep_a_dead_parents_lease_in_postgresql(postgres):
    script = """
alive, end = os.pipe()
def lease_and_die():
    memory = Memory(sys.argv[1], embedder=None, extract="rules")
    with memory._store.log.database.lease("encode", 1) as ours:
        assert ours
        if not os.fork():
            os.close(end)
            os.read(alive, 1)
        os._exit(0)
succeeded(in_child(lease_and_die))

signal.alarm(30)
memory = Memory(sys.argv[1], embedder=WordEmbedder())  # Never closed: the exit must be quiet.
memory.add("something")
memory.flush()
"""
    run_script(PRELUDE + script, postgres)


def test_a_fork_while_the_model_is_loading_does_not_hang_the_child(folder, model):
    script = """
memory = Memory(sys.argv[1])
memory.add("Rex the puppy barks at night")
while "onnxruntime" not in sys.modules:  # It is listed from the moment that its import begins.
    time.sleep(0.0005)

def serve():
    memory.flush()
    assert memory.recall("dog")[0].text == "Rex the puppy barks at night"

succeeded(in_child(serve))
"""
    run_script(PRELUDE + script, folder)


def test_no_module_loads_where_a_fork_could_cut_its_import_in_half(folder, model):
    script = """
from everwhen.process.forks import unforked

memory, loose = Memory(sys.argv[1]), []
sys.addaudithook(
    lambda event, what: event == "import" and not unforked._depth.value and loose.append(what[0])
)
memory.add("I live in Oslo")
memory.flush()
memory.context("Where did I live in 2023?")
memory.graph()
memory.close()
assert not loose, loose
"""
    run_script(PRELUDE + script, folder)
