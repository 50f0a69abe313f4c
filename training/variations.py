"""Vary the lines, so that a network learns their sense and not their words."""

import random
import re
from collections import defaultdict

from training.lines import Label, Line

_SWAPPED = ("name", "lives_in", "works_at", "works_as", "allergic_to", "relation", "health", "when")
_CLAUSE_END = re.compile(r"(?<=[,.?!]) | (?=and |but |so )")
_APOSTROPHE = re.compile(r"(?<=[a-zI])['’](?=[a-z])")
_HASTY = 0.12  # The share of lines that lose their capitals, and that lose their apostrophes.


def varied(lines: list[Line], chance: random.Random) -> list[Line]:
    """The lines with other names and values, and joined to others."""
    pools = defaultdict(list)
    for label in (label for line in lines for label in line.labels):
        if label.predicate in _SWAPPED and label.value != "*":
            pools[label.predicate].append(label.value)
    idle = [line for line in lines if not line.labels and not line.request and len(line.text) < 90]
    idle = [line for line in idle if not re.search(r"[:\n\"]", line.text)]
    made = []
    for line in lines:
        if line.request:
            made.append(line._replace(text=line.text.rstrip("?.! ") + "?"))
            continue
        line = _swapped(line, pools, chance)
        if len(line.text) < 200 and chance.random() < 0.45:
            other = chance.choice(idle if chance.random() < 0.75 else lines)
            if not other.request and not re.search(r"[:\n]", other.text + line.text):
                first, second = chance.sample([line, other], 2)
                line = _joined(first, second, chance.choice([". ", ". ", ", "]))
        if chance.random() < _HASTY:
            line = _replaced(line, _APOSTROPHE, "")
        made.append(_lowered(line) if chance.random() < _HASTY else line)
    return made


def spliced(lines: list[Line], chance: random.Random) -> list[Line]:
    """Each line's first clauses with another's last, and some words left out. No label is kept."""
    made = []
    for line in varied(lines, chance):
        other = chance.choice(lines)
        first, last = (_CLAUSE_END.split(one.text[one.own :]) for one in (line, other))
        clauses = [*first[: chance.randint(1, len(first))], *last[chance.randint(0, len(last)) :]]
        words = " ".join(clauses).split(" ")
        kept = [word for word in words if chance.random() > 0.04] or words
        made.append(Line(line.text[: line.own] + " ".join(kept), own=line.own))
    return made


def _lowered(line: Line) -> Line:
    def lowered(label: Label) -> Label:
        subject = label.subject if label.subject == "I" else label.subject.lower()
        return label._replace(subject=subject, value=label.value.lower())

    if not line.text.isascii():  # Its offsets might move.
        return line
    return line._replace(text=line.text.lower(), labels=tuple(map(lowered, line.labels)))


def _swapped(line: Line, pools: dict[str, list[str]], chance: random.Random) -> Line:
    for label in line.labels:
        pool = pools.get(label.predicate.lstrip("!"))
        if pool and label.value not in ("*", "I") and chance.random() < 0.6:
            old = re.compile(rf"(?<!\w){re.escape(label.value)}(?!\w)")
            new = chance.choice(pool).replace("\\", "")
            line = _replaced(line, old, new)
    return line


def _replaced(line: Line, old: re.Pattern[str], new: str) -> Line:
    def moved(offset: int) -> int:
        return len(old.sub(new, line.text[:offset]))

    labels = (
        one._replace(
            subject=old.sub(new, one.subject),
            value=old.sub(new, one.value),
            within=(moved(one.within[0]), moved(one.within[1])),
        )
        for one in line.labels
    )
    return line._replace(text=old.sub(new, line.text), labels=tuple(labels), own=moved(line.own))


def _joined(first: Line, second: Line, link: str) -> Line:
    head = first.text + (link if first.text[-1].isalnum() else " ")
    moved = (
        one._replace(within=(one.within[0] + len(head), one.within[1] + len(head)))
        for one in second.labels
    )
    is_complete = first.is_complete and second.is_complete
    return Line(head + second.text, (*first.labels, *moved), None, is_complete)
