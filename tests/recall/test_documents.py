GUIDE = """\
# Handbook

## Travel

Book trains through the portal. Taxis need a receipt.

## Equipment

Laptops are replaced every three years.

```sh
# not a heading
request-laptop --team data
```
"""


def test_a_chunk_is_cited_by_the_lines_that_hold_it(memory):
    event = memory.add_document(GUIDE, source="docs/handbook.md")

    hit = memory.recall("how often are laptops replaced?")[0]
    first, last = map(int, hit.citation.removeprefix("docs/handbook.md:").split("-"))

    assert "\n".join(GUIDE.splitlines()[first - 1 : last]) == hit.text
    assert "three years" in hit.text
    assert "Taxis" not in hit.text
    assert memory.get(hit.citation) == memory.get(hit.id) == event


def test_chunks_of_one_document_have_their_own_ids(memory):
    memory.add_document(GUIDE, source="handbook.md")

    hits = memory.recall("taxis and laptops")

    assert len({hit.id for hit in hits}) == 2
    assert len({hit.event_id for hit in hits}) == 1


def test_a_new_version_supersedes_the_old_which_stays_citable(memory):
    old = memory.add_document(GUIDE, source="handbook.md", at="2024-01-01")
    memory.add_document(GUIDE.replace("three", "four"), source="handbook.md", at="2025-01-01")

    [now] = memory.recall("laptops replaced")
    [then] = memory.recall("laptops replaced", as_of="2024-06-01")

    assert ("four" in now.text, "three" in then.text) == (True, True)
    assert memory.get(then.citation) == old
    assert memory.get(now.citation) != old


def test_a_question_about_a_past_time_gets_the_version_of_that_time(memory):
    memory.add_document("Refunds take thirty days.", source="policy", at="2023-01-01")
    memory.add_document("Refunds take ten days.", source="policy", at="2025-01-01")

    def answers(question):
        return [hit.text for hit in memory.recall(question)]

    assert answers("How long did refunds take in March 2024?") == ["Refunds take thirty days."]
    assert answers("How long do refunds take for March 2024?") == ["Refunds take ten days."]
