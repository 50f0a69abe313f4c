"""Say whose page it is, and tell apart the people and things that its facts name."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from everwhen import Event, Statement

_QUOTES_AN_ENTITY = 5

# These relations are predicates as they stand. Any other has "_name" after it.
_RELATIONS = frozenset(
    "accountant advisor boss boyfriend dad dentist doctor father fiance fiancee fiancé fiancée "
    "girlfriend gp husband landlady landlord lawyer manager mom mother mum partner spouse "
    "supervisor therapist vet wife".split()
)
_OWN_NAMES = frozenset("first last middle company business user nick".split())
_SAME_PERSON = {
    **dict.fromkeys("mum mom mam mama mummy mommy".split(), "mother"),
    **dict.fromkeys("dad papa daddy".split(), "father"),
    **dict.fromkeys("grandma granny gran nan nana".split(), "grandmother"),
    **dict.fromkeys("grandpa grandad granddad".split(), "grandfather"),
    **dict.fromkeys("wife husband spouse girlfriend boyfriend fiance fiancee".split(), "partner"),
    "gp": "doctor",
}


class People:
    """Numbers the subjects and values of facts. Two relations of one name are two people."""

    def __init__(self, statements: Iterable[Statement], messages: Iterable[Event]) -> None:
        named = {one.speaker.casefold() for one in messages if one.role == "user" and one.speaker}
        named.discard("user")
        # Among several who speak under their names, none is more the page's person than another.
        self._own = {"user", *named} if len(named) == 1 else {"user"}
        self._numbers: dict[str, int] = {}
        self._names: list[str] = []
        self._sources: defaultdict[int, set[str]] = defaultdict(set)
        self._namesakes = _namesakes(statements)

    def is_own(self, fact: Statement) -> bool:
        """Whether it is about the page's person."""
        return (fact.subject or "").casefold() in self._own

    def ends_of(self, fact: Statement) -> dict[str, int]:
        """Take in a fact that the page draws, and give the numbers of its subject and its value."""
        subject = self._number(fact.subject or "")
        value = self._number(self._namesakes.get(fact.id) or fact.value or "")
        for entity in (value,) if self.is_own(fact) else (subject, value):
            self._sources[entity].update(one.removeprefix("#") for one in fact.sources)
        return {"subject": subject, "object": value}

    def entities(
        self, mentions: Mapping[str, set[str]], newest_first: Collection[str]
    ) -> list[dict[str, Any]]:
        """Each that was taken in, with the latest records that speak of it."""
        order = {id_: place for place, id_ in enumerate(newest_first)}
        of_namesakes: defaultdict[str, set[str]] = defaultdict(set)
        for name in {one.casefold() for one in self._namesakes.values()} & self._numbers.keys():
            of_namesakes[name.rpartition(" (")[0]] |= self._sources[self._numbers[name]]
        entities = []
        for folded, number in self._numbers.items():
            mentioned = mentions.get(folded, set()) - of_namesakes[folded]
            ids = [one for one in self._sources[number] | mentioned if one in order]
            latest = sorted(ids, key=order.__getitem__)[:_QUOTES_AN_ENTITY]
            entities.append({"name": self._names[number], "mentions": len(ids), "records": latest})
        return entities

    def _number(self, name: str) -> int:
        if name.casefold() not in self._numbers:
            self._numbers[name.casefold()] = len(self._names)
            self._names.append(name)
        return self._numbers[name.casefold()]


def relation_in(fact: Statement) -> str | None:
    """The relation to whom a fact gives a name, such as "brother"."""
    predicate = fact.predicate or ""
    relation = predicate.removesuffix("_name")
    gives_a_name = relation != predicate and relation not in _OWN_NAMES
    return relation.replace("_", " ") if gives_a_name or predicate in _RELATIONS else None


def _namesakes(statements: Iterable[Statement]) -> dict[str, str]:
    """By id, a name's later bearers as the subjects of facts have them: "Alex (brother)"."""
    first_bearers: dict[tuple[str | None, str], str] = {}
    names = {}
    for one in statements:
        if one.kind == "fact" and one.value and (relation := relation_in(one)):
            person = _SAME_PERSON.get(relation, relation)
            if first_bearers.setdefault((one.subject, one.value.casefold()), person) != person:
                names[one.id] = f"{one.value} ({relation})"
    return names
