"""The signals whose weights are set by what everwhen promises, and are not fitted."""

import numpy as np

from everwhen.recall.evidence import Evidence
from everwhen.recall.signals import Signal, Values


def identifier(e: Evidence) -> Values | None:
    """It holds the asked identifiers. This outweighs all that similarity can add."""
    if not (known := e.search.anchors.known):
        return None
    held = np.mean([np.isin(e.rows, rows) for rows in known.values()], axis=0)
    # A form that may be plain prose, such as a brand's name, only helps.
    return (0.5 * (held > 0) + 0.5 * held) * (1 if e.search.anchors.firm else 0.02)


def graph(e: Evidence) -> Values | None:
    """It is a fact near a named entity, on a path that uses the question's other words."""
    if not (reached := e.search.reached):
        return None
    found = (reached.get(row) for row in e.rows.tolist())
    return np.array([one.explains + 0.25 * one.asked if one else 0 for one in found])


def related(e: Evidence) -> Values | None:
    """It is a fact one relation away from an asked identifier: more than merely similar."""
    if not (e.search.anchors.firm and e.search.reached):
        return None
    found = (e.search.reached.get(row) for row in e.rows.tolist())
    return np.array([0 if not one or one.hops == 1 else 1 if one.asked else 0.4 for one in found])


RULES: dict[str, Signal] = {rule.__name__: rule for rule in (identifier, graph, related)}
RULE_WEIGHTS = {"identifier": 60.0, "graph": 6.0, "related": 60.0}
