"""Every release opens the stores and the exports that format 3 wrote. Never remake them."""

import pytest

from tests.log.old_stores import SOURCES, opened


@pytest.fixture(params=SOURCES)
def old(request, folder, embedder):
    with opened("format-3", request.param, folder, embedder) as memory:
        memory.flush()
        yield memory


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
