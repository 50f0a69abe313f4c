"""The ways to say a fact about oneself: each is a verb phrase and a reader of what follows it."""

from collections.abc import Callable
from functools import partial
from typing import Literal, NamedTuple

from everwhen.text.dates.scanning import compiled, cues, either, fold
from everwhen.text.statements import phrases
from everwhen.text.statements import vocabulary as known

Op = Literal["set", "add", "end"]
Change = tuple[Op, str, str | None]


class Frame(NamedTuple):
    """A pattern that ends where the value begins, and the words without which it cannot match."""

    cues: frozenset[bytes]
    pattern: str
    read: Callable[[str], list[Change]]


_ADVERB = either(
    "really just also actually currently now still recently finally absolutely totally definitely "
    "truly simply do always generally usually particularly especially personally honestly "
    "officially already quite genuinely kinda"
)
_ADVERBS = rf"(?:{_ADVERB} ){{0,3}}"
_I = rf"i {_ADVERBS}"
_I_AM = rf"(?:i'?m|i {_ADVERBS}am) {_ADVERBS}"
_I_HAVE = rf"(?:i'?ve|i have) {_ADVERBS}"
_I_DID = rf"(?:i'?ve |i have |i |(?=just )){_ADVERBS}"
_I_DONT = rf"{_I}(?:don'?t|do not) {_ADVERBS}"
_MOVED = r"(?:moved|relocated) (?:back |over |out |here )?(?:from (?:[\w.,-]{1,20} ){1,3})?to "
_LIKE = "(?:like|love|enjoy|adore)"
_DISLIKE = "(?:hate|dislike|detest|loathe|despise)"
_FAN = r"an? (?:(?:big|huge|massive|great) )?fan of "


def _one(
    op: Op, predicate: str, read: Callable[[str], str | None]
) -> Callable[[str], list[Change]]:
    return lambda text: [(op, predicate, value)] if (value := read(phrases.clause(text))) else []


def _each(*changes: tuple[Op, str]) -> Callable[[str], list[Change]]:
    return lambda text: [
        (op, predicate, thing)
        for thing in phrases.things(phrases.clause(text))
        for op, predicate in changes
    ]


def _if_no_longer(
    ended: Callable[[str], list[Change]], otherwise: Callable[[str], list[Change]] = lambda _: []
) -> Callable[[str], list[Change]]:
    def read(text: str) -> list[Change]:
        rest = fold(text[len(phrases.clause(text)) :])
        return (ended if compiled(r" any ?(?:more|longer)\b").match(rest) else otherwise)(text)

    return read


def _employer_then_role(text: str, *, needs_role: bool = False) -> list[Change]:
    text = phrases.clause(text)
    name = phrases.employer(text)
    role = compiled(r" as an? ").search(text)
    title = phrases.occupation(text[role.end() :], listed=needs_role) if role else None
    return [] if needs_role and not (name and title) else _job(name, title)


def _role_then_employer(text: str, *, listed: bool = False) -> list[Change]:
    text = phrases.clause(text)
    title = phrases.occupation(text, listed=listed)
    link = compiled(r",? (?:working )?(?:at|for) ").match(text, len(title)) if title else None
    return _job(phrases.employer(text[link.end() :]) if link else None, title)


def _job(name: str | None, title: str | None) -> list[Change]:
    values = (("works_at", name), ("works_as", title))
    return [("set", predicate, value) for predicate, value in values if value]


def _quit(text: str) -> list[Change]:
    rest = phrases.clause(text)
    if rest.startswith("at "):
        return _leaves_job(rest[3:])
    return [("end", "works_at", None)] if not rest else []


def _introduced(text: str) -> str | None:
    name = phrases.person(text)
    return name if name and name.istitle() and not fold(name).endswith("ing") else None


def _called(text: str) -> str | None:
    name = phrases.person(text)
    return name if name and fold(name) not in known.NOT_NAMES else None


def _allergy(text: str) -> list[Change]:
    match = compiled(
        r"(?:(?:severe|mild|serious|bad|slight) )?([\w-]{2,20}(?: \w{2,20})?) allergy\b"
    )
    found = match.match(text)
    if not found or found[1] in ("food", "severe", "mild", "serious", "bad", "skin", "seasonal"):
        return []
    return [("add", "allergic_to", found[1])]


_lives = _one("set", "lives_in", phrases.place)
_leaves_home = _one("end", "lives_in", phrases.place)
_leaves_job = _one("end", "works_at", phrases.employer)
_likes = _each(("add", "likes"), ("end", "dislikes"))
_dislikes = _each(("add", "dislikes"), ("end", "likes"))
_stops_liking = _each(("end", "likes"))
_outgrows = _each(("end", "allergic_to"))

_LIVE, _MOVE = cues("live living lived based reside"), cues("moved relocated")
_WORK = cues("work working worked employed")
_ALLERGIC = cues("allergic")
_LIKING = cues("like love enjoy adore prefer loved liked enjoyed fan into fond passionate")

