"""A "manage my memories" screen: list all that is held with its sources, and act on each part."""

from tempfile import TemporaryDirectory

from everwhen import Memory

# What each button does. Only the last erases anything.
BUTTONS = {
    "it ended": Memory.end,
    "the right value is": Memory.correct,
    "never true": Memory.retract,
    "hide": Memory.withhold,
    "show again": Memory.release,
    "erase what is hidden": Memory.forget_withheld,
}


def screen(person):
    """What the person sees. Each row has the id that its buttons send back."""
    rows = []
    for one in person.statements():
        if not one.withheld:
            said = [person.get(citation).text for citation in one.sources]
            rows.append({"id": one.id, "text": one.text, "state": one.status, "said": said})
    for request in person.withheld():
        said = [person.get(citation).text for citation in request.sources]
        rows.append({"id": request.id, "text": said[0], "state": "hidden", "said": said})
    return rows


def press(person, button, words, *typed):
    """Press a button on the row that has some words. An id reaches only the person's own scope."""
    row = next(row for row in screen(person) if words in row["text"])
    BUTTONS[button](person, row["id"], *typed)


def show(title, person):
    print(title)
    for row in screen(person):
        print(f"  {row['state']}: {row['text']}  (from {' / '.join(row['said'])})")


with TemporaryDirectory() as folder, Memory(folder, embedder=None) as memory:
    ana = memory.scoped("ana")  # Take this name from the login, never from the request.
    ana.add("I live in Porto.", at="2025-03-03")
    ana.add("I work at Norvik.", at="2025-04-12")
    ana.add("I'm allergic to peanuts.", at="2025-05-20")
    ana.add("I live in Porto.", at="2025-06-08")
    ana.add_fact("user", "likes", "jazz", valid_from="2025-07-01")
    ana.flush()
    show("At first", ana)

    press(ana, "the right value is", "Porto", "Braga")
    press(ana, "it ended", "Norvik")
    press(ana, "never true", "jazz")
    press(ana, "hide", "peanuts")
    show("Put right", ana)
    print(f"The assistant is told:\n{ana.context().standing}")

    press(ana, "erase what is hidden", "peanuts")
    print("Messages that mention peanuts:", sum("peanuts" in one.text for one in ana.events()))
