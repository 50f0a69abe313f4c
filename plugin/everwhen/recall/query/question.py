"""Read a question by itself: its words, identifiers, times and what kind of answer it wants."""

import re
from dataclasses import dataclass

from everwhen.model.times import FOREVER, to_micros
from everwhen.recall.query.request import Request
from everwhen.text.echoes import without_echoes
from everwhen.text.english import questions
from everwhen.text.english.dates import NamedTime, find_times
from everwhen.text.english.decisions import ASKS_DECISION
from everwhen.text.english.remarks import FAILS, outcome_flags
from everwhen.text.identifiers import Identifier, find_identifiers
from everwhen.text.languages import is_english, latin_language
from everwhen.text.words import split_words, term_of

_EDGE = 1500  # Of a long prompt, only the start and the end are read: the question is there.

_CAPITALISED = re.compile(r"(?<!\w)[A-ZÀ-ÞА-Я][^\W\dA-Z_]++(?: [A-ZÀ-ÞА-Я][^\W\dA-Z_]++)*+")
_MOST_IDENTIFIERS = _MOST_NAMES = 16


@dataclass(frozen=True)
class Question:
    """`periods` are the times that it names, in microseconds; an open side is at ±FOREVER.

    `is_inquiry` says that it asks about the asker's own life, however plain its words.
    `asks_to_recall` is the same by the reader's reckoning, once that has been asked.
    `names` are its capitalised phrases, folded.
    """

    text: str
    words: list[str]
    date_words: frozenset[str]
    identifiers: list[Identifier]
    names: list[str]
    language: str
    is_english: bool
    periods: list[tuple[int, int]]
    asks_when: bool
    asks_amount: bool
    asks_decision: bool
    about_past: bool
    about_present: bool
    past_tense: bool
    about_reply: bool
    about_self: bool
    first_person: bool
    is_inquiry: bool
    asks_advice: bool
    is_trouble: bool
    asks_to_recall: bool

    @property
    def tells_days_apart(self) -> bool:
        """Whether the same thing said on another day is more evidence, as when counting."""
        return self.asks_amount or self.asks_when or bool(self.periods)

    @property
    def is_personal(self) -> bool:
        """Whether its answer depends on who asks, as trivia's does not."""
        is_ours = self.first_person or "we" in self.words or "our" in self.words
        return is_ours or self.about_reply or self.asks_decision or self.asks_advice


def read_question(request: Request) -> Question:
    """Read the query, together with the turn before it if it can't stand alone."""
    text = _edges(without_echoes(request.query or ""))
    if request.previous and _is_follow_up(text):
        text = f"{_edges(request.previous)[-400:]}\n{text}"
    text = questions.mend_times(text)
    words = split_words(text)
    language = latin_language(words)
    windows = find_times(text, request.now)
    return Question(
        text=text,
        words=words,
        date_words=frozenset(w for one in windows for w in split_words(text[slice(*one.span)])),
        identifiers=find_identifiers(_without(text, windows))[:_MOST_IDENTIFIERS],
        names=_names(text)[:_MOST_NAMES],
        language=language,
        is_english=is_english(words),
        periods=list(map(period_of, windows)),
        asks_when=questions.asks_when(text),
        asks_amount=bool(questions.ASKS_AMOUNT.search(text)),
        asks_decision=bool(ASKS_DECISION.search(text)),
        about_past=questions.asks_about_past(text),
        about_present=bool(questions.ABOUT_PRESENT.search(text)),
        past_tense=bool(questions.PAST_TENSE.search(text[-400:])),
        about_reply=bool(questions.ABOUT_REPLY.search(text)),
        about_self=bool(questions.ABOUT_SELF.search(text)),
        asks_advice=not questions.ADVICE.isdisjoint(words),
        is_trouble=bool(outcome_flags(text) & FAILS or questions.TROUBLE.search(text)),
        asks_to_recall=bool(questions.INQUIRY.search(text)),
        is_inquiry=bool(questions.INQUIRY.search(text)),
        # "Any allergies?" leaves out "do I have".
        first_person=not questions.FIRST_PERSON.isdisjoint(words) or words[:1] == ["any"],
    )


def _edges(text: str) -> str:
    text = text if len(text) <= 2 * _EDGE else f"{text[:_EDGE]}\n{text[-_EDGE:]}"
    return text.encode(errors="replace").decode()


def _names(text: str) -> list[str]:
    """A sentence's first word has a capital anyway, so a common word there is no name."""
    names = []
    for found in _CAPITALISED.finditer(text):
        words = split_words(found[0])
        opens = text[: found.start()].rstrip(" \"'(")[-1:] in ".?!:\n"
        is_possessive = len(words) == 1 and text.startswith(("'s", "’s"), found.end())
        if words and opens and not term_of(words[0]) and not is_possessive:
            del words[0]
        names += [" ".join(words)] if words else []
    return list(dict.fromkeys(names))


def _without(text: str, windows: list[NamedTime]) -> str:
    """The text with its dates blanked, so that "order 2023 0101 21 days ago" ends at 0101."""
    for start, end in (window.span for window in windows):
        text = text[:start] + " " * (end - start) + text[end:]
    return text


def _is_follow_up(text: str) -> bool:
    words = split_words(text)
    content = sum(bool(term_of(word)) for word in words)
    leans_back = bool(questions.CONTINUES.match(text)) or not questions.POINTS_BACK.isdisjoint(
        words
    )
    return len(words) <= 10 and content <= 3 and (leans_back or not content)


def period_of(window: NamedTime) -> tuple[int, int]:
    """The microseconds that a named time asks for."""
    start, end = to_micros(window.start), to_micros(window.end)
    if window.relation == "in":
        return start, end
    return (-FOREVER, start) if window.relation == "before" else (start, FOREVER)
