"""Guess whether the words around a date look back or ahead."""

from typing import Literal

from everwhen.text.scanning import compiled, cues, words_of

Tense = Literal["past", "future", "unknown"]

_REACH = 120
_PAST = cues(
    "was were did didn had been since ago went got saw met ran took came bought made said told "
    "gave left began ate drank flew drove wrote spent won lost found sold paid sent felt broke"
)
_FUTURE = cues(
    "will ll shall gonna going planning plan plans hoping hope upcoming coming due scheduled "
    "booked planned deadline until till remind starts begins leaves opens expires arrives"
)
# With no clearer verb, "I'm flying on Friday" and "the exam is on Friday" lie ahead.
_PRESENT = cues("am m im is are re let want need see have")
_NOT_VERBS = cues("need indeed speed feed bed red wed hundred interested excited tired worried")


def tense_at(folded: str, start: int, end: int) -> Tense:
    """The nearest telling word of the sentence decides, and one before the date comes first."""
    sentence_end = compiled(r"[.!?;](?:\s|$)|\n")
    before = words_of(sentence_end.split(folded[max(0, start - _REACH) : start])[-1])
    after = words_of(sentence_end.split(folded[end : end + _REACH], maxsplit=1)[0])
    if b"did" in before:
        return "past"
    for word in reversed(before):
        if tense := _tense_of(word):
            return tense
    if _looks_ahead(before):
        return "future"
    for word in after:
        if tense := _tense_of(word):
            return tense
    return "future" if len(before) < 3 and _looks_ahead(after[:4]) else "unknown"


def _tense_of(word: bytes) -> Tense | None:
    if word in _FUTURE:
        return "future"
    if word in _PAST or (word.endswith(b"ed") and word not in _NOT_VERBS):
        return "past"
    return None


def _looks_ahead(words: list[bytes]) -> bool:
    # "What is the total for March?" is in the present tense and still looks back.
    asks = bool(words) and words[0] in (b"what", b"which", b"who", b"how", b"where")
    if asks and not any(word.endswith(b"ing") or word == b"have" for word in words):
        return False
    return not _PRESENT.isdisjoint(words)
