"""Open what an earlier release wrote. Never remake those fixtures."""

import shutil
from contextlib import contextmanager

from everwhen import Memory
from tests.guarantees.processes import ROOT

FIXTURES = ROOT / "tests" / "fixtures"
SOURCES = ["store", "export"]


@contextmanager
def opened(name, source, folder, embedder):
    if source == "store":
        shutil.copytree(FIXTURES / name / "store", folder, copy_function=shutil.copyfile)
    with Memory(folder, embedder=embedder) as memory:
        if source == "export":
            memory.restore(FIXTURES / name / "export.jsonl")
        yield memory
