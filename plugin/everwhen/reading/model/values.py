"""Turn the values that the reader tagged in a message into facts, each about somebody."""

import math
import re
from typing import NamedTuple

from everwhen.model.times import to_micros
from everwhen.reading.message import Message
from everwhen.reading.model.odds import Measures, log_odds
from everwhen.reading.model.tagging import Sentence, Value
from everwhen.reading.statement import Span, Statement
from everwhen.text.english.statements import people
from everwhen.text.english.statements.finding import holds_since
from everwhen.text.english.statements.predicates import CHANGING, ONE_VALUE, Op
from everwhen.text.words import count_terms

_LOOSE_END = re.compile(r" (?:in|of|on|and|with|my|the|a)$")
_HYPHENED = re.compile(r"\b\w++(?:-\w++)+")
_MORE_OF_A_NAME = re.compile(r" [A-Z][a-z]+\b(?!['’])")
_NO_VERB = re.compile(r" (?:got |allergic to )?(?:an? )?")


def measures_of(value: Value, sentence: Sentence, text: str, own: int) -> Measures:
    """What bears on whether a value is right. The text before the offset `own` is earlier turns."""
    words = text[slice(*value.span)]
    is_a_name = value.predicate == "relation"
    _, relation = people.relation_ending_at(text, value.subject[1] if value.subject else 0)
    people_named = sum(one.predicate == "relation" for one in sentence.values if one != value)
    return {
        value.predicate: 1,
        "sure": log_odds(value.sureness),
        "lasting": log_odds(sentence.kinds["lasting"]),
        "passing": sentence.kinds["passing"],
        "ends": value.ends,
        "another's": value.subject is not None and not is_a_name,
        "names others": min(people_named, 2),
        "known relation": is_a_name and people.is_relation(relation),
        "one word": " " not in words,
        "capital": words[:1].isupper(),
        "sentence length": math.log(sentence.span[1] - sentence.span[0]) - 4,
        "message length": math.log(len(text) - own) - 4,
    }


def cuts_a_name(value: Value, text: str) -> bool:
    """Whether it stops within a name, which shows that the reader did not know what that was."""
    start, end = value.span
    last = text[start:end].rpartition(" ")[2]
    return last[:1].isupper() and bool(_MORE_OF_A_NAME.match(text, end))


class _Subject(NamedTuple):
    words: str
    relation: str = ""
    is_named: bool = True


class Values:
    """Who is who is settled for the whole message: "my wife Priya ... she ..."."""

    def __init__(self, message: Message, sentences: list[Sentence]) -> None:
        self._message, self._text = message, message.text
        values = (value for sentence in sentences for value in sentence.values)
        self._named = [one for one in values if one.predicate == "relation" and one.subject]

    def fact(self, value: Value, sentence: Span) -> Statement | None:
        """None if the message doesn't say whom it is about."""
        words, predicate = _LOOSE_END.sub("", self._message.words([value.span])), value.predicate
        op: Op = "set" if predicate in ONE_VALUE else "add"
        if predicate != "relation":
            subject = self._subject(value)
        elif relation := self._relation(value):
            subject = _Subject(self._message.speaker)
            op, predicate = people.relation_predicate(relation)
        else:
            return None
        if subject is None or not count_terms(words)[0]:
            return None
        said = self._message.quotation(value.span, sentence)
        said = said._replace(relation=subject.relation, is_named=subject.is_named)
        if predicate in CHANGING and not value.ends and value.span[0] >= sentence[0]:
            within = (value.span[0] - sentence[0], value.span[1] - sentence[0])
            if since := holds_since(said.text, within, self._message.event.at):
                said = said._replace(start=to_micros(since))
        return said.saying("end" if value.ends else op, subject.words, predicate, words)

    def _relation(self, name: Value) -> str:
        """What the speaker calls the one who has this name, if it is their own relation."""
        if name.subject is None or name.subject[0] in range(*name.span):
            return ""
        start, relation = people.relation_ending_at(self._text, name.subject[1])
        # Among several people, the word just before a name says who it is.
        nearest = people.relation_ending_at(self._text, name.span[0] - 1)
        if people.is_relation(nearest[1]) or nearest[1].startswith("grand"):
            start, relation = nearest
        owner = self._owner(start)
        is_a_verb = owner is None and relation.endswith(("ing", "ed"))  # As in "married Ola".
        return relation if owner is not False and not is_a_verb and count_terms(relation)[0] else ""

    def _subject(self, value: Value) -> _Subject | None:
        if value.subject is None:
            return _Subject(self._message.speaker)
        start, end = _with_hyphens(self._text, value.subject)
        for name in self._named:
            if name.subject == value.subject or start in range(*name.span):
                return self._called(name)
        word = self._text[start:end]
        if start in range(*value.span):
            return None
        if word.lower() in people.PRONOUNS or not count_terms(word)[0]:
            before = [name for name in self._named if name.span[0] < start]
            return self._called(before[0]) if len(before) == 1 else None
        start, relation = people.relation_ending_at(self._text, end)
        owner = self._owner(start)
        if owner is False or people.names_nobody(relation):
            return None
        if not (people.is_relation(relation) or (owner and not word[0].isupper())):
            # In "Malcolms coeliac" the last letter is the verb, typed with no apostrophe.
            has_no_verb = _NO_VERB.fullmatch(self._text, end, value.span[0])
            return _Subject(word.removesuffix("s") if has_no_verb else word)
        words, speaker = relation.replace("_", " "), self._message.speaker
        return _Subject(words if speaker == "user" else f"{speaker}'s {words}", relation, False)

    def _owner(self, start: int) -> bool | None:
        """In the assistant's question, "your son" is the speaker's."""
        is_asked = (
            start < self._message.own and "your " in self._text[max(start - 24, 0) : start].lower()
        )
        return is_asked or people.owner_before(self._text, start)

    def _called(self, name: Value) -> _Subject:
        return _Subject(self._text[slice(*name.span)], self._relation(name))


def _with_hyphens(text: str, word: Span) -> Span:
    """The reader points at one part of "Anne-Marie"."""
    around = (one.span() for one in _HYPHENED.finditer(text) if one.start() <= word[0] < one.end())
    return next(around, word)
