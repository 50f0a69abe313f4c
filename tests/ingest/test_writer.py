"""Documents and items have versions, and only a change writes one."""

from datetime import date

import pytest

from everwhen import InvalidArgumentError
from tests.guarantees.inspection import texts


def test_the_same_words_without_a_key_are_said_twice(memory):
    assert memory.add("yes").id != memory.add("yes").id


def test_only_a_changed_document_is_a_new_version(memory):
    first = memory.add_document("Refunds take ten days.", source="terms.md")

    assert memory.add_document("Refunds take ten days.", source="terms.md") == first
    second = memory.add_document("Refunds take five days.", source="terms.md")
    assert memory.get("terms.md:1-1") == second
    assert texts(memory.recall("refunds")) == ["Refunds take five days."]


def test_a_forgotten_document_loses_every_version_and_may_be_added_again(memory):
    for days in ("ten", "five"):
        memory.add_document(f"Refunds take {days} days.", source="terms.md")

    assert memory.forget_document("terms.md") == 2
    assert memory.add_document("Refunds take ten days.", source="terms.md").kind == "document"


@pytest.fixture
def renamed(memory):
    memory.add_document("Old minutes.", source="notes.md")
    memory._writer.add_document("Old minutes.", source="archive.md", renamed_from="notes.md")
    return memory


@pytest.mark.parametrize("source", ["notes.md", "archive.md"])
def test_a_renamed_document_is_forgotten_by_either_name(renamed, source):
    assert renamed.get("archive.md:1-1").text == "Old minutes."

    assert renamed.forget_document(source) == 2


def test_forgetting_a_document_spares_another_that_once_had_its_name(renamed):
    renamed.add_document("New minutes.", source="notes.md")

    assert renamed.forget_document("notes.md") == 1
    assert texts(renamed.recall("minutes")) == ["Old minutes."]


def test_an_item_comes_back_exactly_and_may_return_after_it_is_forgotten(memory):
    value = {"password": "correct horse", "on": 1}
    first = memory.add_item("settings", value)

    assert memory.add_item("settings", value) == first
    assert memory.get(first.id).data["value"] == value
    assert memory.add_item("settings", value | {"on": True}).id != first.id
    assert memory.forget(first.id) == 2
    assert memory.add_item("settings", value).kind == "item"


def test_an_items_key_may_be_empty(memory):
    assert [memory.add_item("", {})] == memory.events(key="")


def test_a_date_is_text_in_metadata_but_refused_in_an_item(memory):
    assert memory.add("a", metadata={"due": date(2025, 3, 1)}).metadata == {"due": "2025-03-01"}
    with pytest.raises(InvalidArgumentError, match="type date"):
        memory.add_item("k", {"due": date(2025, 3, 1)})


def test_a_fact_cannot_end_before_it_starts(memory):
    memory.add_fact("ana", "likes", "figs", valid_from="2025-01-01")

    with pytest.raises(InvalidArgumentError, match="must end after it starts"):
        memory.end_fact("ana", "likes", "Figs", at="2024-01-01")
