"""The standing part: a dense profile of who the person is and what they have asked for."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from typing import NamedTuple

import numpy as np

from everwhen.index.analysis.passages import Claim
from everwhen.index.scope.statement_table import Booking, Noted, Statement
from everwhen.log.event_log import EventLog
from everwhen.recall.context.packing import Piece
from everwhen.recall.context.pieces import DOUBTED, read_pieces
from everwhen.recall.context.rendering import PLAN, PROFILE, Entry, as_phrase
from everwhen.recall.hits import citation
from everwhen.recall.plans import plan_text, plan_time, to_come
from everwhen.recall.query.view import View
from everwhen.text.english.statements.people import relation_of
from everwhen.text.english.statements.predicates import INSTRUCTION, ONE_VALUE
from everwhen.text.words import name_key, predicate_key

_DAYS_AHEAD = 4
_FEWEST_TERMS = 3  # "Wifi" or "he is" says nothing without its conversation.
_LONGEST_SENTENCE = 160
_SURE = 0.6

# What the first of each sort is worth, and how much less each older one. So after years of chat
# every sort still has its share, and an allergy from the first week is still there.
_WORTH = {
    "pinned": (1000, 0),
    "allergic_to": (100, 3),
    "identity": (100, 6),
    "instruction": (100, 2),
    "diet": (92, 8),
    "health": (88, 5),
    "self": (86, 5),
    "plan": (85, 8),
    "stated": (82, 2),
    "people": (80, 3),
    "constraint": (78, 5),
    "other": (60, 4),
    "dislikes": (55, 6),
    "likes": (50, 6),
    "said": (40, 3),
}
_HINTED = dict.fromkeys(("name", "lives_in", "works_at", "works_as"), "self") | {
    "allergic_to": "allergic_to",
    "diet": "diet",
    "health": "health",
    "relation": "people",
}
_OWN, _OTHERS, _SAID, _ASKED = range(4)  # The order of the lines.


class Item(NamedTuple):
    """A fact's row, or a message's with one of its statements or plans."""

    sort: str
    row: int
    source: Noted | Booking | None = None


def pinned_rows(view: View) -> list[int]:
    """The pinned facts that hold."""
    return [row for row in sorted(view.validity.pinned) if view.visible[row]]


def soon(view: View, now: datetime) -> list[Booking]:
    """The plans of the next few days. Whole days, so that they don't change from turn to turn."""
    found = (
        one
        for one in to_come(view, now)
        if (one.time.start.date() - now.date()).days <= _DAYS_AHEAD
    )
    return [one for one in found if one.time.end - one.time.start <= timedelta(7)]


def profile_items(view: View, plans: list[Booking], is_own: bool) -> list[Item]:
    """All that a profile may hold, the most needed first. Only one's own scope instructs."""
    at = view.index.at.values
    items = [*_facts(view, is_own), *_sentences(view)]
    items.sort(key=lambda one: (at[one.row], view.index.records[one.row][:2]), reverse=True)
    items += [Item("plan", one.noted.row, one) for one in plans]
    older: Counter[str] = Counter()

    def worth(item: Item) -> float:
        first, step = _WORTH[item.sort]
        older[item.sort] += 1
        return first - step * (older[item.sort] - 1)

    return sorted(items, key=worth, reverse=True)


def dense_pieces(log: EventLog, view: View, items: list[Item]) -> list[Piece]:
    """Each item as a short entry, on one line with the others about the same person."""
    pieces = read_pieces(log, view, dict.fromkeys(item.row for item in items))
    claims = {item.row: claim for item in items if (claim := view.index.records[item.row].claim)}
    relations = {
        name_key(claim.value or ""): relation.replace("_", " ")
        for claim in claims.values()
        if (relation := relation_of(predicate_key(claim.predicate)))
    }
    heads: dict[str, tuple[int, str]] = {}
    made = []
    for place, (_, row, source) in enumerate(items):
        if (piece := pieces.get(row)) is None:
            continue
        if isinstance(source, Booking):
            made.append(plan_piece(view, piece, source))
            continue
        if source is not None:
            part, who = source.statement.clause, piece.hit.speaker or "The user"
            line, head, text = _SAID, f"{who} said:", f'"{part}"'
            # Unlike a fact, a sentence may say "now" or "just", so it needs its time.
            text += f" ({piece.setting.day[:7]})" if piece.setting.day else ""
        elif (claim := claims[row]).predicate == INSTRUCTION:
            part, who = None, "The user" if claim.subject == "user" else claim.subject
            line, head, text = _ASKED, f"{who} asked earlier:", f'"{claim.value}"'
        else:
            relation, part = relations.get(name_key(claim.subject)), None
            line, head = _OWN if claim.subject == "user" else _OTHERS, claim.subject
            head += f" ({relation})" if relation and not head.endswith(")") else ""
            text = f"{claim.predicate.replace('_', ' ')}: {claim.value}"
        number, head = heads.setdefault(name_key(head), (len(heads), as_phrase(head)))
        # Instructions go oldest first, so that the later of two has the last word.
        order = (
            line + number / (len(items) + 1),
            int(piece.hit.at.timestamp()) if line == _ASKED else place,
        )
        cited = as_phrase(
            f"{text} [{piece.hit.citation}]{_doubt(view, row) if source is None else ''}"
        )
        made.append(replace(piece, part=part, made=Entry(PROFILE, order, cited, head)))
    return made


