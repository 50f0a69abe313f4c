"""Read a message's statements from the reader's tags, sentence by sentence."""

import re
from collections.abc import Iterator, Sequence

from everwhen.model.times import DAY
from everwhen.process.cached import cached_property
from everwhen.reading.message import Message
from everwhen.reading.model.labels import VALUES
from everwhen.reading.model.network import bars
from everwhen.reading.model.odds import chance
from everwhen.reading.model.pairs import as_later
from everwhen.reading.model.tagger import Tagged
from everwhen.reading.model.tagging import Sentence, Value
from everwhen.reading.model.values import Values, cuts_a_name, measures_of
from everwhen.reading.statement import Span, Statement, overlap
from everwhen.text.english.dates.appointments import is_shift, lead_in
from everwhen.text.english.instructions import orders_in, says_how
from everwhen.text.english.occasions import tells_of_a_change
from everwhen.text.english.privacy import ASKS_TO_KEEP, has_words_of_a_request
from everwhen.text.english.remarks import admits_error, contrast
from everwhen.text.english.statements.borrowing import borrowed_spans
from everwhen.text.english.statements.predicates import CHANGING, INSTRUCTION, ONE_VALUE, Op

_WORTH_RECALLING = 0.15  # A sentence this likely to be lasting may be recalled, if not stated.
_HALF_SEEN = 0.2
_MAY_ASK, _BEYOND_DOUBT = 0.08, 0.9
_A_HINT = 0.04  # A value this likely says what its sentence is about.
_LONGEST_INSTRUCTION, _LONGEST_QUOTATION = 300, 160
_FEWEST_WORDS = 2
_SHORT = 200  # Characters.
_LIKELIER = 0.5
_OF_SOMEBODY = re.compile(r"(?:and |but )?(?:s?he|they|his|her)(?:['’]?s)?\b", re.I)
_PASSING = 120 * DAY  # How long a state that passes by itself is assumed.
_ANOTHER = re.compile(r"\b(?:and|n|plus|then)(?: [\w']+){2}", re.I)


def read_by_model(
    message: Message, tagged: Tagged, proposed: Sequence[Statement]
) -> list[Statement]:
    """The statements of a message, from the tags of its own text and what the rules propose."""
    told = _introduction(message, proposed)
    tagged = [(_with_values(_seconded(one, proposed), told), gist) for one, gist in tagged]
    values = Values(message, [sentence for sentence, _ in tagged])
    typed = borrowed_spans(message.text[message.own :])
    borrowed = [(start + message.own, end + message.own) for start, end in typed]
    return [
        _with_chances(statement, sentence)._replace(gist=gist)
        for sentence, gist in tagged
        if (own := _own_part(sentence, borrowed, len(message.text)))
        for statement in _Sentence(message, own, values).statements()
    ]


def _seconded(sentence: Sentence, proposed: Sequence[Statement]) -> Sentence:
    """A value that the model half sees, and that a rule finds too, is sure and the speaker's."""

    def settled(value: Value) -> Value:
        same = (one for one in proposed if overlap(one.span, value.span))
        is_found = any(
            (one.predicate, one.op == "end") == (value.predicate, value.ends) for one in same
        )
        is_sure = is_found and value.sureness >= _HALF_SEEN
        return value._replace(sureness=1.0, subject=None) if is_sure else value

    return sentence._replace(values=list(map(settled, sentence.values)))


def _introduction(message: Message, proposed: Sequence[Statement]) -> list[Value]:
    """The values of a short message in which the rules find a name, or several kinds of fact.

    The model takes such plain words for a language exercise, or a line of fiction.
    """
    plain = [one for one in proposed if one.predicate in VALUES and one.gives_value]
    predicates = {one.predicate for one in plain}
    introduces = "name" in predicates or len(predicates) > 1
    if not introduces or len(message.text) - message.own > _SHORT:
        return []
    return [Value(one.predicate, one.span, 1.0, True, False, None) for one in plain]


def _with_values(sentence: Sentence, told: list[Value]) -> Sentence:
    """With those of some values that stand in it, in the place of what the model saw there."""
    if not (own := [one for one in told if overlap(one.span, sentence.span)]):
        return sentence
    rest = [one for one in sentence.values if not any(overlap(one.span, v.span) for v in own)]
    return sentence._replace(values=[*rest, *own], kinds=sentence.kinds | {"lasting": 1.0})


def _with_chances(statement: Statement, sentence: Sentence) -> Statement:
    sureness = sentence.kinds["request" if statement.kind == "request" else "lasting"]
    importance = sentence.kinds["lasting"] * sentence.kinds["essential"]
    return statement._replace(sureness=round(sureness, 2), importance=round(importance, 2))


