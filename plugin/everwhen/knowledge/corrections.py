"""Link a correction to the value that it puts right.

That value leaves history, so the correction must name it, or follow it in one sitting with a
value of its kind.
"""

import re
from collections.abc import Sequence

from rapidfuzz.distance import OSA

from everwhen.knowledge.links import LinkKind, Outcome, follows, may_act_on
from everwhen.reading.statement import Statement
from everwhen.text.english.statements.vocabulary import KNOWN_PLACES
from everwhen.text.words import name_key, split_words

_LETTERS_A_SLIP = 4


def link_in_conversation(statements: Sequence[Statement]) -> Outcome:
    """One speaker's statements of one conversation, oldest first."""
    outcome = Outcome()
    standing: dict[int, Statement] = {}  # As they read after the corrections so far.
    for place, later in enumerate(statements):
        if later.corrects:
            recent = [n for n, one in reversed(standing.items()) if follows(later, one)]
            recent = [n for n in recent if may_act_on(later, standing[n])]
            # Only the last message can be meant by a correction that names nothing.
            last = [n for n in recent if standing[n].event == standing[recent[0]].event]
            wrong = [n for n in (recent if later.wrong else last) if _rights(later, standing[n])]
            if len({name_key(standing[n].value) for n in wrong}) == 1:
                for target in wrong:
                    outcome.link(place, LinkKind.CORRECTS, target)
                later = corrected([standing.pop(n) for n in wrong][-1], later)
            elif last:
                outcome.link(place, LinkKind.BEARS_ON, last[0])
        standing[place] = later
    return outcome


def link_by_spelling(statements: Sequence[Statement]) -> Outcome:
    """One speaker's facts with one value, and the corrections that name it, oldest first."""
    outcome, standing = Outcome(), dict[int, Statement]()
    for place, later in enumerate(statements):
        if not later.wrong:
            standing[place] = later
            continue
        for target, earlier in list(standing.items()):
            # In another conversation the word may stand for anything, unless it was misspelt.
            is_meant = _is_same_matter(later, earlier) or _is_slip(later.value, earlier.value)
            if is_meant and may_act_on(later, earlier) and later.event != earlier.event:
                outcome.link(place, LinkKind.CORRECTS, target)
                del standing[target]
    return outcome


def corrected(wrong: Statement, correction: Statement) -> Statement:
    """The correction in the place, and at the time, of what it puts right."""
    if correction.op == "end" or not correction.value:
        return correction._replace(kind="correction", op="end")
    value = correction.value
    if correction.wrong and correction.kind == "correction":  # Only a part may have been wrong.
        named = re.compile(rf"(?<!\w){re.escape(correction.wrong)}(?!\w)", re.I)
        value = named.sub(lambda _: value, wrong.value) if named.search(wrong.value) else value
    placed = correction._replace(
        said=wrong.said, start=wrong.start, relation=wrong.relation, is_named=wrong.is_named
    )
    return placed.saying(wrong.op, wrong.subject, wrong.predicate, value)


def _rights(correction: Statement, earlier: Statement) -> bool:
    if earlier.kind != "fact" or not earlier.gives_value:
        return False
    if correction.op == "end":
        is_named = name_key(correction.value) == name_key(earlier.value)
        return is_named and _is_same_matter(correction, earlier)
    if name_key(correction.value) == name_key(earlier.value):
        return False
    if correction.wrong:
        words, held = (" ".join(split_words(one)) for one in (correction.wrong, earlier.value))
        return f" {words} " in f" {held} "
    if correction.kind == "fact" and not _is_same_matter(correction, earlier):
        return False
    return _is_slip(correction.value, earlier.value) or _is_of_its_kind(correction, earlier)


def _is_of_its_kind(correction: Statement, earlier: Statement) -> bool:
    """Where several values hold at once, one more of the kind puts nothing right."""
    is_a_change = correction.start < correction.said
    if earlier.op != "set" or (is_a_change and correction.kind == "fact"):
        return False
    is_a_place = earlier.predicate == "lives_in" and name_key(correction.value) in KNOWN_PLACES
    return is_a_place or correction.predicate == earlier.predicate


def _is_same_matter(one: Statement, other: Statement) -> bool:
    return one.predicate == other.predicate and name_key(one.subject) == name_key(other.subject)


def _is_slip(right: str, wrong: str) -> bool:
    right, wrong = name_key(right), name_key(wrong)
    shortest = min(len(right), len(wrong))
    return shortest > 2 and OSA.distance(right, wrong) <= max(shortest // _LETTERS_A_SLIP, 1)