def plan_piece(view: View, message: Piece, booking: Booking) -> Piece:
    """A plan's line, which gives its date in full."""
    start, length = plan_time(view, booking), booking.time.end - booking.time.start
    when = f"{start:%a} {start.date()}"
    if length > timedelta(1):
        when = f"{start.date()} to {(start + length - timedelta(1)).date()}"
    when += "" if length else f" {start:%H:%M}"
    text = plan_text(booking)[: 3 * _LONGEST_SENTENCE]
    line = as_phrase(f"[{message.hit.citation}] coming up, {when}: {text}")
    return replace(message, part=text, made=Entry(PLAN, (start.timestamp(), message.place), line))


def is_standing(view: View, noted: Noted) -> bool:
    """Whether a statement is in sight, and nothing has overridden it or any of its facts."""
    if not view.visible[noted.row] or (noted.replaced_by and view.has_seen(noted.replaced_by.row)):
        return False
    claims = ((row, view.index.records[row].claim) for row in noted.fact_rows)
    windows = [view.validity.window_of.get(row) for row, claim in claims if claim and claim.states]
    return all(
        window and window.end > view.moment and window.doubted_by is None for window in windows
    )


def _facts(view: View, is_own: bool) -> Iterator[Item]:
    index = view.index
    speakers = index.labels["speaker"]
    rows = np.flatnonzero(view.visible & index.labels["kind"].is_any(["fact"])).tolist()
    for row in rows:
        claim = index.records[row].claim
        assert claim is not None
        sort = "pinned" if row in view.validity.pinned else _sort(claim)
        if claim.predicate == INSTRUCTION:
            # In a chat among several people, nobody but the user instructs the assistant.
            is_user = claim.subject == "user" or len(speakers.codes.keys() - {None}) == 1
            if not (is_own and is_user) or index.records[row].turn:
                continue
        if not (claim.predicate == "owns" and _is_followed(view, row)):
            yield Item(sort, row)


def _sort(claim: Claim) -> str:
    predicate = predicate_key(claim.predicate)
    if predicate in ("allergic_to", "instruction", "diet", "health", "likes", "dislikes"):
        return predicate
    if predicate in ONE_VALUE and claim.subject == "user":
        return "identity"
    return "people" if relation_of(predicate) else "stated" if claim.said is None else "other"


def _is_followed(view: View, row: int) -> bool:
    index = view.index
    said = index.statements.of_row.get(index.first_row[index.records[row].event_id], ())
    return any(
        one.followed_by and view.has_seen(one.followed_by.row)
        for one in said
        if row in one.fact_rows
    )


def _sentences(view: View) -> Iterator[Item]:
    """What was said that no fact holds."""
    for noted in view.index.statements.all:
        said, kinds = noted.statement, noted.statement.kinds
        if "lasting" not in kinds or not {"instruction", "!instruction"}.isdisjoint(kinds):
            continue
        is_bare = len(noted.terms) < _FEWEST_TERMS and not said.hints
        if is_bare or len(said.clause) > _LONGEST_SENTENCE:
            continue
        claims = (view.index.records[row].claim for row in noted.fact_rows)
        if any(one and one.states for one in claims) and not (said.hints or "constraint" in kinds):
            continue
        later = noted.followed_by
        is_last = not (later and "ends" in later.statement.kinds and view.has_seen(later.row))
        if is_standing(view, noted) and (is_last or "health" in kinds):
            yield Item(_sentence_sort(said), noted.row, noted)


def _sentence_sort(said: Statement) -> str:
    if said.sureness < _SURE or "correction" in said.kinds:
        return "said"
    sorts = [_HINTED.get(one, "other") for one in said.hints]
    sorts += [kind for kind in ("health", "constraint", "people") if kind in said.kinds]
    return max(
        sorts, key=_WORTH.__getitem__, default="other" if "identity" in said.kinds else "said"
    )


def _doubt(view: View, row: int) -> str:
    for one in (view.index.records[doubt] for doubt in view.doubts(row)):
        words = (one.claim and one.claim.value) or ""
        return f' ({DOUBTED}: "{words[:_LONGEST_SENTENCE]}" [{citation(one)}])'
    return ""
