"""Find the replies that repeat what a message told."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping

import numpy as np

from everwhen.index.columns import Ints
from everwhen.index.embedding.encoding import Floats
from everwhen.index.scope.scope_index import NO_ROW, ScopeIndex
from everwhen.model.events import REDACTED
from everwhen.process.cached import cached_property
from everwhen.reading.telling import meaning_of, telling_terms
from everwhen.text.english.privacy import ADDRESSES, told_part
from everwhen.text.languages import is_english
from everwhen.text.sentences import split_sentences
from everwhen.text.words import split_words, term_of, terms_of

Texts = Callable[[Iterable[int]], Mapping[int, str]]  # Reads messages, by their rows.

# The weight of a message's words that one sentence must have: in the message's own turn, later and
# said to the person, and later and said of anything.
_IN_ITS_TURN, _TO_THEM, _OF_ANYTHING = 0.45, 0.7, 1.0
_IN_A_LONG_REPLY, _LONG = 2, 80  # So many terms hold some rare word by chance, so it takes more.
_ANY_WORD = 0.15  # Several plain words together tell as much as a rare one.
_SAYS_SOMETHING = 6  # Terms.
_THE_SAME_MEANING, _A_WORD_MEANS = 0.4, 0.2  # A cosine, and what a telling word adds to one.
_NEAR, _OPENING = 6, 4  # Replies after the message, and sentences of its answer.
_MOST_READ, _MOST_COMPARED = 200, 24
_CODE = re.compile(r"(?<!\S)(?=\S{0,80}\d)\S{6,}")
_CAPITALS = re.compile(r"\b[A-Z]{3,4}\b")


def replies_in_turn(index: ScopeIndex, row: int) -> Iterator[int]:
    """All that follows a message until a person speaks again."""
    while (row := int(index.after.values[row])) != NO_ROW and index.records[row].role != "user":
        yield row


def repeating(index: ScopeIndex, row: int, texts: Texts) -> list[int]:
    """The rows of replies, notes and tools' results that give a person's message away."""
    message = texts([row]).get(row, "")
    told, near = _Told(message), _next_replies(index, row)
    own = set(replies_in_turn(index, row))
    unprompted = _unprompted(index, row, told.weights)
    rows = sorted(unprompted, key=lambda one: -told.weight(unprompted[one]))
    read = texts([*own, *near, *rows[:_MOST_READ]])
    questions = {reply: int(index.before.values[reply]) for reply in near}
    asked = texts(one for one in questions.values() if one != NO_ROW)

    def repeats(reply: int) -> bool:
        if reply in own:
            return told.is_in_its_answer(read[reply], index.records[reply].length)
        is_long = index.records[reply].length > _LONG
        terms = unprompted.get(reply, set())
        is_unasked = reply in near and not told.is_named_in(asked.get(questions[reply], ""))
        return told.is_brought_up(read[reply], terms, is_long, is_unasked)

    found = set(filter(repeats, read))
    return sorted(found | _may_have_its_secret(index, own, read) if REDACTED in message else found)


def _may_have_its_secret(index: ScopeIndex, own: set[int], read: Mapping[int, str]) -> set[int]:
    """The model saw what was redacted, and no copy is left to compare its replies with.

    So all of the message's own turn counts, and any later reply with a code that the turn coined.
    """
    words = (word for reply in own for word in _CODE.findall(read.get(reply, "")))
    found, roles = set(own), index.labels["role"]
    for term in {term for word in words for term in terms_of(word) if not term.isalpha()}:
        rows = holders(index, term)
        if len(rows) and rows[0] in own and not roles.is_any(["user", "system"], rows).any():
            found.update(rows[index.labels["kind"].is_any(["message"], rows)].tolist())
    return found


class _Told:
    """What a message tells. Its words are weighed first, and its meaning where they leave doubt."""

    def __init__(self, message: str) -> None:
        # After a mere "thanks", what is told may stand in the question.
        tells = sum(telling_terms(told := told_part(message)).values()) >= _OF_ANYTHING
        self._message, self._text = message, told if tells else message
        self._initials = _initials(self._text)
        self.weights = {t: max(one, _ANY_WORD) for t, one in telling_terms(self._text).items()}
        self._compared = 0

    def weight(self, terms: Iterable[str]) -> float:
        return sum(self.weights[term] for term in terms)

    def is_named_in(self, question: str) -> bool:
        return self.weight(_with_kin(question, self.weights)) >= _TO_THEM

    def is_in_its_answer(self, reply: str, length: int) -> bool:
        # An answer to "is that common?" is about what was told, in whatever words.
        asked = (w for t, w in telling_terms(self._message).items() if t not in self.weights)
        if "?" in self._message and sum(asked) < _IN_ITS_TURN and length >= _SAYS_SOMETHING:
            return True
        shared = self.weight(_with_kin(reply, self.weights)) + self._shortens(reply)
        return shared >= _IN_ITS_TURN or any(
            self._means_it(one, shared) for one in _sentences(reply)[:_OPENING]
        )

    def is_brought_up(self, reply: str, unprompted: set[str], is_long: bool, is_near: bool) -> bool:
        for sentence in _sentences(reply):
            shared = self.weight(_with_kin(sentence, unprompted))
            shared += is_near and self._shortens(sentence)
            to_them = bool(ADDRESSES.search(sentence))
            least = (_TO_THEM if to_them else _OF_ANYTHING) * (_IN_A_LONG_REPLY if is_long else 1)
            may_mean_it = (shared and (to_them or not is_long)) or (
                is_near and (to_them or not is_long)
            )
            if shared >= least or (may_mean_it and self._means_it(sentence, shared)):
                return True
        return False

    def _shortens(self, text: str) -> bool:
        """Whether it has a told phrase's initials, or a rare word cut short: "BPD", "tren"."""
        if not self._initials.isdisjoint(_CAPITALS.findall(text)):
            return True
        rare = [term for term, weight in self.weights.items() if weight == 1]
        clipped = (t for t, weight in telling_terms(text).items() if weight == 1 and len(t) > 3)
        return any(term != one and term.startswith(one) for one in clipped for term in rare)

    def _means_it(self, sentence: str, shared: float) -> bool:
        if not self.weights:  # A message of empty words is near any other such, and tells nothing.
            return False
        self._compared += 1
        if self._compared > _MOST_COMPARED or not is_english(split_words(sentence)):
            return False
        nearness = float(meaning_of(sentence) @ self._meaning)
        return nearness + _A_WORD_MEANS * min(shared, 1) >= _THE_SAME_MEANING

    @cached_property
    def _meaning(self) -> Floats:
        return meaning_of(self._text)


