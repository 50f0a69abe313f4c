"""Judge what a memory says of a life by that life's labels, with no model."""

import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Literal

from everwhen import Fact
from everwhen_evals.assistant.life import Label, Life
from everwhen_evals.contexts import has_any
from everwhen_evals.entries import Entry

Verdict = Literal["true", "stale", "unclear", "false"]

# A reader may choose either of two predicates that share a group.
_ALIKE = (
    {"name", "first_name", "nickname", "surname", "last_name"},
    {"lives_in", "address"},
    {"allergic_to", "health", "diet", "cannot"},
    {"diet", "dislikes", "cannot"},
)
_STRICT = (
    *("name", "lives_in", "works_at", "works_as", "allergic_to", "health", "diet", "dislikes"),
    "instruction",
)
_TOPIC_OF = {"health": "health", "diet": "diet", "dislikes": "tastes", "works_as": "work"}
_RELATIONS = (
    {"mother", "mum", "mom", "mam", "ma", "mama"},
    {"father", "dad", "papa"},
    {"wife", "husband", "partner", "girlfriend", "boyfriend"},
    {"manager", "boss"},
)
_NO_TURN = -2
_LAST_WORDS = 2  # A message is cut in different ways, and its mark is still one.
_MOSTLY = 0.6  # Of the shorter one's words.