FRAMES = (
    Frame(
        _LIVE,
        rf"(?:(?:i|we) {_ADVERBS}(?:live|reside)|{_I_AM}(?:living|based)"
        rf"|{_I_HAVE}been living) (?:here |alone )?in ",
        _lives,
    ),
    Frame(
        _LIVE,
        rf"{_I_HAVE}lived in (?=[^.!?]{{1,40}} (?:since|all my life|for [^.!?]{{1,20}} now))",
        _lives,
    ),
    Frame(_MOVE, _I_DID + _MOVED, _one("set", "lives_in", partial(phrases.place, moved=True))),
    Frame(
        _MOVE,
        rf"(?:we(?:'ve| have)? {_ADVERBS})?{_MOVED}",
        _one("set", "lives_in", partial(phrases.place, doubtful=True)),
    ),
    Frame(_LIVE | _MOVE, rf"{_I}(?:no longer live in|moved (?:out of|away from)) ", _leaves_home),
    Frame(_LIVE, rf"{_I_DONT}live in ", _if_no_longer(_leaves_home)),
    Frame(
        _WORK | cues("job started"),
        rf"(?:{_I}work|{_I_AM}(?:working|employed)|{_I_HAVE}been working|{_I_DID}"
        r"(?:started working|(?:started|got|took|landed) (?:a|my) (?:new )?job)) (?:at|for) ",
        _employer_then_role,
    ),
    Frame(
        cues("joined started"),
        rf"{_I_DID}(?:joined|started at) ",
        partial(_employer_then_role, needs_role=True),
    ),
    Frame(
        _WORK | cues("job role position promoted"),
        rf"(?:{_I}work|{_I_AM}(?:working|employed)|{_I_HAVE}been working|{_I_DID}(?:started working"
        r"|(?:started|got|took|landed) (?:a|my) (?:new )?(?:job|role|position))) as (?:an?|the) ",
        _role_then_employer,
    ),
    Frame(
        cues(" ".join(known.OCCUPATIONS)),
        rf"{_I_AM}an? ",
        partial(_role_then_employer, listed=True),
    ),
    Frame(
        _WORK,
        rf"(?:{_I}no longer work|{_I_AM}no longer working|{_I_DID}(?:stopped|quit) working) (?:at|for) ",
        _leaves_job,
    ),
    Frame(_WORK, rf"{_I_DONT}work (?:at|for) ", _if_no_longer(_leaves_job)),
    Frame(cues("job"), rf"{_I_DID}(?:quit|left|lost) my job\b", _quit),
    Frame(
        cues("call go"),
        r"(?:(?:you can )?call me|i go by) (?=(?-i:\w))",
        _one("set", "name", _introduced),
    ),
    Frame(
        cues("hi hello hey"),
        r"(?:hi|hello|hey)(?: there)?[,.!]? (?:i'?m|i am) ",
        _one("set", "name", _introduced),
    ),
    Frame(
        _LIKING,
        rf"(?:{_I}(?:{_LIKE}|prefer) |(?:i'?ve|i have) always (?:loved|liked|enjoyed) "
        rf"|(?:{_I_AM}|{_I_HAVE}been )(?:{_FAN}|fond of |passionate about )|{_I_AM}into )",
        _likes,
    ),
    Frame(
        cues("hate dislike detest loathe despise stand fan hated"),
        rf"(?:{_I}(?:{_DISLIKE}|(?:can'?t|cannot) stand) |{_I_HAVE}always hated "
        rf"|{_I_AM}not {_ADVERBS}(?:much of )?{_FAN})",
        _dislikes,
    ),
    Frame(_LIKING, rf"{_I_DONT}(?:like|enjoy) ", _if_no_longer(_stops_liking, _dislikes)),
    Frame(_LIKING, rf"{_I_DONT}love ", _if_no_longer(_stops_liking)),
    Frame(cues("longer"), rf"{_I}no longer {_LIKE} ", _stops_liking),
    Frame(cues("longer"), rf"{_I}no longer {_DISLIKE} ", _each(("end", "dislikes"))),
    Frame(
        cues("hate dislike"), rf"{_I_DONT}{_DISLIKE} ", _if_no_longer(_each(("end", "dislikes")))
    ),
    Frame(
        _ALLERGIC | cues("allergy"),
        rf"(?:{_I_AM}(?:(?:very|severely|highly|mildly|slightly|deathly) )?allergic"
        rf"|{_I}have an? (?:\w{{3,8}} )?allergy) to ",
        _each(("add", "allergic_to")),
    ),
    Frame(cues("allergy"), rf"{_I}have an? ", _allergy),
    Frame(_ALLERGIC, rf"{_I_AM}no longer allergic to ", _outgrows),
    Frame(_ALLERGIC, rf"{_I_AM}not allergic to ", _if_no_longer(_outgrows)),
)
