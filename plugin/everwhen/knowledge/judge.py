"""The one place that guesses what a statement does to an earlier one that it does not name.

News is held against the few earlier statements nearest to it, and a learned judge reads each pair.
It gives a verdict only when it is sure. When it only suspects, the two are shown together.
"""

from collections.abc import Iterator

import numpy as np

from everwhen.index.columns import Bools, Ints
from everwhen.index.embedding.encoding import Floats
from everwhen.knowledge.links import Link, LinkKind, may_act_on
from everwhen.knowledge.memo import JUDGED, Links, Memo
from everwhen.knowledge.table import PLAN, QUOTATION, StatementTable
from everwhen.knowledge.verdicts import judged, measures_of, verdict
from everwhen.model.times import DAY
from everwhen.process.threads import in_parallel
from everwhen.reading.model.network import bars, replaced_by
from everwhen.reading.model.odds import Measures, chance
from everwhen.reading.statement import Statement
from everwhen.text.english.instructions import HOW_TO_ANSWER
from everwhen.text.identifiers import find_identifiers
from everwhen.text.words import terms_of

_LOOK_BACK = 500  # Statements.
_NEAREST = 7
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
    linked = memo.links.source[memo.links.stage == JUDGED]
    is_stale[linked] |= digests[linked] == 0
    if not is_stale.any():
        return
    is_redone = (memo.links.stage == JUDGED) & is_stale[memo.links.source]
    _, sources, kinds, targets = (one.tolist() for one in memo.links.where(is_redone))
    known = dict(zip(zip(sources, targets, strict=True), kinds, strict=True))
    pairs: dict[tuple[int, int], Measures] = {}
    for start, place in zip(starts.tolist(), places.tolist(), strict=True):
        if is_stale[source := int(said[place])]:
            earlier = said[start:place]
            for target, measures in likeliest(table, source, earlier[is_target[earlier]]):
                pairs[source, target] = measures
    new = [pair for pair in pairs if pair not in known]
    read = [(table[target], table[source], pairs[source, target]) for source, target in new]
    known |= zip(new, in_parallel(lambda one: verdict(*one[:2], judged(*one)), read), strict=True)
    links = [Link(source, LinkKind(known[source, target]), target) for source, target in pairs]
    memo.judged += len(new)
    memo.digests[JUDGED] = digests
    memo.relinked += int(is_stale.sum())
    memo.links = memo.links.where(~is_redone).joined(Links.of(links, JUDGED))


def likeliest(table: StatementTable, news: int, earlier: Ints) -> Iterator[tuple[int, Measures]]:
    """The earlier statements that are worth judging against some news, with their measures."""
    keys, later = table.keys, table[news]
    is_over = (keys.due_end[earlier] != 0) & (keys.due_end[earlier] < later.said - DAY)
    earlier = earlier[~is_over & (keys.seq[earlier] != later.seq)]
    scores = nearness(table, news, earlier)
    is_asked = np.zeros(len(earlier), bool)
    if later.kind == "quotation" and later.predicate:  # The value that it may end comes first.
        is_asked[np.flatnonzero(_has_value_for(table, news, earlier))[-1:]] = True
    order = np.argsort(-(scores + is_asked), kind="stable")[:_NEAREST]
    best = dict(zip(earlier[order].tolist(), scores[order].tolist(), strict=True))
    # Of the things that one message said, news that names some is not about the others.
    words = terms_of(later.text) - HOW_TO_ANSWER
    named = [one for one in best if words & terms_of(table[one].value)]
    for one, near in best.items():
        is_spared = one not in named and keys.seq[one] in keys.seq[named]
        if not is_spared and _is_at_stake(later, table[one]):
            measures = measures_of(table[one], later, near)
            if chance("worth judging", measures) >= bars()["worth judging"]:
                yield one, measures


def nearness(table: StatementTable, news: int, earlier: Ints) -> Floats:
    """How like each statement is to one that some news would end."""
    scores = table.cosines(replaced_by(table.gist(news)), earlier)
    scores += _SAME_TOPIC * (table.keys.topic[earlier] == table.keys.topic[news])
    return scores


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
    is_one_matter = may_act_on(_without_settings(later), _without_settings(earlier))
    return is_one_matter and not is_the_same


def _without_settings(said: Statement) -> Statement:
    """A version or an address late in a sentence is what it says, and not what it is about."""
    if said.kind != "quotation" or not said.identifiers:
        return said
    late = (one for one in find_identifiers(said.text) if one.end > len(said.text) / 2)
    settings = {one.key for one in late if "." in said.text[one.start : one.end]}
    return said._replace(identifiers=tuple(set(said.identifiers) - settings))