def _own_part(sentence: Sentence, borrowed: list[Span], length: int) -> Sentence | None:
    """A sentence without what is pasted or quoted, unless that leaves nothing that was tagged."""

    def is_own(span: Span) -> bool:
        return not any(first <= span[0] < last for first, last in borrowed)

    start, end = sentence.span
    for first, last in borrowed:
        start = last if first <= start < last else start
        end = first if first < end <= last == length else end
    values = [one for one in sentence.values if is_own(one.span)]
    clauses = {name: list(filter(is_own, spans)) for name, spans in sentence.clauses.items()}
    is_whole = not any(overlap(one, sentence.span) for one in borrowed)
    if start >= end or not (is_whole or values or any(clauses.values())):
        return None
    return sentence._replace(span=(start, end), values=values, clauses=clauses)


class _Sentence:
    def __init__(self, message: Message, sentence: Sentence, values: Values) -> None:
        self._message, self._sentence, self._values = message, sentence, values
        self._span, self._clauses = sentence.span, sentence.clauses
        self._text = message.text[slice(*sentence.span)]
        self._kinds = {kind for kind, likely in sentence.kinds.items() if likely >= bars()[kind]}
        # A bare answer, such as "it's the 7530", looks just like a bare correction.
        if not (self._clauses["!correction"] or admits_error(message.text[message.own :])):
            self._kinds.discard("correction")
        told = (one for one in sentence.values if one.predicate not in ("event", "when"))
        self._told = [one for one in told if one.sureness >= _A_HINT]

    def statements(self) -> list[Statement]:
        requests = self._requests()
        if requests and "request" in self._kinds:  # What it names is not to be kept.
            rest = (one for one in self._facts() if not overlap(one.span, requests[0].span))
            return [*rest, *requests]
        found = self._facts()
        if "correction" in self._kinds:
            found = self._with_correction(found)
        found += [*self._instructions(), *self._plans()]
        if quotation := self._quotation(found):
            found.append(quotation)
        if "passing" in self._kinds:
            found = list(map(_passing, found))
        return [*(self._with_news(found) if "ends" in self._kinds else found), *requests]

    def _requests(self) -> list[Statement]:
        """A faint one is kept too, since the assistant's reply may confirm it."""
        least = _MAY_ASK if has_words_of_a_request(self._text) else _BEYOND_DOUBT
        if self._sentence.kinds["request"] < least or ASKS_TO_KEEP.search(self._text):
            return []
        place = _around(self._clauses["request"]) or self._span
        said = self._message.quotation(place, self._span)
        return [said._replace(kind="request", op="end", value=self._message.words([place]))]

    def _with_news(self, found: list[Statement]) -> list[Statement]:
        """One statement of a sentence stands for it before the judge."""
        start, end = (place - self._message.own for place in self._span)
        news = as_later(self._message.text[self._message.own :], (start, end))
        bearer = max(found, key=lambda one: (one.kind == "plan", one.op != "add"), default=None)
        newness = self._sentence.kinds["ends"]
        return [one._replace(news=news, newness=newness) if one is bearer else one for one in found]

    def _facts(self) -> list[Statement]:
        sure = [one for one in self._told if self._is_a_fact(one)]
        # Of two homes or jobs that one sentence gives a person, the surer: "bye Lagos, hi Calgary".
        rivals = [one for one in sure if one.predicate in ONE_VALUE and not one.ends]
        rivals.sort(key=lambda one: one.sureness)
        best = {(one.predicate, one.subject): one for one in rivals}.values()
        kept = (one for one in sure if one in best or one not in rivals)
        facts = filter(None, (self._values.fact(one, self._span) for one in kept))
        # Whether somebody else's health or diet is essential depends on who they are.
        is_near = "essential" in self._kinds
        return [
            one if is_near or one.subject == one.speaker else one._replace(is_essential=False)
            for one in facts
        ]

    def _is_a_fact(self, value: Value) -> bool:
        """A fact holds until it is ended, so what passes by itself stays in the person's words."""
        may_pass = value.predicate in ("health", "diet") and not value.ends
        if (may_pass and "passing" in self._kinds) or cuts_a_name(value, self._message.text):
            return False
        measures = measures_of(value, self._sentence, self._message.text, self._message.own)
        return chance("value", measures) >= bars()["value"]

    @cached_property
    def _right_and_wrong(self) -> tuple[str, str]:
        slips = self._clauses["!correction"]
        rights = [one for one in self._clauses["correction"] if one not in slips]
        right, wrong = contrast(self._text)
        return right or self._message.words(rights[:1]), wrong or self._message.words(slips[:1])

    def _with_correction(self, facts: list[Statement]) -> list[Statement]:
        """The fact that gives the right value is the correction. With none, it stands alone."""
        right, wrong = self._right_and_wrong
        start = self._message.text.find(right, *self._span) if right else -1
        place = (start, start + len(right)) if start >= 0 else self._span
        for fact in sorted(facts, key=lambda one: not one.gives_value):
            if overlap(fact.span, place) and fact.value != wrong:
                correction = fact._replace(corrects=True, wrong=wrong)
                return [correction if one is fact else one for one in facts]
        hints = (one.predicate for one in self._told if overlap(one.span, place))
        correction = self._message.quotation(place, self._span)._replace(
            kind="correction", predicate=next(hints, ""), value=right, corrects=True, wrong=wrong
        )
        return [*facts, correction]

    def _instructions(self) -> Iterator[Statement]:
        """Each of several in one sentence can be withdrawn by itself."""
        asks, withdraws = INSTRUCTION in self._kinds, "!instruction" in self._kinds
        if not (asks or withdraws):
            return
        marked = self._clauses[INSTRUCTION if asks else "!instruction"]
        whole = self._message.clause_around(_around(marked) or self._span, self._span)
        places = orders_in(self._message.text, whole) if asks and len(marked) > 1 else [whole]
        op: Op = "end" if not asks else "set" if withdraws else "add"
        for place in places:
            words = self._message.words([place])
            if len(words) <= _LONGEST_INSTRUCTION and (op == "end" or says_how(words)):
                said = self._message.quotation(place, self._span)._replace(clause=words)
                yield said.saying(op, self._message.speaker, INSTRUCTION, words)

    def _plans(self) -> Iterator[Statement]:
        is_outright = tells_of_a_change(self._text) or is_shift(self._text)
        is_outright &= self._sentence.kinds["!plan"] >= _A_HINT
        is_outright &= self._kinds.isdisjoint(CHANGING)  # "I moved to Lisbon" moves no plan.
        books, changes = "plan" in self._kinds, "!plan" in self._kinds or is_outright
        corrects = "correction" in self._kinds
        if not (books or changes or corrects):
            return
        for thing, when in self._things_and_times():
            when = when or (self._right_and_wrong[0] if corrects else "")
            is_dated = bool(when) or books or corrects or is_shift(self._text)
            yield self._message.quotation(thing or self._span, self._span)._replace(
                kind="plan",
                topic="plan",
                op="add" if not (changes or corrects) else "set" if is_dated else "end",
                subject=self._message.speaker,
                value=self._message.words([thing] if thing else []),
                when=when,
                is_booked=books,
                corrects=corrects and not changes,
            )

    def _things_and_times(self) -> list[tuple[Span | None, str]]:
        """Each thing to come with its time. The words of one time are never far apart."""
        text, words = self._message.text, self._message.words
        things, spans = (
            [one.span for one in self._sentence.values if one.predicate == name]
            for name in ("event", "when")
        )
        times: list[list[Span]] = []
        for span in spans:
            if not times or _ANOTHER.search(text, times[-1][-1][1], span[0]):
                times.append([])
            times[-1].append((lead_in(text, span[0]), span[1]))
        if len(times) < 2:
            return [(things[0] if things else None, words(times[0] if times else []))]
        if len(things) != len(times):
            starts = [self._span[0], *(time[-1][1] for time in times)]
            stretches = [(start, time[0][0]) for start, time in zip(starts, times, strict=False)]
            things = [next((t for t in things if overlap(t, one)), one) for one in stretches]
        return [(thing, words(time)) for thing, time in zip(things, times, strict=True)]

    def _quotation(self, found: list[Statement]) -> Statement | None:
        """The sentence in the person's own words, if it says more than what was found in it."""
        unsure = [one for one in self._told if one.begins and not self._is_a_fact(one)]
        settled = {one.predicate for one in found if one.subject == self._message.speaker}
        # It may tell of the speaker's home or work, and give no value.
        about = sorted(self._kinds.intersection(CHANGING) - settled)
        details = [
            one for one in self._clauses["detail"] if not any(overlap(one, f.span) for f in found)
        ]
        lasting = self._sentence.kinds["lasting"]
        is_told = any(one.kind != "plan" or one.is_booked for one in found)
        if is_told and not (about or details):
            return None
        if lasting < _WORTH_RECALLING and (found or "ends" not in self._kinds):
            return None
        marked = details if is_told else [*details, *(one.span for one in unsure)]
        marked += [one.subject for one in unsure if one.subject and not is_told]
        marked = [one for one in marked if overlap(one, self._span)]
        said = self._message.quotation(_around(marked) or self._span, self._span)
        is_clear = "unclear" not in self._kinds and len(said.clause.split()) >= _FEWEST_WORDS
        is_clear &= len(said.clause) <= _LONGEST_QUOTATION and not _OF_SOMEBODY.match(said.clause)
        topic, of_topic = self._topic()
        is_essential = lasting * self._sentence.kinds["essential"] * of_topic >= _LIKELIER
        return said._replace(
            topic=topic if of_topic >= _LIKELIER / 2 else "other",
            is_essential=is_essential,
            is_lasting=is_clear and (is_essential or lasting >= bars()["quoted"]),
            subject=self._message.speaker if about else "",
            predicate=about[0] if about else "",
        )

    def _topic(self) -> tuple[str, float]:
        kinds = self._sentence.kinds
        best = max((name for name in kinds if name.startswith("topic ")), key=kinds.__getitem__)
        return best.removeprefix("topic "), kinds[best]


def _passing(statement: Statement) -> Statement:
    """An allergy never passes."""
    is_passing = statement.kind == "quotation" and statement.topic != "allergy"
    return statement._replace(fades=statement.said + _PASSING) if is_passing else statement


def _around(spans: list[Span]) -> Span | None:
    return (min(spans)[0], max(end for _, end in spans)) if spans else None
