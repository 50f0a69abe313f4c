"""Set the score from which each of the reader's outputs counts, on what was held out."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from everwhen.reading.model import labels
from everwhen.reading.model.network import Output, reader
from everwhen.reading.model.tagging import Sentence, Value, tag
from training.examples import Example
from training.lines import Line

Guesses = list[tuple[float, bool]]

# A wrong fact or instruction misleads. A sentence that is wrongly kept only costs room.
_PRECISION = defaultdict(lambda: 0.8, value=0.86, quoted=0.93, instruction=0.93)
_PRECISION |= dict.fromkeys(("lives_in", "works_at", "works_as"), 0.85)  # These cast doubt.
_OF_WHOLE_CHATS = ("value", "quoted")  # Single lines would flatter these.
# Of these the likelier side counts: they only describe, or too few are held out to set a bar.
_UNFITTED = ("request", *labels.KINDS[labels.KINDS.index("essential") :])
_NEWS_FOUND = 0.85  # The judge sifts the news, so its bar is set by how much of it gets through.
_BARS = np.arange(0.1, 0.99, 0.02).round(2)


def set_bars(written: Sequence[Example], chats: Sequence[Example]) -> dict[str, float]:
    """From held-out lines, and the turns of held-out lives and real conversations."""
    guesses: defaultdict[str, Guesses] = defaultdict(list)
    requests = []
    for is_chat, one in (*((False, one) for one in written), *((True, one) for one in chats)):
        if (output := reader().run(one.line.text, one.line.own)) is None:
            continue
        if one.line.request:
            requests.append(output.logits[:, labels.REQUEST].mean(axis=0).argmax() == one.request)
            continue
        for name, guess in _guesses(one, output):
            if is_chat or name not in _OF_WHOLE_CHATS:
                guesses[name].append(guess)
    print(f"Held out: {np.mean(requests):.1%} of {len(requests)} requests get their kind")
    news = [score for score, is_news in guesses.pop("ends") if is_news]
    found = {name: lowest_bar(name, found, _PRECISION[name]) for name, found in guesses.items()}
    found["ends"] = round(max(float(np.quantile(news, 1 - _NEWS_FOUND)), _BARS[0]), 2)
    return found | dict.fromkeys(_UNFITTED, 0.5)


def lowest_bar(name: str, guesses: Guesses, precision: float, least: float = 0.3) -> float:
    """The lowest from which so many of the guesses are right. It prints what that gives."""
    scores, right = np.array(guesses).T
    usable = [bar for bar in _BARS if bar >= least and (scores >= bar).any()]
    bar = next((bar for bar in usable if right[scores >= bar].mean() >= precision), usable[-1])
    kept = right[scores >= bar]
    found = f"{kept.sum():.0f} of {right.sum():.0f}"
    print(f"{name:13} bar {bar:.2f}: precision {kept.mean():.1%}, {found}")
    return float(bar)


def _guesses(one: Example, output: Output) -> list[tuple[str, tuple[float, bool]]]:
    line = one.line
    sentences = {
        s.tokens[0]: s for s in tag(line.text, line.own, output.tokens.spans, output.logits)
    }
    found = []
    for tokens, wanted in one.kinds:
        sentence = sentences.get(tokens.start)
        for name, target in zip(labels.KINDS, wanted.tolist(), strict=True):
            if target >= 0 and name not in _UNFITTED and _is_whole(sentence, tokens):
                guess = (sentence.kinds[name] if sentence else 0, bool(target))
                found += [(name, guess)] + [("quoted", guess)] * (name == "lasting")
    values = (v for s in sentences.values() for v in s.values if v.predicate in labels.VALUES[:-2])
    return found + [("value", (value.sureness, _is_right(value, line))) for value in values]


def _is_whole(sentence: Sentence | None, tokens: slice) -> bool:
    return sentence is None or sentence.tokens[1] == tokens.stop


def _is_right(value: Value, line: Line) -> bool:
    """Whether a label has its subject and predicate, and a value that holds it or that it holds.

    A life has predicates of its own for things and tastes, so a detail may stand for those.
    """
    words = line.text[slice(*value.span)]
    whose = line.text[slice(*value.subject)] if value.subject else "I"
    allowed = {"!" * value.ends + value.predicate}
    allowed |= {"detail"} if value.predicate in ("owns", "likes", "relation") else set()
    return any(
        label.predicate in allowed
        and (words in label.value or label.value in words)
        and ((whose == "I") == (label.subject == "I") or label.predicate == "detail")
        for label in line.labels
    )
