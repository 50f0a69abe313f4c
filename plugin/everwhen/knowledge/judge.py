"""The one place that guesses what a statement does to an earlier one that it does not name.

News is held against the few earlier statements nearest to it, and a learned judge reads each pair.
It gives a verdict only when it is sure. When it only suspects, the two are shown together.
"""

from collections.abc import Iterator

import numpy as np

from everwhen.index.columns import Bools, Ints
from everwhen.knowledge.links import Link, LinkKind, may_act_on, may_end
from everwhen.knowledge.memo import JUDGED, Links, Memo
from everwhen.knowledge.table import PLAN, QUOTATION, StatementTable
from everwhen.model.times import DAY
from everwhen.process.threads import in_parallel
from everwhen.reading.model.network import bars, judge, replaced_by
from everwhen.reading.model.pairs import as_earlier
from everwhen.reading.statement import Statement
from everwhen.text.english.instructions import HOW_TO_ANSWER
from everwhen.text.english.remarks import switched
from everwhen.text.words import terms_of

_LOOK_BACK = 500  # Statements.
_NEAREST = 4
_FOR_A_PLAN = 0.02
_SAME_TOPIC = 0.15  # What that adds to a cosine.


def judge_news(table: StatementTable, valid: Bools, memo: Memo) -> None:
    """Bring the judge's links up to date. No pair is judged twice."""
    keys = table.keys
    is_target = (keys.gives_value > 0) | (keys.kind == QUOTATION) | (keys.kind == PLAN)
    said = np.flatnonzero(valid & (keys.is_read > 0) & (is_target | (keys.is_news > 0)))
    said = said[np.lexsort([one[said] for one in (keys.part, keys.seq, keys.said, keys.speaker)])]
    # A piece of news depends on itself and on the run of its speaker's statements before it.
    places = np.flatnonzero(keys.is_news[said])
    speakers = keys.speaker[said]
    starts = np.maximum(places - _LOOK_BACK, speakers.searchsorted(speakers[places]))
    sums = np.concatenate([[0], np.cumsum(keys.identity[said])])
    digests = np.zeros(len(table), np.int64)
    digests[said[places]] = sums[places + 1] - sums[starts]
    is_stale = digests != memo.digests[JUDGED]
    judged = memo.links.source[memo.links.stage == JUDGED]
    is_stale[judged] |= digests[judged] == 0
    if not is_stale.any():
        return
    is_redone = (memo.links.stage == JUDGED) & is_stale[memo.links.source]
    _, sources, kinds, targets = (one.tolist() for one in memo.links.where(is_redone))
    known = dict(zip(zip(sources, targets, strict=True), kinds, strict=True))
    pairs = []
    for start, place in zip(starts.tolist(), places.tolist(), strict=True):
        if is_stale[source := int(said[place])]:
            earlier = said[start:place]
            pairs += [(source, one) for one in nearest(table, source, earlier[is_target[earlier]])]
    new = [pair for pair in pairs if pair not in known]
    read = [(table[target], table[source]) for source, target in new]
    chances = in_parallel(lambda pair: chance_of_ending(*pair), read)
    for pair, (first, later), chance in zip(new, read, chances, strict=True):
        known[pair] = verdict(first, later, chance)
    links = [Link(source, LinkKind(known[source, target]), target) for source, target in pairs]
    memo.judged += len(new)
    memo.digests[JUDGED] = digests
    memo.relinked += int(is_stale.sum())
    memo.links = memo.links.where(~is_redone).joined(Links.of(links, JUDGED))


def nearest(table: StatementTable, news: int, earlier: Ints) -> Iterator[int]:
    """The earlier statements that are worth judging against some news."""
    keys, later = table.keys, table[news]
    is_over = (keys.due_end[earlier] != 0) & (keys.due_end[earlier] < later.said - DAY)
    earlier = earlier[~is_over & (keys.seq[earlier] != later.seq)]
    scores = table.cosines(replaced_by(table.gist(news)), earlier)
    scores += _SAME_TOPIC * (keys.topic[earlier] == keys.topic[news])
    if later.kind == "quotation" and later.predicate:  # The value that it may end is always asked.
        scores[np.flatnonzero(_has_value_for(table, news, earlier))[-1:]] += 1
    best = earlier[np.argsort(-scores, kind="stable")[:_NEAREST]].tolist()
    # Of the things that one message said, news that names some is not about the others.
    words = terms_of(later.text) - HOW_TO_ANSWER
    named = [one for one in best if words & terms_of(table[one].value)]
    best = [one for one in best if one in named or keys.seq[one] not in keys.seq[named]]
    return (one for one in best if _is_at_stake(later, table[one]))


def chance_of_ending(earlier: Statement, later: Statement) -> float:
    """By the judge's own reckoning."""
    return judge().ends(as_earlier(earlier.text, earlier.value or earlier.clause), later.news)


def ending_bar(earlier: Statement, later: Statement) -> str:
    """The judge is more often right about two statements on one topic, so they have their own."""
    is_one_topic = earlier.topic == later.topic not in ("other", "instruction", "plan")
    return "replaces on its topic" if is_one_topic else "replaces"


def verdict(earlier: Statement, later: Statement, chance: float) -> LinkKind:
    """What the chance of an ending comes to."""
    # Once the reader has seen that a plan changed, the judge need only say which it may be.
    moves_it = later.kind == earlier.kind == "plan" and later.op != "add" and chance >= _FOR_A_PLAN
    is_sure = chance >= bars()[ending_bar(earlier, later)] or _is_given_up(earlier, later)
    if moves_it or (is_sure and may_end(later, earlier)):
        return LinkKind.REPLACES
    # A withdrawal is meant for some instruction, so it takes less to show the two together.
    is_a_withdrawal = later.op == "end" and later.kind == earlier.kind == "instruction"
    if chance < bars()["bears on"] / (2 if is_a_withdrawal else 1):
        return LinkKind.LEAVES
    is_of_it = (later.subject, later.predicate) == (earlier.subject, earlier.predicate)
    casts_doubt = later.kind == "quotation" and earlier.kind == "fact" and is_of_it
    return LinkKind.DOUBTS if casts_doubt and may_end(later, earlier) else LinkKind.BEARS_ON


def _is_given_up(earlier: Statement, later: Statement) -> bool:
    """Whether the news says outright that a thing named in a quotation has made way for another."""
    old, new = map(terms_of, switched(later.text))
    held = terms_of(earlier.text)
    return earlier.kind == "quotation" and bool(old) and old <= held and not new <= held


def _has_value_for(table: StatementTable, news: int, earlier: Ints) -> Bools:
    keys = table.keys
    found: Bools = (keys.gives_value[earlier] > 0) & (keys.subject[earlier] == keys.subject[news])
    found &= keys.predicate[earlier] == keys.predicate[news]
    return found


def _is_at_stake(later: Statement, earlier: Statement) -> bool:
    """A wrong guess at these costs too much, so an allergy or a name ends only if it is named."""
    is_kept = earlier.topic == "allergy" or earlier.predicate == "name"
    if is_kept and terms_of(earlier.value or earlier.clause).isdisjoint(terms_of(later.news)):
        return False
    if earlier.topic == "allergy" and earlier.kind == "quotation" and later.topic != "allergy":
        return False
    is_the_same = later.gives_value and later.value.casefold() == earlier.value.casefold()
    return may_act_on(later, earlier) and not is_the_same