class Truth:
    """What holds at the end of a life. `turns` has the number of each event's turn."""

    def __init__(self, life: Life, turns: Mapping[str, int], now: datetime) -> None:
        self._life, self._turns, self._now = life, turns, now
        self._cited: dict[str, int] = {}
        self._first: dict[int, int] = {}
        self._news: dict[int, list[Label]] = {}  # By first saying, what ended it.
        for label in life.labels.values():
            restated = label.links.get("restates")
            self._first[label.number] = self._first[restated[0]] if restated else label.number
            for act in ("replaces", "corrects", "withholds"):
                for target in label.links.get(act, ()):
                    self._news.setdefault(self._first[target], []).append(label)

    def verdict(self, entry: Entry, beside: Sequence[Entry] = ()) -> Verdict:
        """A stale value is wrong even when dated, unless what replaced it stands `beside` it."""
        if not (told := self.labels_in(entry)):
            return "false"
        if entry.kind == "quotation" and all(one.unclear or one.kind == "request" for one in told):
            return "unclear"
        stale = [one for one in told if self._has_ended(one) or self._has_passed(one)]
        if entry.kind != "quotation" and len(stale) < len(told):
            return "true"
        unexplained = [one for one in stale if not self._has_news(one, beside, entry)]
        return "stale" if unexplained else "true"

    def fact_verdict(self, fact: Fact) -> Verdict:
        """The same for one of `facts()`."""
        about = f"{fact.subject} {fact.predicate.replace('_', ' ')}"
        return self.verdict(Entry("fact", fact.event_id, about, fact.value))

    def conveyed(self, standing: Sequence[Entry]) -> list[bool]:
        """For each essential, whether a true and unmarked entry has it."""
        true = [one.plain for one in standing if self.verdict(one, standing) == "true"]
        return [any(has_any(text, one.words) for text in true) for one in self._life.essentials]

    def marks(self, shown: Iterable[Entry]) -> dict[tuple[str, str], bool]:
        """Each mark, known by its last words, with whether all under it had really ended."""
        return {
            (entry.event, " ".join(stretch.split()[-_LAST_WORDS:]).lstrip("… ")): self._is_deserved(
                entry, stretch
            )
            for entry in shown
            for stretch in entry.marked
        }

    def ended(self, contexts: Sequence[tuple[datetime, Sequence[Entry]]]) -> dict[int, str]:
        """For each value that ended: "plain" if any context shows it with no mark and no news,
        "flagged" if it is shown only with one of those, and else "absent". A context that was
        asked for before the value ended does not count.
        """
        fates = {
            number: "absent"
            for number, news in self._news.items()
            if self._life.labels[number].kind in ("fact", "instruction")
            if any(one.kind != "request" for one in news)
        }
        for now, shown in contexts:
            last = sum(turn.at <= now for turn in self._life.turns) - 1
            for entry in shown:
                for label in (one for one in self.labels_in(entry) if self.ended_by(one, last)):
                    if fates.get(first := self._first[label.number], "plain") != "plain":
                        is_marked = any(_agree(label.value, one) for one in entry.marked)
                        is_flagged = is_marked or self._has_news(label, shown, entry)
                        fates[first] = "flagged" if is_flagged else "plain"
        return fates

    def ended_by(self, label: Label, turn: int) -> bool:
        """Whether a label had been ended by the time of a turn."""
        return any(one.turn <= turn for one in self._news.get(self._first[label.number], ()))

    def labels_in(self, entry: Entry) -> list[Label]:
        """The labels of its turn that an entry tells."""
        turn = self._turn_of(entry)
        own = [one for one in self._life.labels.values() if one.turn == turn]
        if entry.kind == "fact":
            return [one for one in own if self._states(entry, one)]
        if entry.kind == "plan":
            days = (entry.about, None)
            plans = (one for one in own if one.kind == "plan")
            return [one for one in plans if (one.when and str(one.when.date())) in days]
        if entry.kind == "instruction":
            own = [one for one in own if one.kind == "instruction"]
        return [one for one in own if _holds(entry.words, one)]

    def _turn_of(self, entry: Entry) -> int:
        """A short citation is the start of an id that no earlier event shares."""
        if entry.event not in self._cited:
            turns = (turn for event, turn in self._turns.items() if event.startswith(entry.event))
            self._cited[entry.event] = next(turns, _NO_TURN) if entry.event else _NO_TURN
        return self._cited[entry.event]

    def _states(self, entry: Entry, label: Label) -> bool:
        if label.kind not in ("fact", "instruction") or not _agree(entry.words, label.value):
            return False
        own, is_users = entry.about, entry.about.startswith("user ")
        if is_users != (label.subject == "user"):
            return False
        if not is_users and not _words(own) & self._names_of(label.subject):
            return False
        spaced = f" {own}".replace(" ", "_")
        # "sister name" is no name of the user's.
        is_bare_name = spaced in ("_name", "_user_name") or (
            not is_users and spaced.endswith("_name")
        )
        strict = [
            one for one in _STRICT if spaced.endswith(f"_{one}") and (one != "name" or is_bare_name)
        ]
        if not strict:
            return (
                label.predicate not in ("name", "instruction", "lives_in", "works_at")
                or not is_users
            )
        alike = {one for group in _ALIKE if strict[0] in group for one in group}
        is_free = label.predicate not in _STRICT and _TOPIC_OF.get(strict[0]) == label.topic
        return label.predicate in {strict[0], *alike} or is_free

    def _names_of(self, subject: str) -> set[str]:
        """The words for a person: their name, and what they are to the user."""
        words = _words(subject)
        for one in self._life.labels.values():
            if one.subject == "user" and one.predicate.endswith("_name"):
                both = _words(one.value) | _words(one.predicate.removesuffix("_name"))
                words |= both if both & _words(subject) else set()
        return words.union(*(same for same in _RELATIONS if same & words))

    def _has_ended(self, label: Label) -> bool:
        return self._first[label.number] in self._news

    def _has_passed(self, label: Label) -> bool:
        first = self._first[label.number]
        last = [one for one in self._life.labels.values() if self._first[one.number] == first][-1]
        if label.when is not None:
            return label.when.date() < self._now.date()
        passes = last.passes or label.passes
        return passes is not None and self._life.turns[last.turn].at + passes < self._now

    def _has_news(self, label: Label, shown: Sequence[Entry], beside: Entry) -> bool:
        """Whether what ended it, or anything that has followed from that, is among some entries."""
        waiting = list(self._news.get(self._first[label.number], ()))
        told = {
            one.number for entry in shown if entry is not beside for one in self.labels_in(entry)
        }
        told = {self._first[number] for number in told}
        while waiting:
            news = self._first[waiting.pop().number]
            if news in told:
                return True
            waiting += [one for one in self._news.get(news, ()) if one.number > news]
        return False

    def _is_deserved(self, entry: Entry, stretch: str) -> bool:
        """A mark on an entry covers all its values, and one within a line the last before it."""
        turn = self._turn_of(entry)
        if entry.kind == "turn" and entry.about == "assistant":
            around = (one for one in self._life.labels.values() if abs(one.turn - turn) == 1)
            return any("corrects" in one.links or self._has_ended(one) for one in around)
        own = (one for one in self._life.labels.values() if one.turn == turn and one.kind != "news")
        # A mark may stand before a clause's end, and so cover only the start of a label.
        told = [one for one in own if _holds(stretch, one) or _agree(stretch, one.quote)]
        ends = {one.number: _end_of(one.value, stretch) for one in told}
        if last := max(ends.values(), default=0):
            least = 1 if stretch == entry.words else last
            told = [one for one in told if ends[one.number] >= least]
        return bool(told) and all(self._has_ended(one) or self._has_passed(one) for one in told)


def _end_of(value: str, text: str) -> int:
    """Where a value last ends in a text, or 0."""
    start = text.casefold().rfind(value.casefold()) if value else -1
    return start + len(value) if start >= 0 else 0


def _words(text: str) -> set[str]:
    return set(re.findall(r"\d+(?:[.,:]\d+)+|[^\W_]+", text.casefold()))


def _agree(one: str, other: str) -> bool:
    ours, theirs = _words(one), _words(other)
    return bool(ours and theirs) and len(ours & theirs) >= _MOSTLY * min(len(ours), len(theirs))


def _holds(words: str, label: Label) -> bool:
    """Whether some of a turn's words have a label's value, or most of its quote and of that."""
    value, said = _words(label.value), _words(words)
    quoted = value & _words(label.quote)
    # One of the orders in a sentence is an order too.
    has_its_value = label.kind == "instruction" or len(quoted & said) >= _MOSTLY * len(quoted)
    return bool(value and value <= said) or (has_its_value and _agree(words, label.quote))