def _initials(text: str) -> set[str]:
    """Of each run of three or four words that are all worth indexing."""
    letters = "".join(word[0].upper() if term_of(word) else " " for word in split_words(text))
    runs = (letters[start : start + size] for start in range(len(letters)) for size in (3, 4))
    return {run for run in runs if run.isalpha() and len(run) > 2}


def _sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in split_sentences(text)]


def _next_replies(index: ScopeIndex, row: int) -> list[int]:
    """The assistant's next few, in any conversation. The message was likely in their prompts."""
    at = index.at.values
    is_later = (at > at[row]) | ((at == at[row]) & (np.arange(len(at)) > row))
    is_reply = index.labels["role"].is_any(["assistant"]) & index.current.values
    rows = np.flatnonzero(is_later & is_reply & index.labels["kind"].is_any(["message"]))
    return list(rows[np.argsort(at[rows], kind="stable")][:_NEAR].tolist())


def holders(index: ScopeIndex, term: str) -> Ints:
    """The rows that hold a term, or one with another ending."""
    found = [index.words.postings(one)[0] for one in (term, *index.words.kin(term))]
    return np.unique(np.concatenate(found))


def _unprompted(index: ScopeIndex, row: int, told: Iterable[str]) -> dict[int, set[str]]:
    """Later replies, each with the message's terms that nobody else had brought up with it."""
    at, threads, kinds, roles = (
        index.at.values,
        index.thread.values,
        *(index.labels[name] for name in ("kind", "role")),
    )
    found: dict[int, set[str]] = {}
    for term in told:
        rows = holders(index, term)
        rows = rows[kinds.is_any(["message"], rows) & (rows != row)]
        is_said = roles.is_any(["user", "system"], rows)
        is_later = (at[rows] > at[row]) | ((at[rows] == at[row]) & (rows > row))
        if (~is_later & ~is_said).any():  # The assistant used the word before it was told.
            continue
        for reply in rows[~is_said & ~np.isin(threads[rows], threads[rows[is_said]])].tolist():
            found.setdefault(reply, set()).add(term)
    return found


def _with_kin(text: str, terms: Iterable[str]) -> set[str]:
    """Those of some terms that a text has, be it with another ending."""
    held = terms_of(text)
    starts = {one[:6] for one in held if one.isalpha()}
    return {term for term in terms if term in held or (len(term) > 5 and term[:6] in starts)}
