"""The ranking signals. Each is one small function, and its weight is in weights.json.

Signals about neighbours measure only what these add to a passage's own match, so a passage that
has no neighbours loses nothing by it.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from everwhen.model.times import FOREVER
from everwhen.recall.rank.candidates import in_periods, saturate
from everwhen.recall.rank.evidence import BEFORE, OWN, TWO_BEFORE, Evidence
from everwhen.text.english.remarks import ASKS, FIRST_PERSON, HAS_AMOUNT, TELLS_TIME

Values = NDArray[Any]
Signal = Callable[[Evidence], Values | None]  # None: it does not apply to this question.


def words(e: Evidence) -> Values:
    """BM25 of the passage, against the best candidate's."""
    return _relative(e.bm25[OWN])


def coverage(e: Evidence) -> Values:
    """The share of the question's rare words that the passage holds."""
    return np.asarray(e.coverage[OWN])


def words_before(e: Evidence) -> Values:
    """Asked words that only the two turns before hold: an answer follows its topic."""
    return np.asarray(e.weigh(e.counts[:, TWO_BEFORE : OWN + 1].max(axis=1) > 0) - e.coverage[OWN])


def words_window(e: Evidence) -> Values:
    """BM25 of the passage with two turns on either side."""
    window = saturate(e.counts.sum(axis=1), e.lengths.sum(axis=0), 5 * e.usual_length)
    return _relative(e.weigh(window))


def speaker(e: Evidence) -> Values | None:
    """The question names who said it. Of several that it names, the first counts most."""
    if not (named := e.search.speakers):
        return None
    return (e.is_a("speaker", named[0]) + 1.0 * e.is_a("speaker", *named)) / 2


def reply(e: Evidence) -> Values | None:
    """An assistant or a tool said it, and the question does not ask what they said."""
    return None if e.question.about_reply else _is_reply(e)


def asked_reply(e: Evidence) -> Values | None:
    """An assistant or a tool said it, and the question asks what they said."""
    return _is_reply(e) if e.question.about_reply else None


def date(e: Evidence) -> Values | None:
    """It was said in, or just after, a time that the question names."""
    periods = _closed_periods(e)
    return in_periods(e.index, periods, e.rows) if periods else None


def date_told(e: Evidence) -> Values | None:
    """It tells of a time that the question names, as "yesterday" does a day later."""
    if not (periods := _closed_periods(e)):
        return None
    start, end = e.index.told_from.values[e.rows], e.index.told_to.values[e.rows]
    return np.asarray(np.any([(start < to) & (end > from_) for from_, to in periods], axis=0))


def asks_when(e: Evidence) -> Values | None:
    """The question asks when, and the passage names a time."""
    return e.has(TELLS_TIME) if e.question.asks_when else None


def asks_amount(e: Evidence) -> Values | None:
    """The question asks how many or how much, and the passage holds a number."""
    return e.has(HAS_AMOUNT) if e.question.asks_amount else None


def words_new(e: Evidence) -> Values:
    """Asked words that it brings into the conversation, and that the two turns before lack."""
    return e.weigh((e.counts[:, OWN] > 0) & ~e.counts[:, :OWN].any(axis=1))


def pasted(e: Evidence) -> Values:
    """A very long message from a person is pasted text, which matches much by chance."""
    return np.asarray(np.log(np.maximum(e.lengths[OWN] / 50, 1)) * e.is_a("role", "user"))


def session_coverage(e: Evidence) -> Values:
    """The share of the question's rare words that its session or document holds."""
    return e.weigh(e.search.session_counts[:, e.threads] > 0)


def first_person(e: Evidence) -> Values:
    """Its speaker talks about themselves."""
    return e.has(FIRST_PERSON)


def is_question(e: Evidence) -> Values:
    """It ends in a question mark."""
    return e.has(ASKS)


def answers(e: Evidence) -> Values:
    """It follows a question that holds asked words."""
    return np.asarray(e.has(ASKS, BEFORE) * e.coverage[BEFORE])


