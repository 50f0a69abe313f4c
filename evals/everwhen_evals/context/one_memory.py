"""Ask a user who has a single memory: the context should speak only when that memory helps."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from everwhen import Memory
from everwhen_evals.context.history import History
from everwhen_evals.context.measures import Outcome
from everwhen_evals.context.off_topic import in_rotation
from everwhen_evals.data.cases import Session, Turn

# Model-written. No memory bears on another's question.
_PAIRS = (
    ("I'm allergic to shellfish.", "What am I allergic to?"),
    ("My daughter's name is Noor.", "what's my daughter called"),
    ("I moved to Lisbon in the spring.", "Where do I live?"),
    ("I drive a blue 2016 Subaru Outback.", "What car do I have?"),
    ("the wifi password at the cabin is on the fridge", "How do I get on the cabin wifi?"),
    ("We adopted a greyhound named Biscuit.", "What breed is my dog?"),
    ("I work night shifts as a nurse.", "What's my job?"),
    ("My dentist appointment is on the 14th at 3pm.", "when am i seeing the dentist"),
    ("I've been learning the cello for two years.", "Which instrument do I play?"),
    ("parked on level 4, row G", "where did I park"),
    ("My passport expires in November 2027.", "Do I need to renew my passport soon?"),
    ("I take my coffee black, no sugar.", "How do I like my coffee?"),
    ("Our wedding anniversary is June 9th.", "When is our anniversary?"),
    ("I wear size 43 shoes.", "I'm ordering sneakers, which size should I get?"),
    ("my landlord is Mr. Oyelaran", "whats the name of my landlord again"),
    ("I ran the half marathon in 1:52.", "What was my half marathon time?"),
    ("I studied geology at Leeds.", "What is my degree in?"),
    ("My favourite film is Spirited Away.", "Which movie do I love most?"),
    ("i lent my drill to Marco", "who has my drill"),
    ("I'm flying to Tokyo on the 3rd of May.", "When is my flight?"),
    ("We painted the bedroom sage green.", "What colour is our bedroom?"),
    ("I do all my coding in Neovim.", "Which editor do I use?"),
    ("My blood type is O negative.", "do you know my blood type"),
    ("Book club meets every second Thursday.", "How often is book club?"),
    ("I planted tomatoes and basil on the balcony.", "What am I growing?"),
    ("im a huge arsenal fan", "Which football team do I support?"),
    ("My gym locker number is 218.", "which locker is mine"),
    ("I speak Polish with my grandparents.", "What language do I use with grandma?"),
    ("I bank with Monzo.", "Which bank am I with?"),
    ("My brother teaches chemistry in Glasgow.", "What does my brother do for a living?"),
    ("I quit smoking on New Year's Day.", "When did I give up cigarettes?"),
    ("The spare key is under the terracotta pot.", "I'm locked out, where's the key?"),
)
PAIRS = {"dev": _PAIRS[::2], "test": _PAIRS[1::2]}
_SAID = datetime(2025, 3, 1, tzinfo=UTC)
_ASKED = _SAID + timedelta(days=14)
_PROMPTS_EACH = 7


def measure(memory: Memory, split: str) -> Iterator[Outcome]:
    """Each pair has a scope, which is asked its question, three others, and off-topic prompts."""
    pairs = PAIRS[split]
    for number, (said, question) in enumerate(pairs):
        name = f"{split}-{number:02}"
        history = History(memory.scoped(f"user {name}"))
        history.add([Session("s0", _SAID, (Turn("s0.0", said),))])
        for answer in history.ask(question, _ASKED):
            # Cited is enough, since the context may show a fact that it drew from the message.
            yield answer.outcome("one_memory_speaks", split, name, bool(answer.cited))
        for step in (1, 2, 3):
            for answer in history.ask(pairs[(number + step) % len(pairs)][1], _ASKED):
                yield answer.outcome(
                    "one_memory_silent_on_other_questions", split, f"{name}+{step}", not answer.text
                )
        for label, prompt in in_rotation(split, number, _PROMPTS_EACH):
            for answer in history.ask(prompt, _ASKED):
                yield answer.outcome(
                    "one_memory_silent_off_topic", split, f"{name}/{label}", not answer.text
                )
