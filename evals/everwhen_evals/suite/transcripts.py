"""The transcript lane: fifty model-written exchanges of two turns."""

from collections.abc import Iterator
from datetime import timedelta

from everwhen_evals.suite.values import Values, beside
from everwhen_evals.suite.workload import Message, Need, Record

_LAUNCH = (
    ("We talked it over, and the launch of {name} will be called {value}.", "Got it, noted."),
    ("For {name}, let's use {value} as the launch code name.", "Sounds good. I'll use that."),
)
_BOOKING = (
    ("Can you check which room we got for booking {name}?", "Yes, you're in the {value}."),
    ("I've lost the confirmation for booking {name}. Which room is it?", "It's the {value}."),
)
_NEWSLETTER = (
    ("My suggestion for the newsletter title is {value}.", "Thanks, it's on the list."),
    ("How about we call the newsletter {value}?", "I'll add that to the shortlist."),
)


def transcripts(values: Values, goals: list[str]) -> Iterator[Record | Need]:
    """100 messages and 50 questions. A booking's answer is in the turn after its number."""
    bookings = [f"BK-{n}" for n in values.run(15, 10_000, 90_000)]
    speakers = [next(values.people) for _ in range(15)]
    for topic, names, exchanges, pool in (
        ("launch", goals[:20], _LAUNCH, values.code_names),
        ("booking", bookings, _BOOKING, values.rooms),
        ("newsletter", speakers, _NEWSLETTER, values.code_names),
    ):
        answers = [next(pool) for _ in names]
        for index, (name, value) in enumerate(zip(names, answers, strict=True)):
            said, reply = (
                turn.format(name=name, value=value) for turn in values.rng.choice(exchanges)
            )
            session, at = f"chat-{values.rng.getrandbits(40):010x}", values.moment(2024)
            speaker = name if topic == "newsletter" else None
            yield Message(session, "user", said, at, speaker)
            yield Message(session, "assistant", reply, at + timedelta(minutes=1))
            # What others suggested is fair background, since each turn shows its speaker.
            forbidden = () if speaker else beside(answers, index)
            yield Need("transcript", topic, name, (value,), forbidden)
