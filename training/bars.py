"""Set the score from which each of the reader's outputs counts, on what was held out."""

from collections import defaultdict
from itertools import chain

import numpy as np

from everwhen.index.embedding.tokens import Tokenizer
from everwhen.process.threads import in_parallel
from everwhen.reading.model import labels
from everwhen.reading.model.network import WEIGHTS, skimmer
from everwhen.reading.model.odds import Measures, chance
from everwhen.reading.model.tagger import chances_of_telling, tagged
from everwhen.reading.model.tagging import Value, sentence_tokens
from everwhen.reading.model.values import measures_of
from everwhen.reading.statement import overlap
from everwhen.text.english.statements.people import is_relation, same_person
from training.corpus import Corpus
from training.examples import Example, examples
from training.lines import Label, Line
from training.odds import fit_odds
from training.shipped import write_bars, write_odds

Guesses = list[tuple[float, bool]]
_Values = list[tuple[Measures, bool]]

# A wrong fact or instruction misleads. A sentence that is wrongly kept only costs room.
_PRECISION = defaultdict(lambda: 0.8, value=0.945, quoted=0.96, instruction=0.93)
_PRECISION |= dict.fromkeys(("lives_in", "works_at", "works_as"), 0.85)  # These cast doubt.
# Of these the likelier side counts: they only describe, or too few are held out to set a bar.
_UNFITTED = ("request", *labels.KINDS[labels.KINDS.index("essential") :])
_NEWS_FOUND = 0.92  # The judge sifts the news, so its bar is set by how much of it gets through.
_LET_THROUGH = 0.96  # By the skimmer, of the statements.
_BARS = np.arange(0.1, 0.99, 0.02).round(2)


def fit_bars(data: Corpus) -> None:
    """Those of facts and quotations are set on whole chats, as single lines would flatter them."""
    write_bars({"skim": _skimming_bar(data)})
    tokenizer = Tokenizer(WEIGHTS / "reader_pieces.json")
    guesses: defaultdict[str, Guesses] = defaultdict(list)
    values: list[_Values] = []
    for is_chat, lines in enumerate((data.held_out, data.held_out_chats)):
        found = examples(tokenizer, _once([one for one in lines if not one.request]))
        read = list(in_parallel(_guesses, found))
        values.append([value for _, own in read for value in own])
        for name, guess in (one for kinds, _ in read for one in kinds):
            guesses[name] += [guess] if is_chat or name != "quoted" else []
    write_odds("value", fit_odds([*chain.from_iterable(values)]))
    guesses["value"] = [(chance("value", one), is_right) for one, is_right in values[-1]]
    news = [score for score, is_news in guesses.pop("ends") if is_news]
    bars = {name: lowest_bar(name, made, _PRECISION[name]) for name, made in guesses.items()}
    bars["ends"] = round(max(float(np.quantile(news, 1 - _NEWS_FOUND)), _BARS[0]), 2)
    write_bars(bars | dict.fromkeys(_UNFITTED, 0.5))


def _once(lines: list[Line]) -> list[Line]:
    """Every life opens with the same small talk."""
    return list({one.text: one for one in lines}.values())


def _skimming_bar(data: Corpus) -> float:
    """From the turns of held-out lives and real conversations."""
    scores = []
    for line in (one for one in data.held_out_chats if one.labels):
        if skim := skimmer().run(line.text, line.own):
            chances = chances_of_telling(line.text, line.own, skim)
            for place in {label.within for label in line.labels}:
                scores.append(max((c for span, c in chances if overlap(span, place)), default=0))
    asked = [(one, skimmer().run(one.text.lower())) for one in data.held_out if one.request]
    right = [
        labels.REQUESTS[skim.logits[:, labels.REQUEST].mean(axis=0).argmax()] == one.request
        for one, skim in asked
        if skim
    ]
    print(f"Held out: {np.mean(right):.1%} of {len(right)} requests get their kind")
    return round(float(np.quantile(scores, 1 - _LET_THROUGH)), 3)


def lowest_bar(name: str, guesses: Guesses, precision: float, least: float = 0.3) -> float:
    """The lowest from which so many of the guesses are right. It prints what that gives."""
    scores, right = np.array(guesses).T
    usable = [bar for bar in _BARS if bar >= least and (scores >= bar).any()]
    bar = next((bar for bar in usable if right[scores >= bar].mean() >= precision), usable[-1])
    kept = right[scores >= bar]
    found = f"{kept.sum():.0f} of {right.sum():.0f}"
    print(f"{name:13} bar {bar:.2f}: precision {kept.mean():.1%}, {found}")
    return float(bar)


def _guesses(one: Example) -> tuple[list[tuple[str, tuple[float, bool]]], _Values]:
    line = one.line
    sentences = {sentence.span: sentence for sentence, _ in tagged(line.text, line.own)}
    every = sentence_tokens(line.text, one.tokens.spans)
    own = [span for span, _ in every if span[0] >= line.own]
    found = []
    for span, (_, wanted) in zip(own, one.kinds, strict=False):
        for name, target in zip(labels.KINDS, wanted.tolist(), strict=True):
            if target >= 0 and name not in _UNFITTED:
                guess = (sentences[span].kinds[name] if span in sentences else 0, bool(target))
                found += [(name, guess)] + [("quoted", guess)] * (name == "lasting")
    return found, [
        (measures_of(value, sentence, line.text, line.own), _is_right(value, line))
        for sentence in sentences.values()
        for value in sentence.values
        if value.predicate in labels.VALUES[:-2] and line.is_complete
    ]


def _is_right(value: Value, line: Line) -> bool:
    """Whether a label has its subject and predicate, and a value that holds it or that it holds.

    A life has predicates of its own for things and tastes, so a detail may stand for those.
    """
    words = line.text[slice(*value.span)]
    whose = line.text[slice(*value.subject)] if value.subject else "I"
    allowed = {"!" * value.ends + value.predicate}
    allowed |= {"detail"} if value.predicate in ("owns", "likes", "relation") else set()
    is_a_name = value.predicate == "relation"
    return any(
        label.predicate in allowed
        and (not is_a_name or _agree(whose, label))
        and (words in label.value or label.value in words)
        and ((whose == "I") == (label.subject == "I") or label.predicate == "detail")
        for label in line.labels
    )


def _agree(relation: str, label: Label) -> bool:
    """Unless a name points at a word for somebody else, as "daughter" is for a husband."""
    words = (relation.casefold(), label.subject.casefold())
    return not all(map(is_relation, words)) or len(set(map(same_person, words))) == 1
