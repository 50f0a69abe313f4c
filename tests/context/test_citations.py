"""A prompt's citations are short, and always name the same event."""

from everwhen import MemoryTools
from tests.recall.chats import day, talk


def test_a_short_citation_works_wherever_a_long_one_does(memory):
    [said] = talk(memory, day(0), "The spare key is under the flowerpot")

    context = memory.context("Where is the spare key?")

    [hit] = context.hits
    assert len(hit.citation) == 4
    assert f"{hit.citation} user: The spare key" in context.text
    assert memory.get(hit.citation) == said
    assert MemoryTools(memory).forget(hit.citation) == "Forgotten."
    assert memory.get(hit.citation) is None


def test_among_many_events_each_names_its_own_even_after_erasures(memory):
    said = memory.add_messages({"role": "user", "content": f"Parcel {n} came"} for n in range(900))
    hits = memory.context("parcel", budget=30_000, gate=False).hits
    cited = {hit.event_id: hit.citation for hit in hits}
    assert len(set(cited.values())) == len(said)

    memory.forget_before(said[0].at.replace(year=2100))
    memory.add_messages({"role": "user", "content": f"Letter {n} came"} for n in range(900))

    assert not any(map(memory.get, cited.values()))


def test_another_scopes_citations_are_whole(memory):
    [said] = talk(memory.scoped("team"), day(0), "The spare key is under the flowerpot")

    context = memory.context("Where is the spare key?", also_read=["team"])

    assert said.citation in context.text


def test_a_day_is_named_once_and_today_is_there(memory):
    talk(memory, day(0), "The spare key is in the shed", "Noted.", "The spare tyre is in the loft")

    text = memory.context("Where are the spare key and the spare tyre?", now=day(2)).text

    assert text.count("2025-03-03") == 1
    assert "shed" in text
    assert "loft" in text
    assert "Today is Wednesday, 2025-03-05." in text
