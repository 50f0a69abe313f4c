"""Every built-in system keeps the protocol."""

import socket
from contextlib import closing
from datetime import UTC, datetime
from importlib.util import find_spec

import pytest

from everwhen import MissingExtraError
from everwhen_evals import systems
from everwhen_evals.systems import Session, Turn, open_system
from everwhen_evals.systems.registry import BUILT_IN

NOW = datetime(2025, 3, 1, tzinfo=UTC)


def session(*texts, start=0, role="user"):
    turns = (Turn(f"s0.{i}", text, role) for i, text in enumerate(texts, start))
    return [Session("s0", NOW, tuple(turns))]


def test_the_names_for_plugging_in_are_kept():
    assert systems.__all__ == ["Session", "System", "Turn", "open_system"]


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_system_finds_what_was_added_in_bulk_or_singly_with_no_network(
    name, tmp_path, embedder, monkeypatch
):
    if name == "mem0" and not find_spec("mem0"):
        pytest.skip("mem0ai is an optional install")
    reached = []
    monkeypatch.setattr(socket, "getaddrinfo", lambda *address, **_: reached.append(address) or [])

    with closing(open_system(name, tmp_path, embedder)) as system:
        system.add(session("Thanks!", "The lighthouse keeper retired", "Thanks!"))
        system.add(session("Marmalade needs bitter oranges", start=3))
        system.flush()

        assert list(system.search("bitter marmalade", 1, NOW)) == ["s0.3"]
        assert system.search("lighthouse keeper", 50, NOW)[0] == "s0.1"
    assert reached == []


def test_a_missing_peer_says_how_to_install_it(tmp_path, embedder, monkeypatch):
    monkeypatch.setattr("everwhen_evals.systems.registry.find_spec", lambda _: None)

    with pytest.raises(MissingExtraError, match="pip install mem0ai"):
        open_system("mem0", tmp_path, embedder)


def test_bm25_stems_skips_stop_words_and_prefers_rare_words(tmp_path, embedder):
    system = open_system("bm25", tmp_path, embedder)
    system.add(session("what is the day", "a good day", "she was painting", "what is it"))

    assert system.search("What is the day of paintings?", 9, NOW) == ["s0.2", "s0.0", "s0.1"]


@pytest.mark.parametrize("spec", ["hybrid", "hybrid,fusion=rrf"])
def test_the_hybrid_finds_both_by_meaning_and_by_words_that_are_not_encoded(
    spec, tmp_path, embedder
):
    system = open_system(spec, tmp_path, embedder)
    system.add(session("lovely weather", "my puppy barks"))
    system.add(session("zeppelin " + "filler " * 60, start=2, role="assistant"))

    assert len(embedder.seen) == 2
    assert set(system.search("dog zeppelin", 2, NOW)) == {"s0.1", "s0.2"}
