"""Every release opens the stores and the exports that format 3 wrote. Never remake them."""

import shutil

import pytest

from everwhen import Memory
from tests.guarantees.processes import ROOT

FIXTURE = ROOT / "tests" / "fixtures" / "format-3"


@pytest.fixture(params=["store", "export"])
def old(request, folder, embedder):
    if request.param == "store":
        shutil.copytree(FIXTURE / "store", folder, copy_function=shutil.copyfile)
    with Memory(folder, embedder=embedder) as memory:
        if request.param == "export":
            memory.restore(FIXTURE / "export.jsonl")
        memory.flush()
        yield memory


def test_it_verifies_and_exports_the_same_events(old, tmp_path):
    old.export(tmp_path / "again", all_scopes=True)

    assert old.verify().ok
    expected = (FIXTURE / "export.jsonl").read_bytes().splitlines()
    assert (tmp_path / "again").read_bytes().splitlines()[1:] == expected[1:]


def test_an_ending_and_a_distillers_statement_still_hold(old):
    found = old.scoped("dara").statements()

    assert [(one.value, one.status, one.origin) for one in found] == [
        ("Cork", "outdated", "application"),
        ("oboe", "current", "llm"),
    ]


def test_what_was_withheld_still_is(old):
    dara = old.scoped("dara")

    assert "mirror" not in str(dara.recall("Where is the safe?"))
    assert "mirror" in dara.get(dara.withheld()[0].sources[0]).text
