"""Fit the chance that a request needs a sentence, from what a context says that it weighed."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import datetime
from functools import partial
from typing import NamedTuple

import numpy as np

from everwhen import Event, Memory
from everwhen_evals.assistant.life import Life
from everwhen_evals.contexts import has_any
from everwhen_evals.data.cases import Question
from everwhen_evals.fit.logistic import fit_logistic

_PROFILES = ("words", "tokens")

_KINDS = ("recall", "advice", "list", "profile")
_A_HAYSTACK = 7  # What its one question counts for, beside a life's dozen or more.
_SHARED, _OWN = 1.0, 12.0  # Penalties: each kind of request keeps near to what all have in common.


class Weighed(NamedTuple):
    """One sentence for one request."""

    profile: str
    kind: str
    is_needed: bool
    measures: Mapping[str, float]
    share: float = 1


def of_life(memory: Memory, profile: str, life: Life) -> Iterator[Weighed]:
    """A sentence is needed if it has one of a prompt's strings."""
    events = {event.citation: event for event in memory.events(kind="message")}
    for prompt in (one for one in life.prompts if one.must):
        needed = [one for group in prompt.must for one in group]
        judge = partial(_holds, needed)
        yield from _ask(memory, profile, prompt.text, prompt.now, events, judge)


def of_haystack(
    memory: Memory, profile: str, question: Question, turns: Mapping[str, str]
) -> Iterator[Weighed]:
    """Only whole turns are labelled, so every sentence of one counts as needed."""
    events = {event.citation: event for event in memory.events(kind="message")}

    def is_evidence(event: Event, _: str) -> bool:
        return turns[event.id] in question.evidence_turns

    for one in _ask(memory, profile, question.text, question.now, events, is_evidence):
        yield one._replace(share=_A_HAYSTACK)


def fit(weighed: Sequence[Weighed]) -> dict[str, dict[str, float]]:
    """The weights for each profile and kind, under their name in the weights file."""
    found = {}
    for profile in dict.fromkeys(one.profile for one in weighed):
        ours = [one for one in weighed if one.profile == profile]
        names = [*sorted({name for one in ours for name in one.measures}), "bias"]
        x = np.array([[*(one.measures.get(name, 0) for name in names[:-1]), 1] for one in ours])
        by_kind = [x * np.array([[one.kind == kind] for one in ours]) for kind in _KINDS]
        y = np.array([one.is_needed for one in ours], float)
        shares = np.array([one.share for one in ours], float)
        penalties = np.repeat([_SHARED, *[_OWN] * len(_KINDS)], len(names))
        weights = fit_logistic(np.hstack([x, *by_kind]), y, shares, penalties)
        shared, *own = weights.reshape(-1, len(names))
        for kind, more in zip(_KINDS, own, strict=True):
            rounded = (shared + more).round(2).tolist()
            found[f"needs {profile} {kind}"] = dict(zip(names, rounded, strict=True))
    return found


def _holds(needed: list[str], _: Event, words: str) -> bool:
    return has_any(words, needed)


def _ask(
    memory: Memory,
    profile: str,
    text: str,
    now: datetime | None,
    events: Mapping[str, Event],
    is_needed: Callable[[Event, str], bool],
) -> Iterator[Weighed]:
    if profile not in _PROFILES:
        return
    context = memory.context(text, now=now, explain=True)
    for name, measures in context.needs.items():
        citation, _, span = name.partition(":")
        if event := events.get(citation):
            words = event.text[slice(*map(int, span.split("-")))] if span else event.text
            yield Weighed(profile, context.kind, is_needed(event, words), measures)
