"""Read what follows "I like", "I can't stand" or "I'm allergic to" as a list of things."""

from itertools import takewhile

from everwhen.text.english.scanning import compiled, either, lowered
from everwhen.text.english.statements import phrases
from everwhen.text.english.statements import vocabulary as known

_MOST_WORDS = 14
_AND = r" (?:and|or) "
_DANGLING = frozenset(
    "to of the a and with at in on for from every less seeing having being getting using".split()
)
_NO_START = frozenset("number no more most less better best with for in on at by".split())
_ASIDE = r"(?<!ing)\s(?:more than|better than|rather than|over|as (?:a hobby|well)|even)\s?\b"
_REASON = r"(?<!ing)\sfor (?!\w{2,20}ing\b)|\sto (?:prepare|help)\b|\sso far\b"
_EXAMPLES = r"(?<!ing)\s(?:like|such as)\s"
_NEW_CLAUSE = (
    r",?\s(?:and|or)\s"
    + either(
        "want wanted need hate love like dislike enjoy think hope would could can't cant don't "
        "dont my have am was will just it this that these they what how"
    )
    + r"\b"
)
# Commas join a list only if an "and" closes it.
_LIST = r"(?:(?!\swith\s)[^,]){1,30}(?:, (?!with\s|and\s|or\s)[^,]{1,30}){1,7},? (?:and|or) "
# As in "dark, twisted stories".
_SECOND_ADJECTIVE = (
    r", (?:more [a-z-]{3,20}|[a-z-]{3,20}(?:ed|ful|ous|ive|ic|al|[^l]y)) [a-z-]{3,20}"
    r"(?: for [\w\s]{1,20})?"
)
_NARROWED = r"\s(that|who|which|where|when|while|unless|too)\s(?!i\b)(?=\w)"
_QUANTITY = r"(?:a lot of|lots of|some|all kinds of) "
_SENSATION = r"the (?:\w{1,15} ){0,3}(?:smell|scent|taste|flavou?r|texture) of (?!the )"
_WORK_OF = r"the (?:work|works|music|books|films|art|writing|poetry) of [A-Z]"
_LINKED = r"\A(?:to|an?|my|the|\w{2,20}ing)\s|\s(?:with|in|on|about|of|at|from|to|for|like)\s|'s\s"


def things(
    rest: str, *, always_split: bool = False, unqualified: bool = False, lasting: bool = False
) -> list[str]:
    """The things that the words after the verb list: "tea, coffee and cake" is three.

    Args:
        always_split: Take "milk and tree nuts" as two, though "rock and jazz music" is one.
        unqualified: Take nothing from "coffee when it's cold", which says little about coffee.
        lasting: The verb ("I've been enjoying") shows that this is no reaction to a suggestion,
            as "I like the blue theme" would be.
    """
    if title := phrases.quoted(rest):
        after = phrases.clause(rest[len(title) + 2 :]).split()
        ends_there = rest[len(title) + 1] in ",.!" or not after or after[0] in ("and", "on", "by")
        return [title] if ends_there or lasting else []
    if habit := compiled(r"(?:it )?(when (?!you\b|i\b|it\b))").match(lowered(rest)):
        value = habit[1] + phrases.until(phrases.clause(rest[habit.end() :]), ",")
        return [value] if 2 < len(value.split()) <= _MOST_WORDS and not _points(value[5:]) else []
    if quantity := compiled(_QUANTITY).match(lowered(rest)):
        rest = rest[quantity.end() :]
    clause = phrases.clause(rest)
    if narrowed := compiled(_NARROWED).match(lowered(rest), len(clause)):
        if unqualified:
            return []
        # "Stories that scare me" and "to read while driving" lose their point when cut.
        if clause.startswith("to ") or (" " not in clause and narrowed[1] not in ("when", "while")):
            tail = phrases.until(phrases.clause(rest[narrowed.end() :]), ",")
            whole = rest[: narrowed.end()] + tail
            fits = _is_thing(clause, lasting) and len(whole.split()) <= _MOST_WORDS
            return [whole] if fits and tail else []
    pieces = _pieces(phrases.until(_without_aside(clause), _NEW_CLAUSE), always_split)
    return list(takewhile(lambda piece: _is_thing(piece, lasting), pieces))


def _without_aside(clause: str) -> str:
    clause = phrases.until(clause, f"{_ASIDE}|{_REASON}")
    head = phrases.until(clause, _EXAMPLES)
    # "Bands like Queen" says more than "bands".
    return (
        clause
        if len(head.split()) <= 2 and len(clause.split()) <= 8 and "," not in clause
        else head
    )


def _pieces(text: str, always_split: bool) -> list[str]:
    head = phrases.until(text, ",")
    if not compiled(_AND).search(head) and compiled(_LIST).match(text):
        return [piece.strip() for piece in compiled(f",?{_AND}|, ").split(text)]
    pieces = compiled(_AND).split(head)
    if compiled(_SECOND_ADJECTIVE).fullmatch(text, len(head)):
        return [text] if len(pieces) == 1 else [*pieces[:-1], pieces[-1] + text[len(head) :]]
    if always_split or not _share_words(pieces):
        return [piece.strip() for piece in pieces]
    # "The soup and salad idea" must stand or fall whole; other phrases may lose a bad tail.
    if lowered(head).startswith("the ") or _is_thing(head, True):
        return [head]
    first = pieces[0].split()
    return [pieces[0].strip()] if len(first) > 2 and first[-2] not in ("a", "an") else []


def _share_words(pieces: list[str]) -> bool:
    """Whether one piece leans on another: "sci-fi and fantasy shows", "eggs with ham and feta"."""
    first, last = lowered(pieces[0]).strip(), lowered(pieces[-1]).strip()
    if len(pieces) == 1 or not first or not last:
        return False
    if first.split()[0].endswith("ing") and last.split()[0].endswith("ing"):
        return " about " in first and " " not in last
    if all(phrases.proper_name(piece) == piece for piece in pieces) and len(first.split()) < 3:
        return False
    if compiled(_LINKED).search(first) or len(pieces) > 2 or last.endswith(" together"):
        return True
    return " " not in first and " " in last and not first.endswith("s")


def _points(phrase: str) -> bool:
    """Whether the phrase leans on the conversation, or has run on into another clause."""
    return not known.POINTERS.isdisjoint(lowered(phrase).split())


def _is_thing(phrase: str, lasting: bool) -> bool:
    words = lowered(phrase).split()
    if not 0 < len(words) <= _MOST_WORDS or _points(phrase) or phrase.count('"') % 2:
        return False
    if words[-1] in _DANGLING or words[0] in _NO_START or words[0].isdigit():
        return False
    if words[0] == "to":
        return len(words) > 1 and words[1] not in known.NOT_ACTIVITIES
    is_named = phrase != phrase.lower()
    if not known.PROPOSALS.isdisjoint(words) and not (is_named and "'s " in lowered(phrase)):
        return False
    if words[0] == "the":
        # A long name after "the" is mostly one of the options that were just offered.
        is_name = phrases.proper_name(phrase) == phrase and len(words) <= 3
        is_plain = compiled(f"{_SENSATION}|{_WORK_OF}").match(phrase) is not None
        is_specific = lasting and (len(words) > 3 or (len(words) > 2 and is_named))
        return is_name or is_plain or is_specific or phrase in known.LIKED_WITH_THE
    return words[0][0].isalnum()
