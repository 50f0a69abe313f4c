"""Make one list of what the rules and the model read in a message."""

from collections.abc import Sequence

from everwhen.reading.model.labels import VALUES
from everwhen.reading.model.network import bars
from everwhen.reading.statement import Statement, overlap
from everwhen.text.english.statements import predicate_words
from everwhen.text.words import terms_of


def merged(proposed: Sequence[Statement], by_model: Sequence[Statement]) -> list[Statement]:
    """The rules know more predicates. What they propose counts only where the model finds
    something lasting, and has no value of its own.
    """
    requests = {one.text_start for one in by_model if _is_a_request(one)}
    proposed = [one for one in proposed if one.text_start not in requests]
    facts = [fact for one in proposed if (fact := _accepted(one, by_model))]
    rest = (one for one in by_model if not any(_is_taken_over(one, fact) for fact in facts))
    kept = [*facts, *rest]
    # A correction's wrong value is named, and not stated.
    wrong = {one.wrong.casefold() for one in kept if one.wrong}
    kept = [one for one in kept if not (one.gives_value and one.value.casefold() in wrong)]
    return numbered([one for one in kept if one.kind != "quotation" or _says_more(one, kept)])


def numbered(statements: Sequence[Statement]) -> list[Statement]:
    """In the order said, with a sentence's endings before its values."""
    ordered = sorted(statements, key=lambda one: (one.text_start, one.op != "end", one.span))
    return [one._replace(part=part) for part, one in enumerate(ordered, 1)]


def _is_a_request(statement: Statement) -> bool:
    return statement.kind == "request" and statement.sureness >= bars()["request"]


def _accepted(proposal: Statement, by_model: Sequence[Statement]) -> Statement | None:
    beside = [one for one in by_model if one.text_start == proposal.text_start]
    beside = [one for one in beside if one.kind != "request"]
    same = [one for one in beside if overlap(one.span, proposal.span)]
    is_models_own = proposal.predicate in VALUES or proposal.names
    if is_models_own or any(one.kind == "fact" and one.predicate != "owns" for one in same):
        return None
    for one in same:
        if one.corrects:
            return proposal._replace(gist=one.gist, corrects=True, wrong=one.wrong)
    lasting = (one for one in beside if one.sureness >= bars()["lasting"])
    taken = (proposal._replace(gist=s.gist, news=s.news, newness=s.newness) for s in lasting)
    return next(taken, None)


def _is_taken_over(read: Statement, fact: Statement) -> bool:
    return read.kind in ("fact", "correction") and overlap(read.span, fact.span)


def _says_more(quotation: Statement, others: Sequence[Statement]) -> bool:
    """Than the facts that were read in it."""
    facts = [one for one in others if one.kind == "fact" and overlap(one.span, quotation.span)]
    said = (
        f"{one.subject} {one.predicate} {predicate_words(one.predicate)} {one.value}"
        for one in facts
    )
    return not facts or bool(terms_of(quotation.clause) - terms_of(" ".join(said)))
