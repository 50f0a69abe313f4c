"""Build 500 conversations and 100 questions in four languages from a seed."""

import itertools
import random
from datetime import UTC, datetime, timedelta

from everwhen_evals.data.cases import Case, Question, Session, Turn, session_id, turn_id
from everwhen_evals.multilingual.chinese import CHINESE
from everwhen_evals.multilingual.german import GERMAN
from everwhen_evals.multilingual.russian import RUSSIAN
from everwhen_evals.multilingual.spanish import SPANISH

LANGUAGES = (RUSSIAN, CHINESE, GERMAN, SPANISH)
_NOW = datetime(2025, 3, 15, tzinfo=UTC)


def generate(seed: int) -> Case:
    """One conversation for each pair of a thing and a topic.

    A question names both, so just one conversation is right, and each half alone fits several.
    """
    rng = random.Random(seed)
    sessions: list[Session] = []
    questions = []
    for language in LANGUAGES:
        pairs = list(itertools.product(language.things, language.topics))
        rng.shuffle(pairs)
        for number, (thing, topic) in enumerate(pairs, 1):
            session = session_id(len(sessions))
            turns = (
                Turn(turn_id(session, 0), rng.choice(language.openers)),
                Turn(turn_id(session, 1), topic.said.format(n=rng.randint(5, 20), **thing)),
                Turn(turn_id(session, 2), rng.choice(language.replies), "assistant"),
            )
            at = _NOW - timedelta(minutes=rng.randrange(1440, 500_000))
            sessions.append(Session(session, at, turns))
            if number <= language.queries:
                name, text = f"{language.name.lower()}-{number:02}", topic.asked.format(**thing)
                evidence = frozenset({session})
                questions.append(Question(name, text, language.name, "all", _NOW, evidence))
    sessions.sort(key=lambda session: session.at)
    return Case("multilingual", tuple(sessions), tuple(questions))
