"""Find the date that belongs to a statement, and not to the clause beside it."""

from datetime import datetime

from everwhen.text.dates import Window, find_windows
from everwhen.text.scanning import compiled, either, fold
from everwhen.text.statements import phrases, sincerity

_CHANGE = (
    r"\b"
    + either("moved relocated started got took landed joined quit left lost stopped resigned was")
    + r"\b"
)
_CLAUSE_ENDS = (
    r"[!?;\n]|\.\s(?!\d)|,\s(?:i|we|it|my)\b|\s"
    + either("and but so because when who which where while")
    + r"\s"
)
_BOUNDS_A_STATE = ("since", "ever since", "as of", "from", "until", "for the past", "for the last")
_DURATION = r"\bfor ((?:\w{1,10} ){1,4}?(?:day|week|month|year)s?)\b"


def is_change(verb: str) -> bool:
    """Whether the verb tells of something that happened, as "moved" does and "live" does not."""
    return compiled(_CHANGE).search(verb) is not None


def date_before(sentence: str, at: datetime) -> Window | None:
    """The date just before the subject, as in "Last week, I moved"."""
    windows = find_windows(sentence, at)
    return windows[-1] if windows and sincerity.is_filler(sentence[windows[-1].span[1] :]) else None


def date_after(verb: str, rest: str, at: datetime) -> Window | None:
    """The first date in the verb's own clause, with its span counted in `rest`."""
    # The verb goes along because its tense says which March is meant.
    for window in find_windows(verb + phrases.until(rest, _CLAUSE_ENDS), at):
        start, end = (offset - len(verb) for offset in window.span)
        # In "I love October" the date is the value.
        if start > 0 or (start == 0 and verb.endswith("job ")):
            return window._replace(span=(start, end))
    return None


def bounds_a_state(rest: str, window: Window) -> bool:
    """As in "I like tea since March", and unlike "I like skiing in March"."""
    return fold(rest[window.span[0] :]).startswith(_BOUNDS_A_STATE)


def start_of_duration(verb: str, rest: str, at: datetime) -> Window | None:
    """When "I've been living here for two years" began."""
    if not compiled(r"\b(?:been|lived|worked)\b").search(verb):
        return None
    duration = compiled(_DURATION).search(fold(phrases.until(rest, _CLAUSE_ENDS)))
    return next(iter(find_windows(f"{duration[1]} ago", at)), None) if duration else None
