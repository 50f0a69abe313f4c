"""Read "my X is Y", for the X that have one value at a time and a Y that is such a value."""

from collections.abc import Callable

from everwhen.text.english import calendar
from everwhen.text.english.scanning import compiled, lowered, triggers
from everwhen.text.english.statements import phrases
from everwhen.text.english.statements import vocabulary as known
from everwhen.text.english.statements.people import MANY_PEOPLE, ONE_PERSON, PETS
from everwhen.text.english.statements.predicates import Change, Op

_IS = (
    r"(?P<noun>(?:[\w'-]{1,20}+ ){0,3}?(?:name(?='s )|[\w'-]{1,20}+))"
    r"(?: (?:is|are|(?:has )?changed to)|(?<=name)'s):? "
    r"(?:(?:now|actually|still|currently|definitely|probably) )?(?P<called>(?:called|named) )?"
)

_ValueReader = Callable[[str], str | None]

_SPELLINGS = {
    "favourite": "favorite",
    "fav": "favorite",
    "fave": "favorite",
    "colour": "color",
    "puppy": "dog",
    "kitten": "cat",
}
_SAME_AS = {
    "full_name": "name",
    "email_address": "email",
    "e_mail": "email",
    "e_mail_address": "email",
    "phone": "phone_number",
    "number": "phone_number",
    "cell_number": "phone_number",
    "mobile_number": "phone_number",
    "date_of_birth": "birthday",
    "home_address": "address",
    "time_zone": "timezone",
    "boss": "manager",
    "employer": "works_at",
    "job": "works_as",
    "job_title": "works_as",
    "occupation": "works_as",
    "profession": "works_as",
}
_IDLE = frozenset("new current absolute all time personal own".split())
_EARLIER = frozenset(
    "old former previous last first ex other second next future dream ideal original least".split()
)
_MANY_NUMBERED = frozenset(
    "order invoice ticket flight confirmation booking tracking reference case reservation seat "
    "room claim transaction receipt serial issue request".split()
)
_ONE_NAMED_THING = frozenset(
    "hometown nationality citizenship major employer bank university school gym car laptop phone "
    "team editor ide browser os shell airline carrier isp language country tv camera".split()
)
_HEDGES = frozenset("bit little lot tie toss-up secret mess".split())
_VAGUE_FAVOURITES = frozenset(
    "part parts thing things one ones way bit aspect moment memory".split()
)


NAMED_IN_PASSING = triggers("hometown name husband wife manager boss dog cat puppy kitten")


def _matching(pattern: str) -> _ValueReader:
    def read(text: str) -> str | None:
        match = compiled(pattern).match(lowered(text))
        return text[match.start("value") : match.end("value")] if match else None

    return read


_MONTH = rf"(?:{'|'.join(name[:3] for name in calendar.MONTHS.split())})[a-z]{{0,6}}\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_date = _matching(
    rf"(?:on )?(?:the )?(?P<value>(?:{_MONTH} {_DAY}|{_DAY} (?:of )?{_MONTH})(?:,? \d{{4}})?"
    r"|\d{1,4}[-/.]\d\d?(?:[-/.]\d{1,4})?)\b"
)
_code = _matching(
    r"(?P<value>(?=[\w#+./-]{0,30}\d)[\w#+./-]{1,40}\b(?: \d{2,6}\b){0,5})(?:\W*\Z|,| and\b)"
)
_handle = _matching(r"(?P<value>@?[\w.:/-]{2,80}\b)(?:\W*\Z|,| and\b)")
_BY_NAME: dict[str, _ValueReader] = {
    "email": _matching(r"(?P<value>[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,5})"),
    "phone_number": _matching(r"(?P<value>[+(]{0,2}\d[\d\s().-]{5,20}\d)(?!\w)"),
    "birthday": _date,
    "anniversary": _date,
    "age": _matching(r"(?P<value>\d\d?)\b(?![.,]\d)"),
    "weight": _matching(
        r"(?:about |around )?(?P<value>\d{2,3}(?:\.\d)? ?(?:kg|kilos|lbs?|pounds))\b"
    ),
    "height": _matching(r"(?P<value>\d{3} ?cm|\d\.\d\d ?m\b|\d'\d\d?)"),
    "salary": _matching(r"(?:about |around )?(?P<value>[$€£]\d[\d,.]{1,10}(?<=\d)k?)"),
    "blood_type": _matching(r"(?P<value>(?:ab|a|b|o)(?:[+-]| ?(?:positive|negative)|\b(?! \w)))"),
    "pronouns": _matching(r"(?P<value>\w{2,4}/\w{2,5}(?:/\w{2,6})?)"),
    "timezone": _matching(
        r"(?P<value>(?:utc|gmt)(?: ?[+-]\d\d?(?::\d\d)?)?|[a-z]{1,3}[sde]t\b|[ecmp]t\b"
        r"|\w{4,10}/\w{3,20}"
        r"|(?:eastern|central|mountain|pacific)(?: time)?)"
    ),
}


def my_something(rest: str) -> list[Change]:
    """Read what follows "my"."""
    match = compiled(_IS).match(lowered(rest))
    if not match:
        return []
    noun = " ".join(match["noun"].split())
    if match["called"]:
        return _attribute(f"{noun} name", rest[match.end() :]) if _has_a_name(noun) else []
    return _attribute(noun, rest[match.end() :])


def is_my_favourite(sentence: str) -> list[Change]:
    """Read "Sushi is my favourite food"."""
    match = compiled(r"(.{2,60}?) (?:is|are) (?:definitely |still )?my ").match(lowered(sentence))
    if not match:
        return []
    noun = phrases.until(
        phrases.clause(sentence[match.end() :]), r",|\s(?:and|of|to|in|for|ever)\s"
    )
    value = sentence[: match.end(1)]
    return _attribute(lowered(noun), value) if len(noun.split()) <= 4 else []


