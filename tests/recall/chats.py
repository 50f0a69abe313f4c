"""Put conversations into a memory, and wait until they are read."""

from datetime import datetime, timedelta

wall = datetime.fromisoformat  # A time with no zone, which a memory reads in its own.

MONDAY = wall("2025-03-03 10:00")

OTHER_TALK = [
    ("How do I get a red wine stain out of a rug?", "Blot it, then use cold water and salt."),
    ("Write a limerick about a heron", "There once was a heron from Hull, who found fishing dull."),
    ("What does a VLOOKUP do?", "It finds a value in a table's first column."),
    ("Explain how tides work", "The moon's gravity pulls the oceans into two bulges."),
    ("Is a tomato a fruit?", "Botanically it is, since it holds the seeds."),
    ("Translate good morning into Dutch", "Goedemorgen."),
]


def day(number):
    return MONDAY + timedelta(days=number)


def talk(memory, at, *turns, session=None):
    """The user and the assistant take turns, a minute apart."""
    messages = [
        {"role": ("user", "assistant")[n % 2], "content": text, "at": at + timedelta(minutes=n)}
        for n, text in enumerate(turns)
    ]
    events = memory.add_messages(messages, session=session or at.isoformat())
    memory.flush()
    return events


def talk_of_other_things(memory, first_day):
    for number, turns in enumerate(OTHER_TALK, first_day):
        talk(memory, day(number), *turns)


def values(facts):
    return [fact.value for fact in facts]
