"""Take erased messages out of a loaded scope, where that leaves it as a new load would be."""

from collections.abc import Sequence

from everwhen.index.facts.fact_index import topic_of
from everwhen.index.scope.scope_index import NO_ROW, ScopeIndex
from everwhen.text.english.statements.people import relation_of


def erase(index: ScopeIndex, seqs: Sequence[int]) -> bool:
    """False, with nothing changed, if the scope must be read anew."""
    firsts = [row for row in index.rows_at(seqs).tolist() if row != NO_ROW]
    if not all(_stands_alone(index, row) for row in firsts):
        return False
    for row in firsts:
        index.statements.remove(row)
        index.remove(row)
    return True


def _stands_alone(index: ScopeIndex, row: int) -> bool:
    """Whether it is a message that nothing else was worked out from."""
    record, table = index.records[row], index.statements
    if record.kind != "message" or record.call or record.revision_key in index.revisions:
        return False
    if row in index.superseded or any(row in later for later in index.superseded.values()):
        return False
    for _, claim in index.claims_of(record.event_id):
        topic = (index.records[one] for one in index.facts.topics[topic_of(claim)])
        others = (one.claim for one in topic if one.claim and one.event_id != record.event_id)
        # A claim that ends, doubts or corrects a value may have been made only because of this one.
        is_used = any(
            one.value == claim.value or one.instead_of or not one.states for one in others
        )
        if relation_of(claim.predicate) or claim.instead_of or is_used:
            return False
    links = (one for noted in table.all for one in (noted.replaced_by, noted.followed_by) if one)
    plans = (one for plan in table.bookings for one in (plan.noted, plan.ended_by) if one)
    return row not in table.of_row or not any(one.row == row for one in (*links, *plans))