def named_in_passing(rest: str) -> list[Change]:
    """Read what follows "my" in "a photo of my favourite band, Queen" or "of my dog, Rex"."""
    noun, _, after = rest.partition(", ")
    words = lowered(noun).split()
    if not words or not (words[0].startswith("fav") or words[-1].encode() in NAMED_IN_PASSING):
        return []
    name = phrases.quoted(after) or phrases.proper_name(phrases.clause(after))
    if not name or (after.startswith(name) and after[len(name) : len(name) + 1] not in ",.!"):
        return []
    return _attribute(" ".join([*words, "name"] if words[-1] in PETS else words), name)


def _attribute(noun: str, rest: str) -> list[Change]:
    words = [
        _SPELLINGS.get(word, word) for word in noun.replace("'s", "").replace("-", " ").split()
    ]
    if not _EARLIER.isdisjoint(words) and words not in (["first", "name"], ["last", "name"]):
        return []
    if words[-2:] != ["time", "zone"]:
        words = [word for word in words if word not in _IDLE]
    if words[-1:] == ["name"] and len(words) == 2 and words[0].removesuffix("s") in PETS:
        words[0] = words[0].removesuffix("s")
    if not "".join(words).isalnum() or not known.POINTERS.isdisjoint(words):
        return []
    predicate = "_".join(words)
    if predicate == "phone" and (model := _named_thing(phrases.clause(rest))):
        return [("set", predicate, model)]
    predicate = _SAME_AS.get(predicate, predicate)
    # Apart from a name, "my sister's X" is somebody else's.
    if "'s" in noun and words[-1] != "name":
        return []
    if words[-1] == "name" and len(words) == 2 and words[0] in ONE_PERSON:
        predicate = _SAME_AS.get(words[0], words[0])
    value = _value(predicate, words, rest)
    # One may have several sisters and several orders, so these join the others.
    is_one = words[0] == "favorite" or (MANY_PEOPLE | _MANY_NUMBERED).isdisjoint(words)
    op: Op = "set" if is_one else "add"
    return [(op, predicate, value)] if value else []


def _has_a_name(noun: str) -> bool:
    """Whether "my `noun` is called Y" gives a name worth keeping."""
    return noun.removeprefix("new ") in PETS | ONE_PERSON | MANY_PEOPLE


def _value(predicate: str, words: list[str], rest: str) -> str | None:
    for name, read in _BY_NAME.items():
        if predicate == name or (name in ("email", "phone_number") and predicate.endswith(name)):
            return read(rest)
    text, head = phrases.clause(rest), words[-1]
    if words[0] in ("favorite", "preferred"):
        return _favourite(rest) if len(words) > 1 and _VAGUE_FAVOURITES.isdisjoint(words) else None
    if predicate == "works_as":
        return phrases.occupation(text.removeprefix("a ").removeprefix("an "), listed=True)
    if head in ("name", "nickname", "surname"):
        return phrases.person(text) if len(words) == 1 or _is_named(words[-2]) else None
    if predicate in ONE_PERSON or predicate in ("team_lead", "emergency_contact"):
        who = phrases.person(text)
        # Without capitals "my boss is evil" looks just like "my boss is eva".
        return (
            who
            if who and (who not in (who.lower(), who.upper()) or who.startswith(("dr ", "dr.")))
            else None
        )
    if predicate == "address":
        street = text[:1].isdigit() or (phrases.proper_name(text) and any(map(str.isdigit, text)))
        return phrases.until(text, r"\sand\s") if street else None
    if head in ("username", "handle", "website"):
        handle = _handle(text)
        return handle if handle and lowered(handle) not in known.NOT_PEOPLE else None
    if head in ("number", "id", "postcode", "zip", "plate", "size", "extension") or (
        predicate in ("zip_code", "postal_code")
    ):
        return _code(text)
    if head in _ONE_NAMED_THING and (len(words) == 1 or words[0] in ("main", "native", "primary")):
        return _named_thing(text)
    return None


def _is_named(owner: str) -> bool:
    return _has_a_name(owner) or owner in ("full", "first", "last", "middle", "company", "business")


def _named_thing(text: str) -> str | None:
    article = compiled(r"an? ").match(text)
    text = text[article.end() :] if article else text
    year = compiled(r"(?:19|20)\d\d ").match(text)
    if lowered(text) in known.SOFTWARE:
        return text
    name = phrases.person(text[year.end() :] if year else text)
    # "Politics and Economics" is one subject.
    if name and (
        more := compiled(r" and (?!I\b)(?=[A-Z])").match(text, text.find(name) + len(name))
    ):
        name += more[0] + (phrases.proper_name(text[more.end() :]) or "")
    return (year[0] if year else "") + name if name and name != name.lower() else None


def _favourite(rest: str) -> str | None:
    if title := phrases.quoted(rest):
        return title
    value = phrases.until(phrases.clause(rest), r",|\s(?:and (?:my|the|it)|by|with|from|for)\s")
    words = lowered(value).split()
    if not 0 < len(words) <= 7:
        return None
    if phrases.proper_name(value) == value:
        return value
    describes = words[0] in known.NOT_PEOPLE or compiled(r"\w{3}ed\Z").search(words[0])
    if words[0] in ("a", "an") and (
        words[-1] in known.OCCUPATIONS or not _HEDGES.isdisjoint(words)
    ):
        return None
    acts = words[0].endswith("ing") and words[1:2] in (["down"], ["up"], ["out"], ["to"])
    return None if describes or acts or not known.POINTERS.isdisjoint(words) else value
