"""Turn the words that follow a verb into changes to facts."""

from collections.abc import Callable
from functools import partial

from everwhen.text.english.scanning import compiled, lowered
from everwhen.text.english.statements import phrases, tastes
from everwhen.text.english.statements import vocabulary as known
from everwhen.text.english.statements.predicates import Change, ChangeReader, Op


def one(op: Op, predicate: str, read: Callable[[str], str | None]) -> ChangeReader:
    return lambda text: [(op, predicate, value)] if (value := read(phrases.clause(text))) else []


def each(change: tuple[Op, str], lasting: bool = False) -> ChangeReader:
    """Make the same change for every thing in a list."""
    things = partial(
        tastes.things,
        always_split=change[1] == "allergic_to",
        unqualified=change in (("end", "likes"), ("add", "dislikes")),
        lasting=lasting,
    )
    return lambda text: [(*change, thing) for thing in things(text)]


def if_no_longer(ended: ChangeReader, otherwise: ChangeReader = lambda _: []) -> ChangeReader:
    def read(text: str) -> list[Change]:
        rest = lowered(text[len(phrases.clause(text)) :])
        return (ended if compiled(r" any ?(?:more|longer)\b").match(rest) else otherwise)(text)

    return read


def employer_then_role(text: str, *, needs_role: bool = False) -> list[Change]:
    text = phrases.clause(text)
    name = phrases.employer(text)
    role = compiled(r" as an? ").search(text)
    title = phrases.occupation(text[role.end() :], listed=needs_role) if role else None
    return [] if needs_role and not (name and title) else _job(name, title)


def role_then_employer(text: str, *, listed: bool = False) -> list[Change]:
    text = phrases.clause(text)
    title = phrases.occupation(text, listed=listed)
    after = text.find(title) + len(title) if title else 0
    link = compiled(r",? (?:working )?(?:at|for) ").match(text, after) if title else None
    return _job(phrases.employer(text[link.end() :]) if link else None, title)


def _job(name: str | None, title: str | None) -> list[Change]:
    values = (("works_at", name), ("works_as", title))
    return [("set", predicate, value) for predicate, value in values if value]


def quit_job(text: str) -> list[Change]:
    rest = phrases.clause(text)
    if rest.startswith("at "):
        return leaves_job(rest[3:])
    return [("end", "works_at", None)] if not rest else []


def left(text: str) -> list[Change]:
    """It ends a job only if that is the employer's name, so "I left early" is harmless."""
    name = phrases.employer(phrases.clause(text))
    return leaves_job(text) if name and not phrases.is_known_place(name) else []


def introduced(text: str) -> str | None:
    name = phrases.person(text)
    return name if name and name.istitle() and lowered(name) not in known.NOT_NAMES else None


def introduced_curtly(text: str) -> str | None:
    """With no greeting, "I'm Norwegian" and "I'm Stuck" must not pass for names."""
    name = introduced(text)
    describes = name and compiled(r"(?:[iec]an|ish|ese|ic|ist|ed|ing|[^aeiou]i)\b").search(name)
    return None if describes or phrases.until(text, r",|\sand\s") != name else name


def allergy(text: str) -> list[Change]:
    match = compiled(
        r"(?:(?:severe|mild|serious|bad|slight) )?([\w-]{2,20}(?: \w{2,20})?) allergy\b"
    )
    found = match.match(text)
    if not found or found[1] in ("food", "severe", "mild", "serious", "bad", "skin", "seasonal"):
        return []
    return [("add", "allergic_to", found[1])]


lives = one("set", "lives_in", phrases.place)
leaves_home = one("end", "lives_in", phrases.place)
leaves_job = one("end", "works_at", phrases.employer)
likes = each(("add", "likes"))
likes_lastingly = each(("add", "likes"), lasting=True)
dislikes = each(("add", "dislikes"))
stops_liking = each(("end", "likes"))
outgrows = each(("end", "allergic_to"))


def fan(text: str) -> list[Change]:
    """Read the "Benfica fan" of "I'm a big Benfica fan"."""
    return likes(phrases.until(text, r"\s(?:fan|enthusiast|lover|buff)\b"))


def among_favourites(text: str) -> list[Change]:
    """Read what follows "one of my favourite": "bands, Queen" or "bands is Queen"."""
    link = compiled(r"s? ?(?:\w{1,20} ){0,2}?\w{0,20}(?:,| ?is) ").match(text)
    after = text[link.end() :] if link else ""
    name = phrases.quoted(after) or phrases.proper_name(phrases.clause(after))
    return likes(name) if name and not name.startswith("the ") else []
