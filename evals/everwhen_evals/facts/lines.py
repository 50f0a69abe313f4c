"""Score facts and instructions on labelled lines, and what later messages do to earlier facts."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from everwhen import Fact, Memory
from everwhen_evals import contexts
from everwhen_evals.entries import Entry, entries
from everwhen_evals.report import percent

TEST = Path(__file__).with_name("test")

_VALUES = "name lives_in works_at works_as likes dislikes owns diet allergic_to health".split()
_FIRST, _LATER = "2025-03-03T10:00", "2025-03-03T11:00"


class Label(NamedTuple):
    """As training/data/statements/FORMAT.md describes it."""

    subject: str
    predicate: str
    value: str


def rows(name: str) -> list[list[str]]:
    """The fields of each line of the test files of one sort."""
    lines = (
        line
        for path in sorted(TEST.glob(f"{name}_*.txt"))
        for line in path.read_text("utf-8").splitlines()
    )
    return [line.replace("\\n", "\n").split(" ||| ") for line in lines if line.strip()]


def score_lines(memory: Memory, lines: Sequence[Sequence[str]]) -> dict[str, Any]:
    """Each line is the only message of a scope."""
    right, found, orders = [], [], []
    for _, labels, facts in read_lines(memory, lines):
        orders.append(
            tuple(any(one.predicate == "instruction" for one in side) for side in (facts, labels))
        )
        stated = [one for one in facts if one.predicate != "instruction"]
        right += [any(tells(fact, label, labels) for label in labels) for fact in stated]
        wanted = [one for one in labels if one.predicate in (*_VALUES, "relation")]
        found += [any(tells(fact, label, labels) for fact in stated) for label in wanted]
    read, given, both = (sum(map(test, orders)) for test in (lambda o: o[0], lambda o: o[1], all))
    return {
        "lines": len(lines),
        "facts": {"labelled": len(found), "precision": _share(right), "recall": _share(found)},
        "instructions": {
            "labelled": given,
            "precision": percent(both, read),
            "recall": percent(both, given),
        },
    }


def score_answers(memory: Memory, lines: Sequence[Sequence[str]]) -> dict[str, Any]:
    """Messages that need the turns before them. A case is right if nothing is missed or added."""
    outcomes = []
    for _, labels, facts in read_lines(memory, lines, "answer"):
        wanted = [one for one in labels if one.predicate in (*_VALUES, "relation")]
        is_read = all(any(tells(fact, label, labels) for fact in facts) for label in wanted)
        stated = (one for one in facts if one.predicate != "instruction")
        is_true = all(any(tells(fact, label, labels) for label in labels) for fact in stated)
        outcomes.append((bool(wanted), is_read and is_true))
    return {
        "cases": len(outcomes),
        "right": _share([is_right for _, is_right in outcomes]),
        "with_a_fact": sum(has_fact for has_fact, _ in outcomes),
        "right_with_a_fact": _share([is_right for has_fact, is_right in outcomes if has_fact]),
    }


def read_lines(
    memory: Memory, lines: Sequence[Sequence[str]], name: str = "line"
) -> Iterator[tuple[str, list[Label], list[Fact]]]:
    """Each message with its labels and the facts that it yields."""
    scopes = [memory.scoped(f"{name} {number}") for number in range(len(lines))]
    last = []
    for scope, (text, _) in zip(scopes, lines, strict=True):
        turns = text.split(" >>> ")
        roles = (("assistant", "user")[(len(turns) - n) % 2] for n in range(len(turns)))
        said = [{"role": role, "content": turn} for role, turn in zip(roles, turns, strict=True)]
        last.append(scope.add_messages(said, session="chat", at=_FIRST)[-1].id)
    memory.flush()
    for scope, own, (text, written) in zip(scopes, last, lines, strict=True):
        labels = [Label(*one.strip().split("|")) for one in written.split(" ; ") if "|" in one]
        yield text, labels, [one for one in scope.facts() if one.event_id == own]


def tells(fact: Fact, label: Label, labels: list[Label]) -> bool:
    """Whether a fact has a label's subject and predicate, and one's value holds the other's."""
    if not (
        contexts.has_any(fact.value, [label.value]) or contexts.has_any(label.value, [fact.value])
    ):
        return False
    if fact.predicate not in _VALUES:  # Such as `wife`, `birthday` or `favorite_band`.
        if label.predicate == "relation":
            return fact.subject == "user"
        return label.predicate in ("detail", "likes", "owns", "correction") and label.subject == "I"
    names = {label.subject.casefold()}
    for one in labels:
        if one.predicate == "relation" and names & (
            pair := {one.subject.casefold(), one.value.casefold()}
        ):
            names |= pair
    return fact.predicate == label.predicate and fact.subject.casefold() in (
        ["user"] if label.subject == "I" else names
    )


def score_pairs(
    memory: Memory, changes: Sequence[Sequence[str]], alikes: Sequence[Sequence[str]]
) -> dict[str, Any]:
    """`shown_before` is the share whose first value was in the profile: only those can fail."""
    changed = list(shown(memory, "change", changes))
    kept = list(shown(memory, "alike", alikes))
    return {
        "changes": {
            "pairs": len(changed),
            "shown_before": _share([bool(before) for before, _ in changed]),
            "not_plainly_current": _share([not after for _, after in changed]),
        },
        "look_alikes": {
            "pairs": len(kept),
            "shown_before": _share([bool(before) for before, _ in kept]),
            "left_alone": _share([bool(after) or not before for before, after in kept]),
        },
    }


def shown(
    memory: Memory, name: str, pairs: Sequence[Sequence[str]]
) -> Iterator[tuple[list[Entry], list[Entry]]]:
    """The profile's entries that give the first value as current, before and after."""
    for number, (first, later, value) in enumerate(pairs):
        scope = memory.scoped(f"{name} {number}")
        cited = scope.add(first, session="chat", at=_FIRST).id
        before = entries(scope.context(now=_LATER).text)
        scope.add(later, session="chat", at=_LATER)
        after = entries(scope.context(now=_LATER).text)
        yield _giving(before, cited, value), _giving(after, cited, value)


def _giving(found: list[Entry], event_id: str, value: str) -> list[Entry]:
    own = (one for one in found if one.event and event_id.startswith(one.event))
    return [one for one in own if contexts.has_any(one.plain, [value])]


def _share(outcomes: list[bool]) -> float | None:
    return percent(sum(outcomes), len(outcomes))
