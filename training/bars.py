"""Set the score from which each output counts, on the lines that were held out."""

from collections import defaultdict

import numpy as np

from everwhen.index.heads import labels
from everwhen.index.heads.network import Network
from everwhen.index.heads.tagging import Value, tag
from training.examples import Example, kinds_of
from training.lines import Line

# A wrong fact or instruction misleads. A sentence that is wrongly kept only costs room.
_PRECISION = defaultdict(lambda: 0.8, value=0.87, instruction=0.93, lasting=0.88)
_PRECISION |= dict.fromkeys(("lives_in", "works_at", "works_as"), 0.88)  # These cast doubt.
_LOWEST, _HIGHEST = 0.3, 0.9

Guesses = list[tuple[float, bool]]


def set_bars(network: Network, held_out: list[Example]) -> dict[str, float]:
    """The lowest bars at which each output is precise enough. It prints what they give."""
    guesses: defaultdict[str, Guesses] = defaultdict(list)
    wanted: defaultdict[str, int] = defaultdict(int)
    requests = []
    for one in held_out:
        line = one.line
        logits = network.logits(line.text, one.tokens, one.states.astype(np.float32))
        if line.request:
            requests.append(logits[:, labels.REQUEST].mean(axis=0).argmax() == one.request)
            continue
        sentences = list(tag(line.text, one.tokens.spans, logits))
        kinds = {kind for label in line.labels for kind in kinds_of(label)}
        for kind in labels.KINDS:
            likely = max((sentence.kinds[kind] for sentence in sentences), default=0)
            guesses[kind].append((likely, kind in kinds))
            wanted[kind] += kind in kinds
        values = [v for s in sentences for v in s.values if v.predicate in labels.VALUES[:-2]]
        guesses["value"] += [(value.sureness, is_right(value, line)) for value in values]
        wanted["value"] += sum(
            label.predicate.lstrip("!") in labels.VALUES[:-2] and label.value != "*"
            for label in line.labels
        )
    print(f"Held out: {np.mean(requests):.1%} of {len(requests)} requests get their kind")
    return {name: _bar(name, found, wanted[name]) for name, found in guesses.items()}


def is_right(value: Value, line: Line) -> bool:
    """Whether a label has its subject and predicate, and a value that holds it or that it holds."""
    words = line.text[slice(*value.span)]
    whose = line.text[slice(*value.subject)] if value.subject else "I"
    return any(
        label.predicate == "!" * value.ends + value.predicate
        and (words in label.value or label.value in words)
        and (whose == label.subject or (whose != "I" and whose in label.subject))
        for label in line.labels
    )


def _bar(name: str, guesses: Guesses, wanted: int) -> float:
    scores, right = np.array(guesses).T
    bars = np.arange(_LOWEST, _HIGHEST + 0.01, 0.05).round(2)
    bar = next((b for b in bars if right[scores >= b].mean() >= _PRECISION[name]), _HIGHEST)
    kept = right[scores >= bar]
    print(f"{name:13} bar {bar:.2f}: precision {kept.mean():.1%}, recall {kept.sum() / wanted:.1%}")
    return float(bar)
