"""Seeded chains: eight model-written conversations on a subject, of which one settles it."""

import random
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from everwhen_evals.context import chain_texts as texts
from everwhen_evals.data.cases import Session, Turn, session_id, turn_id

NOW = datetime(2025, 3, 15, tzinfo=UTC)
_CONVERSATIONS = 8


@dataclass(frozen=True)
class Chain:
    """`decision` is the id of the turn that settles the subject."""

    id: str
    split: str
    question: str
    decision: str
    sessions: tuple[Session, ...]


def generate(seed: int) -> list[Chain]:
    """One chain for each subject. Dev and test share no subject and no way to settle or ask."""
    rng = random.Random(seed)
    return [_chain(number, rng) for number in range(len(texts.SUBJECTS))]


def _chain(number: int, rng: random.Random) -> Chain:
    subject, options = texts.SUBJECTS[number]
    half = number % 2
    winner = rng.choice(options)
    verdict = rng.choice(texts.DECISIONS[half::2]).format(s=subject, a=winner)
    settling = rng.randrange(2, _CONVERSATIONS)
    at = NOW - timedelta(days=rng.randint(120, 300), minutes=rng.randrange(1440))
    sessions = []
    for step in range(_CONVERSATIONS):
        session = session_id(number * _CONVERSATIONS + step)
        # What follows the decision is still about the subject, but doesn't reopen it.
        is_over = step > settling
        exchanges = [
            rng.choice(texts.LATER_OPENINGS if is_over else texts.OPENINGS),
            *rng.sample(texts.AFTERMATH if is_over else texts.DEBATE, 2),
        ]
        if step == settling:
            decision = turn_id(session, 2 * len(exchanges))
            exchanges += [(verdict, rng.choice(texts.ACKNOWLEDGEMENTS))]
            exchanges += rng.sample(texts.ASIDES, 2)
        else:
            exchanges += rng.sample(texts.ASIDES, 1)
            exchanges += [] if is_over else [rng.choice(texts.OPEN_ENDS)]
        turns: list[Turn] = []
        for exchange in exchanges:
            a, b = rng.sample(options, 2)
            for role, template in zip(("user", "assistant"), exchange, strict=True):
                text = template.format(s=subject, a=a, b=b)
                turns.append(Turn(turn_id(session, len(turns)), text, role))
        sessions.append(Session(session, at, tuple(turns)))
        at += timedelta(days=rng.randint(2, 14), minutes=rng.randrange(600))
    question = rng.choice(texts.QUESTIONS[half::2]).format(s=subject)
    return Chain(f"chain-{number:02}", ("dev", "test")[half], question, decision, tuple(sessions))
