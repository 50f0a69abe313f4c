"""Answer "what did we talk about then?" with a digest of just that span."""

import heapq
import math
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from everwhen.context.packing import Piece
from everwhen.context.pieces import Shelf
from everwhen.index.columns import Ints
from everwhen.model.times import DAY, FOREVER, Clock
from everwhen.reading.model.requests import Purpose
from everwhen.recall.query.conversations import pointed_at
from everwhen.recall.query.question import Question, period_of
from everwhen.recall.query.request import Request
from everwhen.recall.query.terms import rarity
from everwhen.recall.query.view import View
from everwhen.text.english import calendar
from everwhen.text.english.conversations import Conversations, find_conversations, topic_words
from everwhen.text.english.dates import NamedTime, find_times
from everwhen.text.english.questions import (
    ASKS_A_DETAIL,
    ASKS_THE_TOPIC,
    EARLIER_TODAY,
    NAMES_A_RANGE,
    RECAP,
    SMALL_TALK,
    SPEECH,
    VAGUE,
)
from everwhen.text.english.scanning import compiled, either, lowered
from everwhen.text.words import count_terms, split_words, term_of

_MOST_READ = 400  # Of a longer span, so many messages are read, evenly spread.
_SHORTEST, _LONGEST_REPLY = 140, 200  # Characters.
_LINE = 35  # What a line's citation and speaker cost, in characters.
_HOURS = DAY // 6
_NO_TOPIC = SMALL_TALK | SPEECH | VAGUE | RECAP | {"between", "starting", "ending", "far"}


class Span(NamedTuple):
    """Some conversations of the time from `start` until `end`, or all of it but its `gaps`."""

    conversations: Conversations | None
    start: int = -FOREVER
    end: int = FOREVER
    gaps: tuple[tuple[int, int], ...] = ()


def asked_span(question: Question, request: Request, purpose: Purpose | None) -> Span | None:
    """What a request for a recap is about. None for any other, and for one that has a topic."""
    speaks = not (SPEECH | RECAP).isdisjoint(question.words)
    is_likely = bool(purpose and purpose.kinds["recap"] > (0.25 if speaks else 0.5))
    if not (is_likely or speaks or {"we", "about"}.intersection(question.words)):
        return None
    text = question.text
    if not (_times(text, request) or find_conversations(text)):
        text = EARLIER_TODAY.sub("today", text)
    pointed, times = find_conversations(text), _times(text, request)
    if pointed and any(one.span[0] < pointed.span[1] < one.span[1] for one in times):
        pointed = None  # "Our chats 4 March to 10 March" names no fourth chat.
    for start, end in [one.span for one in (pointed, *times) if one]:
        text = text[:start] + "," * (end - start) + text[end:]
    is_likely |= bool(times and ASKS_THE_TOPIC.match(text))
    rest = [word for word in split_words(text) if term_of(word) and word not in _NO_TOPIC]
    if rest and (not is_likely or set(rest).intersection(topic_words(text))):
        return None
    if rest and not (speaks or pointed) and ASKS_A_DETAIL.match(text):
        return None
    if pointed and len(times) == 1 and _is_counted_within(pointed, times[0], question.text):
        return Span(pointed, *period_of(times[0]))
    if pointed and (pointed.first != -1 or not times):
        return Span(pointed)
    if times and (speaks or is_likely):
        periods = list(map(period_of, times))
        starts, ends = (
            [end for end in side if abs(end) != FOREVER] for side in zip(*periods, strict=True)
        )
        if len(times) > 1:  # "From May 8 up to May 25", however it is put.
            starts, ends = (
                [period_of(times[0]._replace(relation="in"))[0]],
                [period_of(times[-1]._replace(relation="in"))[1]],
            )
        if len(times) > 1 and not NAMES_A_RANGE.search(question.text):  # "On May 8 and May 25".
            periods.sort()
            gaps = tuple((before[1], after[0]) for before, after in pairwise(periods))
            return Span(None, periods[0][0], max(end for _, end in periods), gaps)
        if len(times) == 1 and periods[0][1] - periods[0][0] <= _HOURS:
            starts = [periods[0][0] - _HOURS]  # Nobody counts the hours since they spoke.
        return Span(None, min(starts, default=-FOREVER), max(ends, default=FOREVER))
    return (
        Span(Conversations(-1, -1, (0, 0)))
        if is_likely and purpose and purpose.kinds["recap"] > 0.7
        else None
    )