def opening(e: Evidence) -> Values:
    """It comes early in its session, where people bring their news."""
    return np.asarray(1 / (1 + e.index.turn_number.values[e.rows] // 2) - 1)


def meaning(e: Evidence) -> Values:
    """The cosine between the question's vector and the passage's."""
    return np.asarray(e.cosine[OWN])


def meaning_around(e: Evidence) -> Values:
    """The mean cosine of the two turns on either side, or its own where there are none."""
    return np.asarray(np.where(e.present, e.cosine, e.cosine[OWN]).mean(axis=0))


def meaning_session(e: Evidence) -> Values:
    """The best cosine in its session."""
    return e.best_in_session(e.cosine[OWN])


def tokens(e: Evidence) -> Values:
    """Each asked token's best match, capped: something for every token beats much for a few."""
    return e.weigh_tokens(np.minimum(e.by_token[:, OWN], 0.5))


def tokens_asked(e: Evidence) -> Values:
    """The token match of the question that it answers."""
    return np.asarray(e.by_sentence[BEFORE] * e.has(ASKS, BEFORE))


def tokens_echo(e: Evidence) -> Values:
    """The turn before matches too, so this one may only be repeating it."""
    return e.weigh_tokens(e.by_token[:, BEFORE])


def like_the_best(e: Evidence) -> Values | None:
    """It resembles the best matches of other sessions, as one instance of a thing does another."""
    encoded = e.slots[OWN] >= 0
    if e.search.meaning is None or encoded.sum() < 2:
        return None
    vectors, threads = e.search.meaning.table.vectors(e.slots[OWN][encoded]), e.threads[encoded]
    votes = np.exp(13 * e.by_sentence[OWN][encoded]) * (threads[:, None] != threads)
    likeness = (np.einsum("id,jd->ij", vectors, vectors) * votes).sum(axis=1)
    likeness /= np.maximum(votes.sum(axis=1), 1e-9)
    values = np.zeros(len(e.rows))
    values[encoded] = likeness - likeness.mean()
    return values


def tokens_sentence(e: Evidence) -> Values:
    """Each asked token's best match among the tokens of its best sentence."""
    return np.asarray(e.by_sentence[OWN])


def tokens_before(e: Evidence) -> Values:
    """What the two turns before add to the token match."""
    return e.weigh_tokens(e.by_token[:, TWO_BEFORE : OWN + 1].max(axis=1) - e.by_token[:, OWN])


def tokens_session(e: Evidence) -> Values:
    """The token match when each asked token may match in any candidate of the session."""
    return e.weigh_tokens(e.best_in_session(e.by_token[:, OWN].T).T)


def _is_reply(e: Evidence) -> Values:
    # A note that an assistant saved by itself answers nobody, and tools bring facts of their own.
    return np.asarray(
        (e.is_a("role", "assistant") + 0.5 * e.is_a("role", "tool")) * e.present[BEFORE]
    )


def _closed_periods(e: Evidence) -> list[tuple[int, int]]:
    return [(start, end) for start, end in e.question.periods if -FOREVER < start < end < FOREVER]


def _relative(values: Values) -> Values:
    return values / max(float(values.max(initial=0)), 1e-9)


_ALWAYS: tuple[Signal, ...] = (
    *(words, words_window, speaker, reply, asked_reply, date, date_told, asks_when, asks_amount),
    *(is_question, opening, pasted),
)
_WORDS = (*_ALWAYS, coverage, words_before, words_new, session_coverage, answers, first_person)
_VECTORS = (*_WORDS, meaning, meaning_around, meaning_session)
_TOKENS = (
    *_ALWAYS,
    *(tokens, tokens_sentence, tokens_before, tokens_asked, tokens_echo, tokens_session),
    like_the_best,
)

# What can be measured depends on the embedder, and each case has weights of its own.
PROFILES: dict[str, dict[str, Signal]] = {
    profile: {signal.__name__: signal for signal in signals}
    for profile, signals in (("words", _WORDS), ("vectors", _VECTORS), ("tokens", _TOKENS))
}
FITTED = [*PROFILES["vectors"] | PROFILES["tokens"]]
