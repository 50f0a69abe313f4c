"""A process that is killed at any moment loses nothing that it acknowledged.

EVERWHEN_TEST_KILLS=200 gives the long run.
"""

import itertools
import os
import random
import time
from collections import Counter
from contextlib import suppress

import pytest

from everwhen import Memory
from everwhen.log import derived
from tests.doubles import WordEmbedder
from tests.guarantees.inspection import encoded, files_holding, in_chroma, texts, turns
from tests.guarantees.processes import Child

KILLS = int(os.environ.get("EVERWHEN_TEST_KILLS", "12"))
ACTIONS = ("add", "batch", "flush", "forget", "rebuild", "compact")
KILLS_A_STORE = 24
BATCH = 20


def work(pipe, folder, seed):
    """Act for ever, saying when each action begins and when it has returned."""
    derived.BLOCK = 32  # So that segments are written too.
    memory, chance, mine = Memory(folder, embedder=WordEmbedder()), random.Random(seed), []
    for number in itertools.count():
        action = chance.choice(ACTIONS) if number else "batch"
        new = [f"note k{seed}n{number}p{part}x" for part in range(BATCH)]
        if action == "forget" and mine:
            event = mine.pop(chance.randrange(len(mine)))
            pipe.send(("begin", action, [event.text]))
            memory.forget(event.id)
        elif action in ("add", "forget"):
            pipe.send(("begin", "add", new[:1]))
            mine.append(memory.add(new[0]))
        elif action == "batch":
            pipe.send(("begin", action, new))
            mine += memory.add_messages(turns(*new))
        else:
            pipe.send(("begin", action, []))
            getattr(memory, action)()
            memory.recall("note")
        pipe.send(("done", None, None))


def kill_during(action, folder, seed, durations):
    """Everything that the process said before it died."""
    chance, heard = random.Random(seed), []
    with Child(work, folder, seed) as child:
        timed = False  # One such action is timed first, so that the kill can fall inside the next.
        while True:
            heard.append(child.receive())
            if heard[-1][1] != action:
                continue
            if timed or (action in durations and chance.random() < 0.7):
                break
            started = time.monotonic()
            heard.append(child.receive())
            durations[action], timed = time.monotonic() - started, True
        time.sleep(chance.uniform(0, durations[action]))
        child.kill()
        with suppress(EOFError, OSError):
            while True:
                heard.append(child.receive())
    return heard


@pytest.mark.usefixtures("every_scope_in_chroma")
def test_a_killed_process_loses_nothing_and_leaves_a_sound_store(tmp_path, monkeypatch):
    monkeypatch.setattr(derived, "BLOCK", 32)
    interrupted, durations = Counter(), {}
    for seed in range(KILLS):
        if seed % KILLS_A_STORE == 0:
            folder, kept, forgotten = tmp_path / str(seed), set(), set()
        heard = kill_during(ACTIONS[seed % len(ACTIONS)], folder, seed, durations)
        for _, action, named in heard[: len(heard) // 2 * 2 : 2]:
            (forgotten if action == "forget" else kept).update(named)
        _, action, unsure = heard[-1]
        interrupted[action] += 1
        unsure = set(unsure or ())
        assert not any(files_holding(folder, text) for text in sorted(forgotten)[-3:])

        with Memory(folder, embedder=WordEmbedder()) as memory:
            stored = texts(memory.events())
            assert len(stored) == len(set(stored))
            assert set(stored) - unsure == kept - forgotten - unsure
            assert set(stored) & unsure in (set(), unsure), "half a batch"
            kept = set(stored)
            assert memory.verify().ok
            memory.flush()
            assert memory.stats().vectors == len(stored)
            assert memory.recall(stored[-1])[0].text == stored[-1]
        assert in_chroma(folder) == encoded(folder)
    print(f"Killed during: {dict(interrupted)}")
