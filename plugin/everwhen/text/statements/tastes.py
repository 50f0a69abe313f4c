"""Read what follows "I like", "I can't stand" or "I'm allergic to" as a list of things."""

from everwhen.text.scanning import compiled, either, fold
from everwhen.text.statements import phrases
from everwhen.text.statements import vocabulary as known

_MOST_WORDS = 10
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
_NARROWED = r"\s(?:that|who|which|where|when|while|unless|too)\s\w"
_LINKED = r"\A(?:to|\w{2,20}ing)\s|\s(?:with|in|on|about|of|at|from|to)\s"


def things(rest: str, *, always_split: bool = False, unqualified: bool = False) -> list[str]:
    """The things that the words after the verb list: "tea, coffee and cake" is three.

    Args:
        always_split: Take "milk and tree nuts" as two, though "rock and jazz music" is one.
        unqualified: Take nothing from "coffee when it's cold", which says little about coffee.
    """
    if title := phrases.quoted(rest):
        is_whole = not phrases.clause(rest[rest.index(title) + len(title) :].lstrip(',.!"”'))
        ends_there = rest[len(title) + 1] in ",.!"
        return [title] if is_whole or ends_there else []
    clause = phrases.clause(rest)
    narrowed = compiled(_NARROWED).match(fold(rest), len(clause))
    if narrowed and (unqualified or narrowed[0].split()[0] in ("that", "who", "where")):
        return []
    text = phrases.until(phrases.until(clause, _ASIDE), _NEW_CLAUSE)
    # Commas join a list only if an "and" closes it.
    if compiled(" (?:and|or) ").search(phrases.until(text, ",")) or not compiled(_LIST).match(text):
        text = phrases.until(text, ",")
    pieces = [piece.strip() for piece in compiled(r",? (?:and|or) |, ").split(text)]
    if not always_split and "," not in text and _share_words(pieces):
        pieces = [text]
    found: list[str] = []
    for piece in pieces:
        if not _is_thing(piece):
            # In "the Soup and Salad idea", no piece is a thing.
            return [] if fold(pieces[0]).startswith("the ") else found
        found.append(piece)
    return found


def _share_words(pieces: list[str]) -> bool:
    """Whether one piece leans on another: "sci-fi and fantasy shows", "eggs with ham and feta"."""
    first, last = fold(pieces[0]), fold(pieces[-1])
    if len(pieces) == 1 or (first.split() and last.split() and _both_activities(first, last)):
        return False
    if compiled(_LINKED).search(first):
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
        return phrases.proper_name(phrase) == phrase or phrase in known.LIKED_WITH_THE
    if words[0] == "to":
        return len(words) > 1 and words[1] not in known.NOT_ACTIVITIES
    if words[0] in ("number", "no", "more", "most", "less", "better", "best") or words[0].isdigit():
        return False
    dangling = (
        "to",
        "of",
        "the",
        "a",
        "and",
        "with",
        "seeing",
        "having",
        "being",
        "getting",
        "using",
    )
    return words[0][0].isalnum() and words[-1] not in dangling and '"' not in phrase
