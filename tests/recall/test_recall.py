import pytest

from everwhen import InvalidArgumentError, Memory
from everwhen.index.jobs import runner

CHORES = [
    "Bought oat milk and lentils at the market",
    "The boiler engineer is coming on Thursday",
    "Finished reading a book about glaciers",
    "My passport expires next spring",
    "We repainted the hallway in pale green",
    "The neighbour's cat keeps sleeping on our porch",
    "Signed up for a pottery class downtown",
    "The tax return is due in two weeks",
    "Our wifi router needs a restart every day",
]


def texts(hits):
    return [hit.text for hit in hits]


def test_a_hit_cites_the_message_that_it_came_from(memory):
    event = memory.add("The spare key is under the blue pot", speaker="Ana", session="s1")

    [hit] = memory.recall("where is the spare key?")

    assert (hit.kind, hit.speaker, hit.session, hit.scope) == ("message", "Ana", "s1", "default")
    assert memory.get(hit.citation) == memory.get(hit.id) == event


def test_an_empty_memory_and_an_unrelated_question_give_no_hits(memory):
    assert memory.recall("zebra") == []
    memory.add("The spare key is under the blue pot")
    assert memory.recall("zebra") == []


def test_other_forms_of_a_word_and_typos_are_found(memory):
    for text in CHORES:
        memory.add(text)

    assert memory.recall("what did I buy?")[0].text == CHORES[0]
    assert memory.recall("pasport")[0].text == CHORES[3]


@pytest.mark.parametrize("others", [0, 1, 9])
def test_a_new_user_is_understood_by_meaning(real_memory, others):
    for text in [*CHORES[:others], "Our labrador chewed through the sofa again"]:
        real_memory.add(text)
    real_memory.flush()

    assert "labrador" in real_memory.recall("Do I have a dog?")[0].text
    assert "labrador" in real_memory.context("Do I have a dog?").text
    assert real_memory.context("What is the capital of Mongolia?").text == ""


def test_a_users_own_embedder_finds_what_words_cannot(folder, embedder):
    with Memory(folder, embedder=embedder) as memory:
        for text in [*CHORES, "The automobile failed its inspection"]:
            memory.add(text)
        memory.flush()

        assert "automobile" in memory.recall("car")[0].text


def test_a_turn_does_not_sink_while_it_waits_for_the_encoder(real_memory, monkeypatch):
    monkeypatch.setattr(runner, "_SECONDS_OF_EVENTS", 0)  # As behind a long backlog.
    for text in CHORES:
        real_memory.add(text)
    real_memory.flush()
    real_memory.recall("warm up")
    with real_memory._store.log.database.lease("encode", 1):  # No worker can encode now.
        real_memory.add("The locker code at the gym is on the fridge")

        assert "locker" in real_memory.recall("where is the gym locker code?")[0].text
        assert real_memory.stats().pending == 1


def test_signals_add_up_to_the_score(real_memory):
    for text in CHORES:
        real_memory.add(text, session="s")
    real_memory.flush()

    hits = real_memory.recall("when is the boiler engineer coming?")

    assert {"words", "tokens", "asks_when"} <= set(hits[0].signals)
    assert all(sum(hit.signals.values()) == pytest.approx(hit.score, abs=0.01) for hit in hits)
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)


def test_asking_for_more_hits_does_not_change_the_first_ones(folder, embedder):
    with Memory(folder, embedder=embedder) as memory:
        for session in range(40):
            turns = [
                f"{CHORES[(session + n) % 9]} and {CHORES[session * n % 9]}" for n in range(12)
            ]
            memory.add_messages(
                [{"role": "user", "content": t} for t in turns], session=str(session)
            )
        memory.flush()

        few = memory.recall("market boiler glaciers passport", k=5)
        many = memory.recall("market boiler glaciers passport", k=450)

    assert [hit.id for hit in few] == [hit.id for hit in many[:5]]
    assert len({hit.id for hit in many}) == 450


def test_a_named_speaker_and_a_named_time_are_preferred_but_filter_nothing(memory):
    memory.add("We went to the lake", speaker="Ana", at="2025-03-03")
    memory.add("We went to the lake", speaker="Ben", at="2025-03-03")
    memory.add("We went to the lake", speaker="Ana", at="2025-06-09")

    hits = memory.recall("Did Ana go to the lake in March?", now="2025-07-01")

    assert (hits[0].speaker, hits[0].at.month) == ("Ana", 3)
    assert len(hits) == 3


def test_a_relative_date_counts_from_the_messages_own_time(memory):
    memory.add("I ran a marathon last month", at="2023-05-20")
    memory.add("I ran a marathon last month", at="2024-09-20")

    assert memory.recall("the marathon in April 2023")[0].at.year == 2023


