"""Measure coverage and silence on one LongMemEval haystack."""

from collections.abc import Iterator

from everwhen import Memory
from everwhen_evals.context.history import History
from everwhen_evals.context.measures import Outcome
from everwhen_evals.context.off_topic import in_rotation
from everwhen_evals.data.cases import Case

_PROMPTS_EACH = 4


def measure(memory: Memory, case: Case, position: int) -> Iterator[Outcome]:
    """Ask without the evidence and then with it, so that the haystack is indexed only once.

    `position` counts the cases of this one's split, and picks its off-topic prompts.
    """
    (question,) = case.questions
    split, name, evidence = question.split, question.id, question.evidence_turns
    # By the data set's own names, since a haystack may hold a session twice.
    removed = {case.names[session] for session in question.evidence_sessions}
    history = History(memory)

    history.add([session for session in case.sessions if case.names[session.id] not in removed])
    for answer in history.ask(question.text, question.now):
        yield answer.outcome("silent_without_evidence", split, name, not answer.text)

    history.add([session for session in case.sessions if case.names[session.id] in removed])
    needed = {case.names[turn] for turn in evidence}
    for answer in history.ask(question.text, question.now):
        cited = {case.names[turn] for turn in answer.cited}
        whole = {case.names[turn] for turn in answer.whole}
        yield answer.outcome("speaks", split, name, bool(answer.text))
        if needed:
            yield answer.outcome("coverage", split, name, needed <= whole)
            yield answer.outcome("coverage_with_cuts", split, name, needed <= cited)
        for turn in sorted(needed):
            yield answer.outcome("evidence_turns_cut", split, name, turn in cited - whole)

    if needed:
        answer = history.with_profile(question.text, question.now)
        cited = {case.names[turn] for turn in answer.cited}
        yield answer.outcome("coverage_with_profile", split, name, needed <= cited)

    for label, prompt in in_rotation(split, position, _PROMPTS_EACH):
        for answer in history.ask(prompt, question.now):
            yield answer.outcome("silent_off_topic", split, f"{name}/{label}", not answer.text)
