"""A request for a recap is answered from just the time that it names."""

from datetime import timedelta

import pytest

from everwhen import Memory
from tests.recall.chats import talk, wall

NOW = wall("2025-04-10 18:00")  # A Thursday.
CHATS = [
    (wall("2025-02-11 09:00"), ["sourdough", "mortgage"]),
    (wall("2025-03-05 09:00"), ["boiler", "violin"]),
    (wall("2025-03-20 09:00"), ["passport", "compost"]),
    (wall("2025-04-04 09:00"), ["marathon", "wallpaper"]),
    (wall("2025-04-08 09:00"), ["telescope", "invoices"]),
    (wall("2025-04-09 09:00"), ["kayak", "pension"]),
    (wall("2025-04-10 09:00"), ["aquarium", "crossword"]),
]


def fill(memory):
    for at, topics in CHATS:
        turns = [(f"Help me with the {one}", f"Here is advice on the {one}.") for one in topics]
        talk(memory, at, *turns[0], *turns[1])
    return memory


@pytest.fixture(scope="module", params=["words", "model"])
def chatted(request, tmp_path_factory):
    if request.param == "model":
        yield fill(request.getfixturevalue("shared").scoped("recaps"))
        return
    with Memory(tmp_path_factory.mktemp("recaps") / "store", embedder=None) as memory:
        yield fill(memory)


def topics_in(context):
    return [topic for _, topics in CHATS for topic in topics if topic in context.text]


def topics_of(*numbers):
    return [topic for number in numbers for topic in CHATS[number - 1][1]]


@pytest.mark.parametrize(
    ("question", "chats"),
    [
        ("Where did we leave off?", [7]),
        ("what did we talk about last time", [7]),
        ("what did we cover two chats ago?", [6]),
        ("what did we cover last Tuesday?", [5]),
        ("what did we cover in March?", [2, 3]),
        ("What did I say yesterday?", [6]),
        ("What did we discuss earlier today?", [7]),
        ("what was I on about earlier?", [7]),
        ("go over todays chat", [7]),
        ("starting March 1 and ending March 31, what did we cover", [2, 3]),
        ("our chats 1 March thru 31 March?", [2, 3]),
        ("what did we talk about last Friday", [4]),
        ("What did we discuss 2 days ago?", [5]),
        ("What did we talk about last week?", [4]),
        ("What did we talk about on 5 March?", [2]),
        ("What did we discuss between March 1 and April 5?", [2, 3, 4]),
        ("Recap our first conversation", [1]),
        ("Summarise our 5th session", [5]),
        ("What did we go over in sessions 2 to 4?", [2, 3, 4]),
        ("Recap sessions 1, 3 and 5", [1, 3, 5]),
        ("Recap the first and third conversations", [1, 3]),
        ("What did we discuss between sessions 2 and 4?", [2, 3, 4]),
        ("What did we discuss on March 5 and April 4?", [2, 4]),
        ("What did we discuss in February and April?", [1, 4, 5, 6, 7]),
        ("What did we talk about in our first chat in March?", [2]),
        ("What did we discuss in our last chat in March?", [3]),
        ("Summarize our last three chats", [5, 6, 7]),
    ],
)
def test_a_recap_has_each_topic_of_its_span_and_no_other(chatted, question, chats):
    assert topics_in(chatted.context(question, now=NOW)) == topics_of(*chats)


def test_last_time_is_never_the_conversation_in_progress(chatted):
    started = CHATS[-1][0]
    in_prompt = [event.id for event in chatted.events(session=started.isoformat())]
    question = "What did we talk about last time?"

    assert topics_in(chatted.context(question, now=started + timedelta(minutes=9))) == topics_of(6)
    assert topics_in(chatted.context(question, now=NOW, exclude=in_prompt)) == topics_of(6)


@pytest.mark.parametrize(
    ("question", "remark"),
    [
        ("What did we talk about on April 7?", "Nothing was said on 2025-04-07"),
        ("What did we discuss in January?", "Nothing was said from 2025-01-01 to 2025-01-31"),
        ("Summarise our 12th session", "Nothing was said"),
    ],
)
def test_a_span_in_which_nothing_was_said_is_called_so(chatted, question, remark):
    context = chatted.context(question, now=NOW)

    assert remark in context.text
    assert context.hits == []


def test_a_time_with_a_topic_still_ranks_by_the_topic(chatted):
    context = chatted.context("What did I say about the boiler last week?", now=NOW)

    assert "boiler" in context.text


@pytest.mark.parametrize("question", ["Where did I live last month?", "Who did I meet in January?"])
def test_a_question_about_one_thing_at_a_time_is_no_recap(person, question):
    talk(person, wall("2024-05-01"), "I live in Leeds")

    assert "Nothing was said" not in person.context(question, now=NOW).text


def test_a_small_budget_covers_each_topic_before_it_repeats_one(memory):
    about_tax = [f"And on the tax return, what goes in box {n}?" for n in range(40)]
    asked = [*about_tax[:20], "My greenhouse has whitefly", *about_tax[20:], "Name my new puppy"]
    talk(memory, NOW - timedelta(1), *(turn for one in asked for turn in (one, "Here you go.")))

    context = memory.context("What did we talk about yesterday?", now=NOW, budget=250)

    assert all(topic in context.text for topic in ("tax", "whitefly", "puppy"))
    assert context.tokens <= 250


def test_a_recap_is_not_drawn_from_a_scope_that_is_only_read(memory):
    talk(memory, NOW - timedelta(1), "Help me with the kayak")
    talk(memory.scoped("team"), NOW - timedelta(1), "Help me with the pension")

    context = memory.context("What did we talk about yesterday?", now=NOW, also_read=["team"])

    assert topics_in(context) == ["kayak"]
