"""A document splits along its structure, and an edit stays where it was made."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from everwhen.text.chunks import LONGEST, SHORTEST, split_document


def texts(document):
    return [document[chunk.start : chunk.end] for chunk in split_document(document)]


def sentence(chance, words):
    return " ".join("".join(chance.choices("abcdefgh", k=5)) for _ in range(words)) + "."


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_each_section_is_cited_by_its_lines_under_its_headings(newline):
    document = "Intro\n\n# Guide\n\n## Install ##\nRun it.\n\n## C#\n\nOne\ntwo\n\nEnd\n===\nBye\n"

    chunks = split_document(document.replace("\n", newline))

    assert [(chunk.first_line, chunk.last_line, chunk.heading) for chunk in chunks] == [
        (1, 1, ""),
        (3, 6, "Guide > Install"),
        (8, 11, "Guide > C#"),
        (13, 15, "End"),
    ]


def test_a_heading_stands_alone_only_when_nothing_follows():
    assert texts("# A\n\ntext\n\n# B\n") == ["# A\n\ntext", "# B"]


def test_a_fence_stays_whole_and_holds_no_headings():
    fence = "````sh\n" + "# a comment\n\n```\nls -l\n" * 30 + "````"

    document = f"# Run\n\n{'word ' * 100}\n\n{fence}\n\n{'word ' * 100}"

    assert fence in texts(document)
    assert {chunk.heading for chunk in split_document(document)} == {"Run"}


def test_front_matter_and_hash_tags_are_no_headings():
    [chunk] = split_document("---\ntitle: A\n# note\n---\n#tag\n")

    assert chunk.heading == ""


@pytest.mark.parametrize("separator", ["\n", " "])
def test_a_long_paragraph_splits_between_lines_or_sentences(separator):
    chance = random.Random(0)

    chunks = texts(separator.join(sentence(chance, 9) for _ in range(200)))

    assert all(SHORTEST - 2 <= len(chunk) <= LONGEST and chunk.endswith(".") for chunk in chunks)


@pytest.mark.parametrize("unit", ["a", "a ", "# a\n", "a\n\n", "```\n", "語。", "`", "a. "])
def test_repetitive_text_still_comes_in_bounded_chunks(unit):
    chunks = split_document(unit * 20_000)

    assert max(chunk.end - chunk.start for chunk in chunks) <= 2 * LONGEST
    assert len(chunks) < len(unit) * 20_000 / (SHORTEST - 5)


@pytest.mark.parametrize("separator", ["\n\n", "\n", " "])
def test_an_edit_changes_only_the_chunks_around_it(separator):
    chance = random.Random(1)
    parts = [sentence(chance, chance.randint(4, 30)) for _ in range(100)]
    before = set(texts(separator.join(parts)))

    for index in range(0, 100, 3):
        edited = [*parts[:index], sentence(chance, 20), *parts[index + 1 :]]
        assert 1 <= len(set(texts(separator.join(edited))) - before) <= 3


PIECES = ["# ", "## h", "```", "~~~", "\n", "\n\n", "\r\n", "===", "---", "a: b", "\ud800"]
PIECES += ["word " * 50, "x" * 950, " " * 950, "One. " * 70]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=5), max_size=25).map("".join))
def test_chunks_hold_all_of_any_text_once_with_the_right_lines(document):
    assert "".join("".join(texts(document)).split()) == "".join(document.split())
    for start, end, first_line, last_line, heading, _ in split_document(document):
        assert 0 < end - start <= 2 * LONGEST
        assert first_line == document.count("\n", 0, start) + 1
        assert last_line == document.count("\n", 0, end - 1) + 1
        assert len(heading) <= 200
