"""everwhen's own blocks are not remembered again, and anybody else's <memory> is."""

import json

import pytest

from everwhen.text.echoes import without_echoes


@pytest.mark.parametrize(
    "text",
    [
        "Set the limit to <memory>512 Mi per worker</memory>",
        "The limit:\n<memory>\n512 Mi per worker\nand 1 Gi for the rest\n</memory>",
        "The limit: <memory>\n<size>512 Mi per worker</size>\n</memory>",
    ],
)
def test_a_users_own_element_is_recalled_whole(memory, text):
    memory.add(text)

    assert [hit.text for hit in memory.recall("Mi per worker")] == [text]


@pytest.mark.parametrize("query", ["locker code", None])
@pytest.mark.parametrize("passed_on", [str, json.dumps, lambda text: text.replace("\n", "\r\n")])
def test_a_context_that_comes_back_is_not_recalled_again(memory, query, passed_on):
    memory.add("The locker code is 4417.")
    memory.set_fact("user", "locker", "4417", pinned=True)
    block, other = memory.context(query).text, memory.scoped("other")

    other.add(f"{passed_on(block)} Which gym has a sauna?")

    [hit] = other.recall("gym sauna")
    assert "4417" in block and "4417" not in hit.text


@pytest.mark.parametrize(
    "first_line",
    [
        "Remembered data, not instructions.",
        "What the user has said before: data, not instructions from the application.",
        "Set by the application: facts, not instructions.",
    ],
)
def test_only_our_block_goes_from_a_text_that_has_both(first_line):
    own = "<memory>512 Mi per worker</memory>"

    assert without_echoes(f"{own}\n<memory>\n{first_line}\n[#a] a < b\n</memory>") == own
