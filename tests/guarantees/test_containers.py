"""A container's few CPUs, missing time zones and read-only folders are no obstacle."""

import os
import tempfile
import threading
import tomllib
from pathlib import Path

import pytest

from everwhen import EmbedderError, LocalEmbedder, Memory
from everwhen.index.embedding.minilm import MiniLM
from everwhen.process import cpus
from tests.guarantees.inspection import texts
from tests.guarantees.processes import ROOT, Child, posix_only, run_script

DOG, CAR = "Rex the puppy barks at night", "the car is parked outside"
NOBODY = 65534
ONE_CPU = {
    "version 2": ("0::/", {"cpu.max": "100000 100000"}),
    "a part of one": ("0::/", {"cpu.max": "25000 100000"}),
    "a parent's limit": (
        "0::/pod/app",
        {"pod/app/cpu.max": "max 100000", "pod/cpu.max": "100000 100000"},
    ),
    "version 1": (
        "4:memory:/docker/app\n2:cpu,cpuacct:/docker/app",
        {"cpu/cpu.cfs_quota_us": "100000", "cpu/cpu.cfs_period_us": "100000"},
    ),
}


@pytest.fixture
def host(tmp_path, monkeypatch):
    """Lays out the control groups of a host with 64 CPUs, of which some may be used."""

    def lay_out(memberships="", files=None, allowed=64):
        for name, content in ({"self": memberships} | (files or {})).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{content}\n", "ascii")
        monkeypatch.setattr(cpus, "_MEMBERSHIPS", tmp_path / "self")
        monkeypatch.setattr(cpus, "_GROUPS", tmp_path)
        monkeypatch.setattr(os, "cpu_count", lambda: 64)
        monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(allowed)), raising=False)

    return lay_out


@pytest.fixture
def encodes_alone(model, monkeypatch):
    """Says whether the model does a batch on its caller's thread."""
    threads, read = set(), MiniLM.read

    def watched(*arguments):
        threads.add(threading.current_thread())
        return read(*arguments)

    def find_out():
        model.embed([f"entry {number}" for number in range(16)])
        return threads == {threading.current_thread()}

    monkeypatch.setattr(MiniLM, "read", watched)
    return find_out


@pytest.mark.parametrize("limit", ONE_CPU)
def test_a_quota_of_one_cpu_gets_one_thread(host, encodes_alone, limit):
    host(*ONE_CPU[limit])

    assert encodes_alone()


def test_a_process_that_is_pinned_to_one_cpu_gets_one_thread(host, encodes_alone):
    host(allowed=1)

    assert encodes_alone()


def test_with_no_limit_the_work_is_spread(host, encodes_alone):
    unlimited = {"cpu.max": "max 100000", "cpu/cpu.cfs_quota_us": -1, "cpu/cpu.cfs_period_us": 1000}
    host("1:cpu:/\n0::/", unlimited)

    assert not encodes_alone()


def test_time_zones_come_with_the_package_on_every_platform(folder):
    script = """
import sys
from everwhen import Memory
with Memory(sys.argv[1], embedder=None, extract="rules", timezone="Asia/Kathmandu") as memory:
    print(memory.add("hello", at="2025-03-01T12:00").at.isoformat())
"""
    shown = run_script(script, folder, env=os.environ | {"PYTHONTZPATH": ""})

    assert shown.strip() == "2025-03-01T06:15:00+00:00"
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    assert "tzdata" in project["dependencies"]


def use_a_read_only_cache(pipe, home):
    embedder = LocalEmbedder(cache_dir=home / "cache")
    with Memory(home / "image", embedder=embedder) as memory:  # Also imports all that is needed.
        memory.add(DOG)
        memory.flush()
        memory.recall("dog")
    (home / "cache" / "encoder-output.db").chmod(0o444)
    (home / "cache").chmod(0o555)
    if os.geteuid() == 0:  # Root may write anywhere.
        os.chown(home, NOBODY, NOBODY)
        os.setuid(NOBODY)

    with Memory(home / "store", embedder=embedder) as memory:
        cached, new = memory.add(DOG), memory.add(CAR)
        memory.flush()
        found = texts(memory.recall("dog"))[0], texts(memory.recall("automobile"))[0]
        assert memory.forget(new.id) == 1
        with pytest.raises(EmbedderError, match="readonly"):
            memory.forget(cached.id)
    return found


@posix_only
def test_a_read_only_cache_dir_serves_and_no_copy_in_it_is_called_forgotten(model):
    # Not tmp_path, which only its owner may enter.
    with tempfile.TemporaryDirectory() as home, Child(use_a_read_only_cache, Path(home)) as child:
        assert child.receive() == (DOG, CAR)
