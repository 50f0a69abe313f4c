import pytest

from everwhen import Memory

# Stored, its neighbour, ways to ask for it, and one that does not exist.
FAMILIES = [
    (
        "INV-2024-0042",
        "INV-2024-0043",
        ["inv 2024 0042", "INV20240042", "IVN-2024-0042", "invoice 2024-0042", "inv_2024_0042"],
        "inv 2024 0044",
    ),
    ("PR-12", "PR-123", ["pr-12", "PR 12", "PR#12"], "PR-1"),
    ("Goal 0015", "Goal 0016", ["goal 0015", "GOAL-0015", "Gaol 0015", "goal 15"], "Goal 0017"),
    (
        "user-0015:theme",
        "user-0016:theme",
        ["user 0015 theme", "usser-0015:theme"],
        "user-0017:theme",
    ),
    ("v1.2.3", "v1.23.0", ["1.2.3", "version 1.2.3", "V1.2.3"], "v12.3.0"),
    ("9fceb02d0ae598e9", "9fceb03d0ae598e9", ["9fceb02", "9FCEB02D0AE"], "9fceb04"),
    (
        "550e8400-e29b-41d4-a716-446655440000",
        "550e8400-e29b-41d4-a716-44665544000a",
        ["550E8400E29B41D4A716446655440000"],
        "550e8400-e29b-41d4-a716-44665544000b",
    ),
    (
        "src/auth/login.py",
        "src/auth/logout.py",
        ["src\\auth\\login.py", "auth/login.py"],
        "src/auth/signup.py",
    ),
    ("jo.lee@example.com", "jo.li@example.com", ["Jo.Lee@Example.com"], "jo.wang@example.com"),
    (
        "https://example.com/docs/7",
        "https://example.com/docs/8",
        ["example.com/docs/7"],
        "https://example.com/docs/9",
    ),
    ("jon@example.com", "jan@example.com", ["jon@exmaple.com"], "jen@example.com"),
    ("jo-lee@example.com", "jolee@example.com", ["JO-LEE@example.com"], "jo-lea@example.com"),
    ("API-123", "APP-124", ["api 123", "AIP-123"], "APP-123"),
    ("SKU-12-A", "SKU-A-12", ["sku 12 a", "SKU12A"], "SKU-12-B"),
    ("src/main.c", "src/main.o", ["src/mian.c"], "src/main.h"),
    ("PROJ-12", "PROJ-14", ["proj 12", "Proj 12"], "proj 13"),
    ("patient 15", "patient 16", ["Patient 15", "patient number 15"], "patient 17"),
    ("bed 4", "bed 14", ["Bed 4"], "bed 41"),
    ("10.0.0.12", "10.0.0.21", [], "10.0.0.13"),
    ("order 88213", "order 88215", ["88213"], "88214"),
    ("get_user_by_id", "get_user_by_name", ["getUserById", "get user by id"], "get_user_by_email"),
]


@pytest.fixture(params=["words", "encoder"])
def either(request, folder):
    embedder = request.getfixturevalue("model") if request.param == "encoder" else None
    with Memory(folder, embedder=embedder) as memory:
        yield memory


@pytest.mark.parametrize(("stored", "neighbour", "spellings", "unknown"), FAMILIES)
def test_neighbouring_identifiers_are_never_confused(either, stored, neighbour, spellings, unknown):
    wanted = either.add(f"We looked into {stored} and found it amber")
    other = either.add(f"What is the status of {neighbour}? The status is violet")
    either.flush()

    for spelling in [stored, *spellings]:
        question = f"What is the status of {spelling}?"
        assert either.recall(question)[0].event_id == wanted.id, spelling
        assert [hit.event_id for hit in either.context(question).hits] == [wanted.id], spelling
    assert other.id not in [hit.event_id for hit in either.recall(f"status of {unknown}")]
    assert either.context(f"What is the status of {unknown}?").text == ""


def test_a_family_that_exists_is_not_taken_for_a_typo_of_another(memory):
    memory.add("OPS-111 is about backups")
    memory.add("OPT-222 is about caching")

    assert memory.context("What is OPS-222 about?").text == ""


def test_two_asked_identifiers_are_both_found(memory):
    for number, state in enumerate(["paid", "void", "late"], 41):
        memory.add(f"INV-{number}0 is {state}")

    text = memory.context("Compare INV-410 and INV-430").text

    assert ("paid" in text, "void" in text, "late" in text) == (True, False, True)


