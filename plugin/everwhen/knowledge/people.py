"""Link "my wife" to the statement that names her, and tell two people of one name apart."""

from bisect import bisect
from collections.abc import Sequence

from everwhen.knowledge.links import LinkKind, Outcome
from everwhen.reading.statement import Statement
from everwhen.text.english.statements.people import same_person
from everwhen.text.words import name_key


def link_people(statements: Sequence[Statement]) -> Outcome:
    """What names one speaker's people, and what is said of them by relation, oldest first."""
    outcome, people = Outcome(), _People(statements)
    for place, one in enumerate(statements):
        if one.relation and (naming := people.naming(one)) is not None:
            if people.is_namesake(naming):
                outcome.link(naming, LinkKind.NAMES_A_NAMESAKE, place)
            elif name_key(statements[naming].value) != name_key(one.subject):
                outcome.link(naming, LinkKind.NAMES, place)
    return outcome


def named(statement: Statement, naming: Statement, kind: LinkKind) -> Statement:
    """A statement under the name that its subject turns out to have."""
    if kind is LinkKind.NAMES:
        return statement._replace(subject=naming.value)
    relation = (naming.names or "").replace("_", " ")
    return statement._replace(subject=f"{naming.value} ({relation})")


class _People:
    def __init__(self, statements: Sequence[Statement]) -> None:
        self._statements = statements
        self._namings: dict[str, list[int]] = {}  # By relation.
        self._first_bearer: dict[str, str] = {}  # The relation who first had each name.
        self._second_name: dict[str, int] = {}  # When a relation was first given another name.
        for place, one in enumerate(statements):
            if relation := one.names:
                person, name = same_person(relation), name_key(one.value)
                namings = self._namings.setdefault(person, [])
                namings.append(place)
                self._first_bearer.setdefault(name, person)
                if name != name_key(statements[namings[0]].value):
                    self._second_name.setdefault(person, one.said)

    def naming(self, about: Statement) -> int | None:
        """The place of the statement that names the subject of another."""
        person, statements = same_person(about.relation), self._statements
        namings = self._namings.get(person, [])
        known = bisect(namings, about.said, key=lambda place: statements[place].said)
        if about.is_named:  # By its own message, whose name for them may have been put right.
            own = (n for n in reversed(namings[:known][-8:]) if statements[n].said == about.said)
            return next((n for n in own if _is_meant(statements[n], about.subject)), None)
        if not namings:
            return None
        latest = namings[max(known - 1, 0)]
        # With two sisters, "my sister" is neither.
        has_several = self._second_name.get(person, about.said + 1) <= max(
            about.said, statements[latest].said
        )
        return None if has_several and statements[latest].op != "set" else latest

    def is_namesake(self, naming: int) -> bool:
        one = self._statements[naming]
        return self._first_bearer[name_key(one.value)] != same_person(one.names or "")


def _is_meant(naming: Statement, subject: str) -> bool:
    if naming.corrects and not naming.wrong:
        return True
    return name_key(subject) in (name_key(naming.value), name_key(naming.wrong))