def digest(shelf: Shelf, request: Request, span: Span, characters: int) -> tuple[str, list[Piece]]:
    """A remark if the span is empty, and its messages so ordered as to cover its topics soon."""
    view, index = shelf.view, shelf.view.index
    if span.conversations:
        chosen = pointed_at(view, request, span.conversations, span.start, span.end)
        rows = np.concatenate([np.empty(0, np.int64), *(one.rows for one in chosen)])
    else:
        is_inside = (index.at.values >= span.start) & (index.at.values < span.end)
        for start, end in span.gaps:
            is_inside &= (index.at.values < start) | (index.at.values >= end)
        rows = np.flatnonzero(is_inside & view.latest & index.labels["kind"].is_any(["message"]))
    if not len(rows):
        return f"Nothing was said {_in_words(span, request)}.", []
    rows = rows[view.visible[rows] & index.labels["role"].is_any(["user", "assistant"], rows)]
    rows = rows[np.lexsort((rows, index.at.values[rows]))]
    is_own = index.labels["role"].is_any(["user"], rows)
    own, replies = (rows[is_own], rows[~is_own]) if is_own.any() else (rows, rows[:0])
    pieces = shelf.pieces([*_spread(own), *_spread(replies)[-_MOST_READ // 4 :]])
    size = max(characters // max(len(own), 1) - _LINE, _SHORTEST)
    first = _by_news(view, [pieces.pop(row) for row in _spread(own) if row in pieces], size)
    # Where things were left is in the last reply, so replies go from the end.
    rest = [one._replace(size=max(size, _LONGEST_REPLY)) for one in reversed(pieces.values())]
    return "", [*first[:3], *rest[:1], *first[3:], *rest[1:]]


def _times(text: str, request: Request) -> list[NamedTime]:
    """In a request for a recap every time is past, and a bare "May" is a month."""
    found = find_times(text, request.now, "past")
    for month in compiled(rf"\b{either(calendar.MONTHS)}\b(?! i\b)").finditer(lowered(text)):
        is_listed = lowered(text[: month.start()]).endswith((" and ", ", "))
        if not found or (is_listed and all(one.span[1] <= month.start() for one in found)):
            named = find_times(f"in {month[0]}", request.now, "past")
            found += [one._replace(span=month.span()) for one in named]
    return found


def _is_counted_within(pointed: Conversations, time: NamedTime, text: str) -> bool:
    """In "our first chat in March" the time says where to count. In "session 9, in March" not."""
    between = lowered(text[pointed.span[1] : time.span[0]]).strip()
    follows = pointed.span[1] <= time.span[0] and between in ("", "in", "of")
    return follows and abs(pointed.first) == 1


def _spread(rows: Ints) -> list[int]:
    return list(
        rows[
            np.unique(np.linspace(0, len(rows) - 1, min(len(rows), _MOST_READ)).astype(int))
        ].tolist()
    )


def _by_news(view: View, pieces: list[Piece], size: int) -> list[Piece]:
    """Each conversation's richest message first, then always the one with the most new words."""
    index = view.index
    terms = [set(count_terms(one.hit.text[:2000])[0]) for one in pieces]
    spread = Counter(term for held in terms for term in held)
    worth = {
        term: rarity(index.size, len(index.words.postings(term)[0])) * math.log1p(count)
        for term, count in spread.items()
    }
    covered: set[str] = set()
    sittings: Counter[object] = Counter()

    def sitting(one: Piece) -> object:
        return one.hit.session, one.setting.day

    def gain(n: int) -> float:
        news = sorted((worth[term] for term in terms[n] - covered), reverse=True)[:8]
        return sum(news) / (1 + sittings[sitting(pieces[n])]) ** 2

    waiting, ordered = sorted((-gain(n), n) for n in range(len(pieces))), []
    while waiting:
        _, n = heapq.heappop(waiting)
        if waiting and (entry := (-gain(n), n)) > waiting[0]:
            heapq.heappush(waiting, entry)
            continue
        words = [
            w for w in split_words(pieces[n].hit.text[:2000]) if term_of(w) in terms[n] - covered
        ]
        focus = " ".join(sorted(words, key=lambda word: -worth[term_of(word)])[:8])
        ordered.append(pieces[n]._replace(size=size, focus=focus or " ", day_matters=True))
        covered |= terms[n]
        sittings[sitting(pieces[n])] += 1
    return ordered


def _in_words(span: Span, request: Request) -> str:
    if span.conversations:
        return "in such a conversation"
    clock = Clock(request.now.tzinfo)
    first, last = (
        abs(end) < FOREVER - 1 and clock.local(end).date() for end in (span.start, span.end - 1)
    )
    if first and last:
        return f"on {first}" if first == last else f"from {first} to {last}"
    return f"since {first}" if first else f"up to {last}"
