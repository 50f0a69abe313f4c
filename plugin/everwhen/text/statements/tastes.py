"""Read what follows "I like", "I can't stand" or "I'm allergic to" as a list of things."""

from itertools import takewhile

from everwhen.text.scanning import compiled, either, fold
from everwhen.text.statements import phrases
from everwhen.text.statements import vocabulary as known

_MOST_WORDS = 12
_DANGLING = frozenset("to of the a and with every seeing having being getting using".split())
_AND = r" (?:and|or) "
_ASIDE = r"(?<!ing)\s(?:more than|better than|rather than|over|as|like|such as|for|even)\s"
_NEW_CLAUSE = (
    r",?\s(?:and|or)\s"
    + either(
        "want wanted need hate love like dislike enjoy think hope would could can't cant don't "
        "dont my have am was will just it this that these they"
    )
    + r"\b"
)
_LIST = r"(?:[^,]{1,30}, ){1,7}(?:[^,]{1,30} )?(?:and|or) "
# As in "dark, twisted stories".
_SECOND_ADJECTIVE = (
    r", (?:more [a-z-]{3,20}|[a-z-]{3,20}(?:ed|ful|ous|ive|ic|al|[^l]y)) [a-z-]{3,20}"
)
_NARROWED = r"\s(that|who|which|where|when|while|unless|too)\s\w"
_LINKED = r"\A(?:to|\w{2,20}ing)\s|\s(?:with|in|on|about|of|at|from|to|for|like)\s|'s\s"


def things(rest: str, *, always_split: bool = False, unqualified: bool = False) -> list[str]:
    """The things that the words after the verb list: "tea, coffee and cake" is three.

    Args:
        always_split: Take "milk and tree nuts" as two, though "rock and jazz music" is one.
        unqualified: Take nothing from "coffee when it's cold", which says little about coffee.
    """
    if title := phrases.quoted(rest):
        after = phrases.clause(rest[len(title) + 2 :]).split()
        ends_there = rest[len(title) + 1] in ",.!" or not after or after[0] in ("and", "on", "by")
        return [title] if ends_there else []
    clause = phrases.clause(rest)
    if narrowed := compiled(_NARROWED).match(fold(rest), len(clause)):
        # "Stories that scare me" and "to read while I eat" lose their point when cut.
        loses_point = " " not in clause and narrowed[1] in ("that", "who", "where")
        if unqualified or loses_point or clause.startswith("to "):
            return []
    pieces = _pieces(phrases.until(_without_aside(clause), _NEW_CLAUSE), always_split)
    if fold(pieces[0]).startswith("the ") and len(pieces) > 1:
        # In "the Soup and Salad idea", no piece is a thing.
        is_named = all(phrases.proper_name(piece) == piece for piece in pieces)
        return pieces if is_named and all(map(_is_thing, pieces)) else []
    return list(takewhile(_is_thing, pieces))


def _without_aside(clause: str) -> str:
    head = phrases.until(clause, _ASIDE)
    # "Bands like Queen" says more than "bands".
    gives_examples = fold(clause[len(head) :]).startswith((" like ", " such as "))
    return clause if gives_examples and " " not in head else head


def _pieces(text: str, always_split: bool) -> list[str]:
    head = phrases.until(text, ",")
    if not compiled(_AND).search(head) and compiled(_LIST).match(text):
        return compiled(f",?{_AND}|, ").split(text)
    pieces = compiled(_AND).split(head)
    if compiled(_SECOND_ADJECTIVE).fullmatch(text, len(head)):
        pieces[-1] += text[len(head) :]
    elif not always_split and _share_words(pieces) and len(head.split()) <= _MOST_WORDS:
        return [head]
    elif len(head.split()) > _MOST_WORDS and _share_words(pieces):
        return pieces[:1]
    return [piece.strip() for piece in pieces]


def _share_words(pieces: list[str]) -> bool:
    """Whether one piece leans on another: "sci-fi and fantasy shows", "eggs with ham and feta"."""
    first, last = fold(pieces[0]), fold(pieces[-1])
    if len(pieces) == 1 or (first.split() and last.split() and _both_activities(first, last)):
        return False
    if compiled(_LINKED).search(first) or len(pieces) > 2 or last.endswith(" together"):
        return True
    names = pieces[0][:1].isupper() and phrases.proper_name(pieces[-1]) == pieces[-1]
    return " " not in first and " " in last and not first.endswith("s") and not names


def _both_activities(first: str, last: str) -> bool:
    return first.split()[0].endswith("ing") and last.split()[0].endswith("ing")


def _is_thing(phrase: str) -> bool:
    words = fold(phrase).split()
    if not 0 < len(words) <= _MOST_WORDS or not known.POINTERS.isdisjoint(words):
        return False
    if words[0] == "the":
        # A long name after "the" is mostly one of the options that were just offered.
        is_name = phrases.proper_name(phrase) == phrase and len(words) <= 3
        is_sensation = len(words) > 3 and phrase.split()[1] in known.SENSATIONS and words[2] == "of"
        return (
            is_name or (is_sensation and "the" not in words[3:]) or phrase in known.LIKED_WITH_THE
        )
    if words[0] == "to":
        return len(words) > 1 and words[1] not in known.NOT_ACTIVITIES
    if words[0] in ("number", "no", "more", "most", "less", "better", "best") or words[0].isdigit():
        return False
    return words[0][0].isalnum() and words[-1] not in _DANGLING and '"' not in phrase
