"""Cut the value out of the words that follow a verb, and judge what kind of thing it names."""

from everwhen.text.english.scanning import compiled, either, lowered
from everwhen.text.english.statements import vocabulary as known

_CLAUSE_WORDS = (
    "but so because cause cuz since though although while when whenever where which who that if "
    "unless until especially particularly now nowadays currently these_days right_now "
    "at_the_moment today yesterday recently lately anymore any_more any_longer again too "
    r"as_well also still actually btw lol haha tbh a_lot(?!\sof) very_much at_all the_most myself "
    "by_the_way for_now for_sure please thanks already instead full-time part-time full_time "
    "part_time remotely"
)
# A full stop ends the value unless it closes a title or an initial, or has no space after it.
_ENDS = (
    r"(?<!\bdr)(?<!\bmr)(?<!\bms)(?<!\bmrs)(?<!\bst)(?<!\bprof)(?<!\b[a-z])\.(?!\w)|\.\.|\.\Z"
    r"|[!?;()\[\]{}<>\n—–…*|\U0001f000-\U0001faff☀-➿]|:(?!\w|//)|\s-+\s"
    rf"|\s{either(_CLAUSE_WORDS)}\b(?![-@])"
    r"|(?:,|\sand|\sor)?\s(?:i|i'm|im|i've|i'd|i'll|we|it's)(?:\s|\Z)"
)
_NAME_ENDS = (
    r",|\s"
    + either(
        "and or with for in on at as from to near after before last this next about around a an"
    )
    + r"\s"
)
_SHORT_STAY = r" for (?:\w{1,8} ){0,3}(?:day|night|week|weekend|summer|winter|holiday)s?\b"
_EVERYDAY = (known.POINTERS | known.NOT_NAMES | known.NOT_PEOPLE).union(
    "a an the my our from to of with for by".split()
)
_JOINERS = frozenset("of de del da do la le van von der den upon am & the".split())


def clause(text: str) -> str:
    """The start of the text, up to where its clause ends or a word like "now" trails it."""
    end = compiled(_ENDS).search(lowered(text))
    return text[: end.start() if end else None].strip(" \t\r,")


def until(text: str, pattern: str) -> str:
    end = compiled(pattern).search(lowered(text) + " ")
    return text[: end.start() if end else None].strip()


def proper_name(text: str) -> str | None:
    """The capitalised words that the text opens with: "Rio de Janeiro", "the UK", "3M"."""
    words = until(text, ",").split()
    count = 0
    for index, word in enumerate(words):
        if word != word.lower() or (count and word.isdigit()):
            count = index + 1
        elif word not in _JOINERS or (count == 0 and word != "the"):
            break
    name = " ".join(words[:count])
    return name if 0 < count <= 7 and not lowered(name).endswith("'s") else None


def plain_name(text: str, most: int = 3) -> str | None:
    """A name typed without capitals: a few words, none of them an everyday one."""
    name = until(text, _NAME_ENDS)
    words = lowered(name).split()
    if not 0 < len(words) <= most or not words[0][0].isalpha() or name != name.lower():
        return None
    return name if _EVERYDAY.isdisjoint(words) else None


def is_known_place(name: str) -> bool:
    return lowered(name).removeprefix("the ") in known.KNOWN_PLACES


def place(text: str, *, moved: bool = False, doubtful: bool = False) -> str | None:
    """Where one lives. People move to many things, so `moved` needs capitals or a known place."""
    dwelling = compiled(
        r"(?:an?|the|my|our) (?:[\w'-]{1,20},? ){0,4}?(?:apartment|flat|house|condo|studio|place|"
        r"home|town|village|city|suburbs?|neighbou?rhood|farm|area|heart|outskirts) (?:in|of) "
        r"|(?:downtown|central|rural|sunny) |(?:the )?(?:north|south|east|west){1,2}ern "
    ).match(lowered(text))
    text = text[dwelling.end() :] if dwelling else text
    name = proper_name(text)
    if name is None:
        plain = until(text, _NAME_ENDS)
        if is_known_place(plain):
            return plain
        return None if moved or doubtful or dwelling else plain_name(text, most=2)
    if not is_known_place(name):
        first = lowered(name).removeprefix("the ").split()[0]
        if doubtful or first in known.SOFTWARE or first in known.NOT_NAMES:
            return None
        if moved and not _ends_phrase(text, name):
            return None
    if moved and (
        compiled(_SHORT_STAY).match(text, len(name))
        or lowered(name).split()[-1] in known.OCCUPATIONS
    ):
        return None
    region = proper_name(text[len(name) + 1 :]) if text.startswith(f"{name},") else None
    if region and (is_known_place(region) or (len(region) == 2 and region.isupper())):
        return f"{name}, {region}"
    return name


def employer(text: str) -> str | None:
    called = compiled(r"an? (?:[\w-]{1,20} ){1,3}(?:called|named) ").match(lowered(text))
    text = text[called.end() :] if called else text
    name = proper_name(text)
    if name is None:
        name = plain_name(text)
        return name if name and not name.split()[0].endswith("ing") else None
    return name if lowered(name) not in known.NOT_NAMES and _ends_phrase(text, name) else None


def occupation(text: str, *, listed: bool) -> str | None:
    """A job title. After a bare "I'm a", only a `listed` occupation is one."""
    title = until(
        text,
        _NAME_ENDS
        + r"|\s(?:by|making|earning|\w{2,20}ing(?= (?:in|on|at|for|to|with|an?|from)\b)|based)\s",
    )
    words = lowered(title).split()
    title = title.removeprefix("new ")
    if not 0 < len(words) <= 5 or not known.POINTERS.isdisjoint(words):
        return None
    if listed:
        is_job = words[-1] in known.OCCUPATIONS and known.NOT_PROFESSIONAL.isdisjoint(words)
        # A bare "assistant" is a chatbot's words, pasted or echoed.
        return title if is_job and words != ["assistant"] else None
    return None if words[-1] in ("team", "group", "pair", "unit", "whole", "rule") else title


def quoted(text: str) -> str | None:
    """The title in quotation marks that the text opens with."""
    match = compiled(r'["“]([^"“”\n]{1,80}?)[,.!]?["”]').match(text)
    return match[1] if match else None


def person(text: str) -> str | None:
    name = proper_name(text)
    if name is None:
        name = plain_name(text, most=2)
        is_verb = name and compiled(r"\w{3}(?:ing|ed)\b|ly\b").search(name)
        return None if is_verb else name
    is_name = lowered(name).split()[0] not in known.NOT_PEOPLE and _ends_phrase(text, name)
    return name if is_name and not name.startswith("the ") else None


def _ends_phrase(text: str, name: str) -> bool:
    """Whether the name stands by itself, unlike the one in "the Python version"."""
    rest = lowered(text[len(name) :])
    return not rest.strip() or compiled(_NAME_ENDS).match(rest + " ") is not None
