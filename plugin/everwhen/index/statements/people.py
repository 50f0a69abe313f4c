"""Make one person of "my wife" and "Priya", and two of two people who share a name."""

from collections.abc import Iterator

from everwhen.index.analysis.passages import Claim
from everwhen.index.scope.scope_index import ScopeIndex
from everwhen.text.english.statements.people import relation_of, same_person
from everwhen.text.words import name_key, predicate_key


def relations(index: ScopeIndex, speaker: str) -> Iterator[tuple[str, Claim]]:
    """Every claim that gives the name of somebody in a speaker's life, with the relation."""
    for predicate in index.facts.predicates(name_key(speaker)):
        if relation := relation_of(predicate):
            rows = index.facts.topics[name_key(speaker), predicate]
            claims = (
                index.records[row].claim
                for row in rows
                if index.current.values.take(row, mode="clip")
            )
            yield from ((relation, claim) for claim in claims if claim and claim.states)


def subject_of(index: ScopeIndex, speaker: str, claim: Claim, beside: list[Claim]) -> str:
    """Whom a claim is about. `beside` are the other claims of its message."""
    if claim.subject.startswith("'"):
        relation = claim.subject[1:]
        return _name_of(index, speaker, relation, claim.start) or _unnamed(speaker, relation)
    naming = (one for one in beside if name_key(one.value or "") == name_key(claim.subject))
    for relation in filter(None, (relation_of(one.predicate) for one in naming)):
        namesakes = [
            (other.start, same_person(known))
            for known, other in relations(index, speaker)
            if name_key(other.value or "") == name_key(claim.subject)
        ]
        if namesakes and min(namesakes)[1] != same_person(relation):
            return f"{claim.subject} ({relation.replace('_', ' ')})"
    return claim.subject


def learn_name(index: ScopeIndex, speaker: str, claim: Claim) -> None:
    """What was known of "my wife" is known of Priya, once a claim gives that name."""
    relation = relation_of(predicate_key(claim.predicate))
    if relation and claim.states and claim.value:
        if index.facts.predicates(unnamed := name_key(_unnamed(speaker, relation))):
            index.rename(unnamed, claim.value)
        if claim.instead_of and index.facts.predicates(name_key(claim.instead_of)):
            index.rename(name_key(claim.instead_of), claim.value)


def _unnamed(speaker: str, relation: str) -> str:
    words = relation.replace("_", " ")
    return words if speaker == "user" else f"{speaker}'s {words}"


def _name_of(index: ScopeIndex, speaker: str, relation: str, at: int) -> str | None:
    alike = (c for r, c in relations(index, speaker) if same_person(r) == same_person(relation))
    known = sorted((claim for claim in alike if claim.start <= at), key=lambda claim: claim.start)
    wrong = {name_key(claim.instead_of or "") for claim in known}
    names = {name_key(claim.value or "") for claim in known} - wrong
    # With two sisters, "my sister" is neither.
    return known[-1].value if known and (known[-1].op == "set" or len(names) == 1) else None