def test_a_number_is_not_read_as_a_date(memory):
    memory.add("The metrics agent listens on port 2019", at="2024-01-01")
    memory.add("The proxy listens on some port", at="2019-06-01")

    hits = memory.recall("What listens on port 2019?")

    assert "metrics" in hits[0].text
    assert not any("date" in hit.signals for hit in hits)


def test_an_answer_is_found_by_the_question_before_it(memory):
    turns = [("Ben", "Which instrument does your daughter play?"), ("Ana", "The oboe, since May.")]
    memory.add_messages([{"role": "user", "name": n, "content": t} for n, t in turns], session="s")

    assert "The oboe, since May." in texts(memory.recall("What instrument does her daughter play?"))


def test_the_user_comes_first_unless_the_question_asks_what_the_assistant_said(memory):
    turns = [("user", "Any good trail for my hiking trip?"), ("assistant", "Try the Fisher trail.")]
    memory.add_messages([{"role": role, "content": text} for role, text in turns], session="s")

    assert memory.recall("my trail")[0].role == "user"
    assert memory.recall("Which trail did you suggest?")[0].role == "assistant"


def test_where_takes_values_lists_and_metadata(memory):
    memory.add("budget one", speaker="Ana", session="a", metadata={"team": "red", "n": 1})
    memory.add("budget two", speaker="Ben", session="b", metadata={"team": "blue"})
    memory.add_document("budget three", source="plan.md")

    def found(**where):
        return sorted(texts(memory.recall("budget", where=where)))

    assert found(speaker="Ana") == found(metadata={"team": "red", "n": 1}) == ["budget one"]
    assert found(session=["a", "b"]) == found(metadata={"team": ["red", "blue"]})
    assert found(session=["a", "b"]) == ["budget one", "budget two"]
    assert found(kind="document") == found(source="plan.md") == ["budget three"]
    assert found(speaker="Ana", session="b") == found(role=[]) == []


def test_as_of_and_known_at_hide_what_came_later(memory):
    first = memory.add("The venue is the boathouse", key="v", at="2025-01-01")
    memory.add("The venue is the orchard", key="v", at="2025-02-01")
    memory.add("The venue has parking", at="2025-03-01")

    assert "The venue is the boathouse" not in texts(memory.recall("venue"))
    assert texts(memory.recall("venue", as_of="2025-02-15")) == ["The venue is the orchard"]
    assert texts(memory.recall("venue", known_at=first.recorded_at)) == [first.text]


def test_a_short_follow_up_is_read_with_the_turn_before(memory):
    memory.add("My bicycles are a Brompton and a Moulton")
    memory.add("The dentist is on Elm Street")
    previous = "Which bicycles are mine?"

    assert "Moulton" in memory.context("and the second one?", previous=previous).text
    assert texts(memory.recall("where is the dentist?", previous=previous)) == [
        "The dentist is on Elm Street"
    ]


def test_also_read_ranks_a_better_match_from_another_scope_first(memory):
    memory.scoped("handbook").add_document("Parental leave is twenty weeks.", source="hr.md")
    memory.scoped("ben").add("Parental leave starts in May")
    ana = memory.scoped("ana")
    excluded = ana.add("How long is parental leave?")
    ana.add("I leave at five")

    hits = ana.recall("parental leave", also_read=["handbook"], exclude=[excluded.id])

    assert [hit.scope for hit in hits] == ["handbook", "ana"]


def test_items_are_found_only_when_asked_for(memory):
    memory.add_item("k", {"colour": "teal"}, text="favourite colour teal")

    assert memory.recall("teal") == []
    assert [hit.kind for hit in memory.recall("teal", where={"kind": "item"})] == ["item"]
    memory.add_item("k", {"colour": None})
    assert memory.recall("teal", where={"kind": "item"}) == []


def test_weights_are_a_setting(folder):
    with Memory(folder, embedder=None, weights={"is_question": 50}) as memory:
        memory.add("The lease ends in June")
        memory.add("Did you see the lease?")

        assert memory.recall("lease ends June")[0].text == "Did you see the lease?"
    with pytest.raises(InvalidArgumentError, match="No signal is named 'recency'"):
        Memory(folder, weights={"recency": 1})


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"query": "  "}, "query is empty"),
        ({"query": None}, "query must be a string"),
        ({"k": 0}, "k must be"),
        ({"k": "3"}, "k must be"),
        ({"now": "soon"}, "now must be"),
        ({"where": {"project": "x"}}, "no field 'project'"),
        ({"where": {"kind": "note"}}, "must be among"),
        ({"where": {"metadata": "x"}}, "must be a dict"),
        ({"also_read": "handbook"}, "list of strings"),
    ],
)
def test_a_bad_argument_is_named(memory, arguments, cause):
    with pytest.raises(InvalidArgumentError, match=cause):
        memory.recall(**{"query": "x", **arguments})
