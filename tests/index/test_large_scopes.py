"""Only a scope that is large enough for Chroma to serve it costs a collection."""

import pytest

from everwhen import Memory
from everwhen.index.vectors import large_scopes
from tests.guarantees.inspection import in_chroma, sql, turns
from tests.guarantees.processes import run_script
from tests.guarantees.servers import chroma_url  # noqa: F401


def test_a_store_of_small_scopes_neither_loads_chroma_nor_makes_its_folder(folder):
    script = """
import sys
from everwhen import Memory
from tests.doubles import WordEmbedder

with Memory(sys.argv[1], embedder=WordEmbedder(), extract="rules") as memory:
    memory.add("the car is parked outside")
    remark = memory.add("a passing remark")
    memory.flush()
    memory.forget(remark.id)
    memory.rebuild()
    memory.compact()
    print(memory.recall("automobile")[0].text, "chromadb" in sys.modules)
"""
    assert run_script(script, folder).strip() == "the car is parked outside False"
    assert list(folder.glob("chroma*")) == []


def test_a_scope_that_grows_past_the_limit_is_copied_whole(folder, embedder, monkeypatch):
    monkeypatch.setattr(large_scopes, "EXACT_SCAN", 3)
    with Memory(folder, embedder=embedder, extract="rules") as memory:
        for name in ("ana", "ben"):
            memory.scoped(name).add_messages(turns("one", "two", "three"))
        memory.flush()
        assert not (folder / "chroma").exists()

        for text in ("four", "five"):
            memory.scoped("ana").add(text)
            memory.flush()

    assert in_chroma(folder) == [1, 2, 3, 4, 5]


@pytest.mark.parametrize("place", ["folder", "server"])
def test_an_earlier_releases_small_collections_go(request, folder, embedder, monkeypatch, place):
    url = request.getfixturevalue("chroma_url") if place == "server" else None
    options = {"embedder": embedder, "extract": "rules", "chroma_url": url}
    monkeypatch.setattr(large_scopes, "EXACT_SCAN", 0)
    with Memory(folder, **options) as memory:
        memory.scoped("ana").add_messages(turns("one", "two", "three"))
        memory.scoped("ben").add("four")
        memory.flush()
    # Such a release kept no list, and had another name for its positions.
    sql(folder, "DELETE FROM progress WHERE projection LIKE 'large%' OR projection LIKE 'meas%'")
    sql(folder, "UPDATE progress SET projection = REPLACE(projection, 'collection', 'chroma')")
    assert in_chroma(folder, url) == [1, 1, 2, 3]

    monkeypatch.setattr(large_scopes, "EXACT_SCAN", 2)
    with Memory(folder, **options) as memory:
        memory.flush()

    assert in_chroma(folder, url) == [1, 2, 3]
