"""The signals whose weights are set by what everwhen promises, and are not fitted."""

import numpy as np

from everwhen.recall.rank.evidence import BEFORE, OWN, Evidence
from everwhen.recall.rank.signals import Signal, Values
from everwhen.text.english.decisions import DECISION_WORDS
from everwhen.text.english.remarks import DECIDES, HEDGES, INQUIRES

ANSWERED = 0.7  # A path that holds this share of a question's other words answers it.


def identifier(e: Evidence) -> Values | None:
    """It holds the asked identifiers. This outweighs all that similarity can add."""
    if not (known := e.search.anchors.known):
        return None
    held = np.mean([np.isin(e.rows, rows) for rows in known.values()], axis=0)
    # A form that may be plain prose, such as a brand's name, only helps a little.
    share: Values = (0.75 * (held > 0) + 0.25 * held) * (1 if e.search.anchors.firm else 0.01)
    return share


def related(e: Evidence) -> Values | None:
    """It is a stated fact within two hops of what is named, and so more than merely similar."""
    if not e.search.reached:
        return None
    found = (e.search.reached.get(row) for row in e.rows.tolist())
    share = np.array([(1 if one.asked else 0.5) if one else 0 for one in found])
    holds = identifier(e) if e.search.anchors.firm else None
    # A plain name is less sure than an identifier: it may be an ordinary word.
    related: Values = share * (0.12 * ~e.is_a("role", "user") if holds is None else holds == 0)
    return related


def graph(e: Evidence) -> Values | None:
    """It is a fact near a named entity, on a path that holds the question's other words."""
    if not (reached := e.search.reached):
        return None
    found = (reached.get(row) for row in e.rows.tolist())
    return np.array([one.explains**2 if one and one.asked else 0 for one in found])


def restates(e: Evidence) -> Values | None:
    """It is a fact read from a message. Unless it is what was asked, the message says it better."""
    if not e.search.view.graph:
        return None
    extracted: Values = e.is_a("kind", "fact") & e.is_a("role", "user")
    for place in np.flatnonzero(extracted).tolist():
        reach = e.search.reached.get(int(e.rows[place]))
        extracted[place] = not (reach and reach.asked and reach.explains >= ANSWERED)
    return extracted


def decision(e: Evidence) -> Values | None:
    """The question asks what was decided, and this settles something in a session on it."""
    if not e.question.asks_decision:
        return None
    certain = ~e.has(HEDGES) & e.is_a("role", "user")
    sureness = e.has(DECIDES) * (0.5 + 0.2 * certain) + 0.3 * certain
    # Such a turn often names only the choice, so it is not held to the question's words.
    is_subject = np.array([term.word not in DECISION_WORDS for term in e.search.terms], bool)
    on_subject = e.weigh((e.search.session_counts[:, e.threads] > 0) & is_subject[:, None])
    on_subject /= max(float(on_subject.max()), 1e-9)
    share: Values = sureness * on_subject**3 * (1 - 0.4 * e.coverage[OWN])
    return share


def asked_before(e: Evidence) -> Values | None:
    """It only asks the same thing, or is the reply to that, and would bury what answers it."""
    if not e.question.is_english or e.question.about_reply or not e.search.terms:
        return None
    unasked = e.lengths - e.counts.sum(axis=0)
    repeats = (e.index.flags.values[e.near] & INQUIRES > 0) & (e.coverage > 0.4) & (unasked <= 2)
    found: Values = repeats[OWN] + 0.5 * (repeats[BEFORE] & e.is_a("role", "assistant"))
    return found


RULE_WEIGHTS = {
    "identifier": 100.0,
    "related": 100.0,
    "graph": 8.0,
    "restates": -4.0,
    "decision": 14.0,
    "asked_before": -12.0,
}
RULES: dict[str, Signal] = {
    rule.__name__: rule for rule in (identifier, related, graph, restates, decision, asked_before)
}