def test_the_answer_in_the_next_turn_comes_with_its_identifier(memory):
    for booking, room in (("BK-501", "Atrium"), ("BK-502", "Cellar")):
        turns = [("user", f"Which room is booking {booking}?"), ("assistant", f"The {room} room.")]
        memory.add_messages([{"role": r, "content": t} for r, t in turns], session=booking)

    text = memory.context("Which room did we get for BK-501?").text

    assert "Atrium" in text
    assert "Cellar" not in text


def test_a_rule_that_holds_no_identifier_still_answers_its_part_of_the_question(memory):
    memory.add("Order ORD-7001 arrived damaged")
    memory.add_document("The refund policy allows thirty days.", source="policy")

    text = memory.context("Does the refund policy cover ORD-7001?").text

    assert "damaged" in text
    assert "thirty days" in text


def test_a_name_may_have_a_typo_but_two_people_are_not_merged(either):
    for name, city in (("Maria", "Porto"), ("Mario", "Turin"), ("Katherine", "Leeds")):
        either.set_fact(name, "lives_in", city)
    either.add("Mario says he lives above a bakery")
    either.flush()

    def cities(question):
        text = either.context(question).text
        return [place for place in ("Porto", "Turin", "Leeds", "bakery") if place in text]

    assert cities("Where does Maria live?") == ["Porto"]
    assert cities("Where does Katherien live?") == ["Leeds"]


def test_a_shared_first_name_does_not_mix_up_two_speakers(either):
    either.add("The kayak is in the shed", speaker="Ana Silva")
    either.add("The kayak is at the marina", speaker="Ana Costa")
    either.flush()

    assert [hit.speaker for hit in either.context("Where is Ana Costa's kayak?").hits] == [
        "Ana Costa"
    ]


@pytest.mark.parametrize(
    "said", ["I closed ticket 4412 25 minutes ago", "I closed tickets 4411 and 4412"]
)
def test_the_numbers_beside_an_identifier_do_not_hide_it(memory, said):
    wanted = memory.add(said)
    memory.add("I closed ticket 4413")

    assert [hit.event_id for hit in memory.context("Who closed ticket 4412?").hits] == [wanted.id]


def test_a_round_amount_is_no_identifier(memory):
    memory.add("I walked 16000 steps")

    assert "16000" in memory.context("Have I walked 15000 steps?").text


@pytest.mark.parametrize(
    ("said", "asked"),
    [
        ("Kim scored a goal {} minutes in", "Who scored a goal 15 minutes in?"),
        ("Remember to buy {} eggs", "Why did I want to buy 15 eggs?"),
        ("For the quiz we need {}", "What about the quiz, do we need 15?"),
        ("In chapter {} the heron escapes", "Draft chapter 15, on how the heron escapes"),
    ],
)
def test_an_everyday_word_and_a_small_number_hide_nothing(memory, said, asked):
    stored = {memory.add(said.format(number)).id for number in (12, 14)}

    assert {hit.event_id for hit in memory.recall(asked)} == stored


def test_someone_with_no_facts_does_not_get_a_namesakes(either):
    either.set_fact("Maria", "allergy", "peanuts")
    either.set_fact("Ana Silva", "allergy", "shellfish")
    either.add("Mario is coming to dinner")
    either.add("My allergy is to pollen", speaker="Ana Silva")
    either.flush()

    assert "peanuts" not in either.context("What is Mario's allergy?").text
    assert "Silva" not in either.context("What is Ana Pereira's allergy?").text
    assert "shellfish" in either.context("What is Ana Slva's allergy?").text


def test_a_name_may_be_a_common_word(memory):
    memory.set_fact("Will", "lives_in", "Bath")
    memory.set_fact("Tess", "lives_in", "York")

    assert [hit.text for hit in memory.context("Where does Will live?").hits] == [
        "Will lives in: Bath"
    ]
    assert "Bath" not in memory.context("Where will Tess live?").text


def test_an_update_may_give_only_the_number(memory):
    memory.add("ugh JIRA-4821 is the login bug, still broken")
    memory.add("ORD-4821 has shipped")
    memory.add("4821 finally fixed, was a cookie thing")

    text = memory.context("whats the status of JIRA-4821").text

    assert ("broken" in text, "fixed" in text, "shipped" in text) == (True, True, False)
