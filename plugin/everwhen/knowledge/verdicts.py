"""Weigh what the judge makes of two statements with what else is known of them."""

import math

from everwhen.knowledge.links import LinkKind, may_end
from everwhen.model.times import FOREVER
from everwhen.reading.model.labels import VALUES
from everwhen.reading.model.network import bars, reader
from everwhen.reading.model.odds import Measures, chance, log_odds
from everwhen.reading.model.pairs import as_earlier
from everwhen.reading.statement import Statement
from everwhen.text.english.instructions import HOW_TO_ANSWER
from everwhen.text.english.remarks import switched, takes_its_place
from everwhen.text.english.statements.people import is_relation
from everwhen.text.words import terms_of

_MOST_SHARED = 3  # Terms.
_LIKELIER = 0.5
_NOT_RULED_OUT = log_odds(0.2)  # By the judge. That is enough where the wording says it outright.


def measures_of(earlier: Statement, later: Statement, nearness: float) -> Measures:
    """All that is known of a pair before the judge reads it."""
    said, news = terms_of(earlier.text), terms_of(later.news)
    value = terms_of(earlier.value or earlier.clause) - HOW_TO_ANSWER
    is_anothers = earlier.kind == "fact" and earlier.subject != earlier.speaker
    return {
        f"earlier {_sort(earlier)}": 1,
        f"topic {earlier.topic}": 1,
        "near": 5 * nearness,
        "sure": 0 if earlier.kind == "plan" else log_odds(earlier.sureness),
        "news": log_odds(later.newness),
        "ending": later.op == "end",
        "corrects": later.corrects,
        "a move": _is_a_move(earlier, later),
        "passing": earlier.fades < FOREVER,
        "one matter": earlier.kind != "instruction" and _is_of_it(earlier, later),
        "one topic": earlier.topic == later.topic != "other",
        "named": len(value & news) / max(len(value), 1),
        "shared": min(len(said & news), _MOST_SHARED),
        "another's": is_anothers,
        "names them": is_anothers and not news.isdisjoint(terms_of(earlier.subject)),
        "figures": all(any(map(str.isdigit, one)) for one in (earlier.clause, later.text)),
        "earlier length": math.log1p(len(said)),
        "later length": math.log1p(len(news)),
    }


def judged(earlier: Statement, later: Statement, measures: Measures) -> Measures:
    """With the judge's own reckoning that the later one ends the earlier."""
    score = reader().ends(as_earlier(earlier.text, earlier.value or earlier.clause), later.news)
    return {**measures, "judge": log_odds(score), "judge sure": max(log_odds(score), 0)}


def ending_bar(earlier: Statement, later: Statement) -> str:
    """A stale fact is stated as true, where a stale quotation has its date and its news."""
    if _is_a_move(earlier, later):
        return "moves a plan"
    return "ends a quotation" if earlier.kind == "quotation" else "ends a fact"


def verdict(earlier: Statement, later: Statement, measures: Measures) -> LinkKind:
    """What a `judged` pair comes to."""
    likely = chance("ending", measures)
    is_sure = likely >= bars()[ending_bar(earlier, later)] or _is_given_up(earlier, later)
    is_sure |= measures["judge"] > _NOT_RULED_OUT and takes_its_place(later.text, earlier.clause)
    if is_sure and (_is_a_move(earlier, later) or may_end(later, earlier)):
        return LinkKind.REPLACES
    # A withdrawal is meant for some instruction, so it takes less to show the two together.
    is_a_withdrawal = later.op == "end" and later.kind == earlier.kind == "instruction"
    if likely < bars()["bears on"] / (2 if is_a_withdrawal else 1):
        return LinkKind.LEAVES
    casts_doubt = later.kind == "quotation" and earlier.kind == "fact" and likely >= _LIKELIER
    is_a_doubt = casts_doubt and _is_of_it(earlier, later) and may_end(later, earlier)
    return LinkKind.DOUBTS if is_a_doubt else LinkKind.BEARS_ON


def _is_a_move(earlier: Statement, later: Statement) -> bool:
    """Once the reader has seen that a plan changed, the judge need only say which it may be."""
    return later.kind == earlier.kind == "plan" and later.op != "add"


def _sort(said: Statement) -> str:
    """Some facts end far more often than others: a manager changes, and a sister does not."""
    if said.kind != "fact":
        return said.kind
    if said.names:
        return "one person" if said.op == "set" else "kin" if is_relation(said.names) else "person"
    return said.predicate if said.predicate in VALUES else "fact"


def _is_of_it(earlier: Statement, later: Statement) -> bool:
    is_one_subject = later.subject == earlier.subject
    return bool(earlier.predicate) and is_one_subject and later.predicate == earlier.predicate


def _is_given_up(earlier: Statement, later: Statement) -> bool:
    """Whether the news says outright that a thing named in a quotation has made way for another."""
    old, new = map(terms_of, switched(later.text))
    held = terms_of(earlier.text)
    return earlier.kind == "quotation" and bool(old) and old <= held and not new <= held
