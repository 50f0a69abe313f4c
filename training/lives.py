"""Turn labelled lives and real conversations into lines."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from everwhen.reading.earlier_turns import lead_in
from everwhen.reading.model.labels import VALUES
from everwhen.text.english.statements.sincerity import LONGEST_TYPED
from everwhen.text.languages import is_english
from everwhen.text.sentences import split_sentences
from everwhen.text.words import split_words
from everwhen_evals.assistant import life as labelled
from everwhen_evals.assistant.lives import read_lives
from training.lines import ANYBODY, DATA, Label, Line, rows

_PRONOUN = re.compile(r"\b(?:s?he|hes|shes|his|her|him)\b", re.I)
_BARE_ANSWER = 5  # Words.
_OF_PEOPLE = ("household", "people")


class Asked(NamedTuple):
    """A request at the end of a life, with the statements that it needs."""

    life: labelled.Life
    kind: str
    text: str
    needed: list[labelled.Label]

    def line(self) -> Line:
        """As the skimmer learns it."""
        topics = frozenset(one.topic for one in self.needed)
        return Line(self.text, request=self.kind, about=topics)


@cache
def training_lives() -> dict[str, labelled.Life]:
    """By their names."""
    return {path.stem: labelled.read_life(path) for path in sorted(DATA.glob("lives/*.txt"))}


def held_out_lives() -> list[labelled.Life]:
    """Those on which no network is trained, so that bars and odds can be fitted on them."""
    return [*read_lives("dev"), *read_lives("fit")]


def requests_in_lives() -> Iterator[Asked]:
    """Those of data/requests."""
    for name, kind, text, numbers in rows("lives"):
        life = training_lives()[name]
        yield Asked(life, kind, text, [life.labels[int(one)] for one in numbers.split(",")])


def place_of(life: labelled.Life, label: labelled.Label) -> tuple[int, int]:
    """The sentences of its turn that have a statement's quote."""
    text = life.turns[label.turn].text
    start = text.find(label.quote)
    end = start + len(label.quote)
    around = [one for one in split_sentences(text) if one[0] < end and start < one[1]]
    return (around[0][0], around[-1][1]) if around else (start, end)


def sentence_of(life: labelled.Life, label: labelled.Label) -> str:
    """Their text."""
    return life.turns[label.turn].text[slice(*place_of(life, label))]


def lines_of(life: labelled.Life) -> Iterator[Line]:
    """Each turn of the user's alone, and again with the turns before it if it leans on them."""
    for number, turn in enumerate(life.turns):
        text = turn.text.strip()
        is_read = turn.role == "user" and 0 < len(text) <= LONGEST_TYPED
        if not (is_read and is_english(split_words(text))):
            continue
        labels = [one for one in life.labels.values() if one.turn == number]
        before = [
            one for one in life.turns[max(number - 2, 0) : number] if one.session == turn.session
        ]
        earlier = lead_in(text, *(_said(before, role) for role in ("user", "assistant")))
        if earlier:
            yield _line(earlier, text, labels)
            # "Ghent" says nothing without its question.
            is_bare = len(text.split()) <= _BARE_ANSWER
            labels = [one for one in labels if not (one.unclear and is_bare)]
        yield _line("", text, labels)


def _said(turns: list[labelled.Said], role: str) -> str:
    return next((one.text for one in turns if one.role == role), "")


def _line(earlier: str, text: str, labels: list[labelled.Label]) -> Line:
    line = Line(earlier + text, own=len(earlier))
    return line._replace(labels=tuple(made for one in labels for made in _labels(line, one)))


def _labels(line: Line, one: labelled.Label) -> Iterator[Label]:
    start = max(line.text.find(one.quote.strip(), line.own), line.own)
    quote, has_value = (start, start + len(one.quote.strip())), one.value in line.text
    plain = Label(
        subject=_subject(line, one),
        predicate="detail",
        value=one.quote.strip(),
        within=quote,
        replaces="replaces" in one.links or one.kind == "news",
        topic=one.topic,
        traits={"essential": one.essential, "unclear": one.unclear, "passing": bool(one.passes)},
    )
    value = one.value if has_value and one.value != "-" else "*"
    ends = "!" * (one.kind == "news")
    relation = one.predicate.removesuffix("_name").rpartition("_")[2]
    if one.kind == "request":
        yield plain._replace(predicate="request")
    elif one.topic == "plan" or one.kind == "plan":
        if plain.replaces or "corrects" in one.links:
            yield plain._replace(subject="I", predicate="!event", value=value)
        if one.kind == "plan":
            yield plain._replace(subject="I", predicate="event", value=value)
            yield plain._replace(subject="I", predicate="when", value="*")
    elif one.predicate == "instruction":
        if plain.replaces:
            yield plain._replace(predicate="!instruction", value=plain.value if ends else "*")
        if not ends:
            yield plain._replace(predicate="instruction")
    elif one.predicate in VALUES:
        yield plain._replace(predicate=ends + one.predicate, value=value)
    elif one.predicate.endswith("_name") and one.subject == "user" and one.topic in _OF_PEOPLE:
        subject = relation if relation in line.text else ANYBODY
        yield plain._replace(subject=subject, predicate=f"{ends}relation", value=value)
    else:
        yield plain
    if "corrects" in one.links and one.kind == "fact":
        yield plain._replace(predicate="correction", value=value)


def _subject(line: Line, label: labelled.Label) -> str:
    if label.subject == "user":
        return "I"
    if label.subject in line.text:
        return label.subject
    pronoun = _PRONOUN.search(label.quote)
    return pronoun[0] if pronoun else ANYBODY
