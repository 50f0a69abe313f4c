"""scopes, sessions, messages and upcoming."""


def test_scopes_are_listed_one_to_a_line(memory, run):
    for name in ("ben", "ana"):
        memory.scoped(name).add("Hello")

    assert run("scopes").out == "ana\nben\n"
    assert run("scopes", "--json").json == ["ana", "ben"]


def test_sessions_are_listed_oldest_first_in_local_time(memory, run):
    memory.add("one", session="late", at="2025-03-05T04:00Z")
    memory.add("two", session="early", at="2025-03-02T04:00Z")
    memory.add("three", session="early", at="2025-03-02T04:10Z")

    rows = run("sessions", "--timezone=America/Phoenix").out.splitlines()

    assert rows[1].split() == ["early", "2025-03-01", "21:00", "2025-03-01", "21:10", "2"]
    assert [one["name"] for one in run("sessions", "--last=1", "--json").json] == ["late"]


def test_messages_are_a_scopes_own_with_their_citations(memory, run):
    ana = memory.scoped("ana")
    first = ana.add("one", session="a", at="2025-03-02T04:00Z")
    ana.add("draft", session="b", key="k")
    ana.add("two", session="b", key="k")
    ana.set_fact("ana", "city", "Oslo")
    memory.add("other")

    def texts(*flags):
        return [one["text"] for one in run("messages", "--scope=ana", "--json", *flags).json]

    assert texts() == ["one", "two"]
    assert (texts("--session=a"), texts("--last=1")) == (["one"], ["two"])
    shown = run("messages", "--scope=ana", "--timezone=Asia/Tokyo").out
    assert shown.startswith(f"{first.citation}  2025-03-02 13:00  user  a\n    one\n")


def test_upcoming_lists_a_plan_until_it_has_passed(model, run):
    run("add", "I have a dentist appointment on 9 April.", "--at=2025-04-01", "--no-wait")

    assert "2025-04-09" in run("upcoming", "--now=2025-04-02").out
    assert run("upcoming", "--now=2025-04-02", "--until=2025-04-05", "--json").json == []
    assert run("upcoming", "--now=2025-04-12", "--json").json == []


def test_upcoming_says_that_rules_read_no_plans(memory, words):
    assert "--extract model" in words("upcoming").err
