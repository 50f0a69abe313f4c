"""Turn labelled lives and real conversations into lines."""

import re
from collections.abc import Iterator

from everwhen.reading.earlier_turns import lead_in
from everwhen.reading.model.labels import VALUES
from everwhen.text.english.statements.sincerity import LONGEST_TYPED
from everwhen.text.languages import is_english
from everwhen.text.words import split_words
from everwhen_evals.assistant import life as labelled
from training.lines import ANYBODY, Label, Line

_PRONOUN = re.compile(r"\b(?:s?he|hes|shes|his|her|him)\b", re.I)
_BARE_ANSWER = 5  # Words.
_OF_PEOPLE = ("household", "people")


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
