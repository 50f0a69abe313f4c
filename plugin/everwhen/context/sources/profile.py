"""The source of the profile: who the person is and what they have asked for, by topic."""

from collections.abc import Iterable
from datetime import datetime

import numpy as np

from everwhen.context.packing import Piece
from everwhen.context.pieces import Shelf
from everwhen.context.rendering import MARKS, PROFILE, Entry, as_phrase
from everwhen.context.sources.plans import plan_pieces
from everwhen.index.columns import Bools
from everwhen.knowledge.links import LinkKind
from everwhen.knowledge.status import CURRENT, OUTDATED, STATUSES
from everwhen.knowledge.table import INSTRUCTION, QUOTATION, hashed
from everwhen.model.times import to_micros
from everwhen.reading.statement import TOPICS, Statement, overlap
from everwhen.recall.plans import Booking
from everwhen.recall.query.view import View
from everwhen.recall.statements import is_overruled
from everwhen.text.english.instructions import HOW_TO_ANSWER
from everwhen.text.english.statements.predicates import ONE_VALUE
from everwhen.text.words import name_key, terms_of

_LONGEST_SENTENCE = 160

# What the newest essential of each topic is worth, and how much less each older one. So after
# years of chat every topic still has its share, and an allergy from the first week is still there.
_WORTH = dict.fromkeys(TOPICS, (78, 4)) | {
    "allergy": (100, 3),
    "identity": (100, 6),
    "home": (100, 12),
    "work": (100, 8),
    "instruction": (100, 4),
    "diet": (92, 6),
    "health": (94, 4),
    "plan": (85, 8),
    "household": (88, 4),
    "people": (84, 4),
}
_PINNED = 1000
_LESS_IF_QUOTED, _LESS_IF_A_DETAIL, _LESS_IF_NOT_ESSENTIAL = 10, 16, 34
_IN_EVERY_PROMPT = 40  # The least worth for that.
# While so few statements are known, each says much. Delicate ones are still not volunteered.
_FEW = 6
_DELICATE = [TOPICS.index(topic) for topic in ("health", "money", "people")]
# Where somebody works comes before their health, and their office hours after it.
_HAVE_DETAILS = [TOPICS.index(topic) for topic in ("identity", "home", "work")]
_OWN_FIRST = [TOPICS.index(topic) for topic in ("health", "diet")]
_MAIN_PREDICATES = [hashed(predicate) for predicate in ONE_VALUE]

_HEADS = {
    "identity": "Who:",
    "home": "Home:",
    "work": "Work:",
    "household": "People:",
    "people": "People:",
    "allergy": "Health:",
    "health": "Health:",
    "diet": "Diet:",
}
_OTHER, _NOTED, _STATED = "Other:", "The assistant noted:", "The application states:"
_LINES = [*dict.fromkeys(_HEADS.values()), _OTHER, _NOTED, _STATED]  # Instructions follow.


def pinned(view: View) -> list[int]:
    """The pinned facts that hold."""
    return list(np.flatnonzero(view.held & (view.account.keys.pinned > 0)).tolist())


def people(view: View) -> int:
    """How many people have spoken, the unnamed user among them."""
    labels = view.index.labels
    if len(labels["speaker"].codes) < 2:
        return 1
    spoke = labels["role"].is_any(["user"]) & view.index.current.values
    return len(np.unique(labels["speaker"].values[spoke]))


def is_welcome(view: View, now: datetime) -> Bools:
    """A profile leaves out a state that has passed by itself, and what is not to be brought up."""
    keys = view.account.keys
    fades = np.zeros(len(keys.fades), np.int64)
    np.maximum.at(fades, view.account.first, keys.fades * view.account.is_valid)
    welcome: Bools = (fades > to_micros(now)) & ~view.withheld
    return welcome


def profile(
    shelf: Shelf, plans: list[Booking], now: datetime, most: int, is_standing: bool
) -> list[list[Piece]]:
    """The most needed first. What `is_standing` in every prompt leaves out the least."""
    view = shelf.view
    worth = _worth(view, shelf.is_own, now, most, is_standing)
    found = [(worth[number], pieces) for number, pieces in entries(shelf, worth).items()]
    first, step = _WORTH["plan"]
    found += [(first - step * n, pieces) for n, pieces in enumerate(plan_pieces(shelf, plans))]
    return [pieces for _, pieces in sorted(found, key=lambda pair: -pair[0])]


def entries(shelf: Shelf, numbers: Iterable[int]) -> dict[int, list[Piece]]:
    """Each statement as a short entry on its topic's line, and then any later word on it."""
    view, account = shelf.view, shelf.view.account
    later = {number: _later_word(view, number) for number in numbers}
    rows = {number: _row(view, number) for number in later}
    news_rows = [int(view.messages[one]) for found in later.values() for one in found]
    pieces = shelf.pieces(dict.fromkeys([*rows.values(), *news_rows]))
    relations = {
        name_key(account[number].value): relation.replace("_", " ")
        for number in later
        if (relation := account[number].names)
    }
    made = {}
    for place, (number, row) in enumerate(rows.items()):
        if (piece := pieces.get(row)) is None:
            continue
        said, status = account[number], STATUSES[view.status[number]]
        line = f"{_words(said, piece, relations)} {piece.hit.citation}{MARKS[status]}"
        beside = []
        for one in later[number]:
            if news := pieces.get(int(view.messages[one])):
                words = account[one].text[:_LONGEST_SENTENCE]
                line += f', later "{words}" ({news.setting.day[:7]}) {news.hit.citation}'
                beside.append(news._replace(part=words, made=Entry(PROFILE, (0, 0), "")))
        head = as_phrase(_head(said, shelf.is_own))
        # Instructions go oldest first, so that the later of two has the last word.
        rank = said.said if said.kind == "instruction" else place - len(rows) * said.pinned
        order = (_LINES.index(head) if head in _LINES else len(_LINES) + hashed(head) % 997, rank)
        part = None if piece.hit.kind == "fact" else said.clause
        entry = Entry(PROFILE, order, as_phrase(line), head)
        made[number] = [piece.with_status(status)._replace(part=part, made=entry), *beside]
    return made


def _worth(view: View, is_own: bool, now: datetime, most: int, is_standing: bool) -> dict[int, int]:
    keys, is_fact, is_quoted = view.account.keys, _facts(view, is_own), _quotations(view)
    is_listed = (is_fact | is_quoted) & is_welcome(view, now)
    is_wanted = keys.is_essential + keys.is_noted > 0
    if np.count_nonzero(is_listed) <= _FEW:
        is_wanted |= ~np.isin(keys.topic, _DELICATE)
    if is_standing:  # A remark, a possession or an acquaintance's affair is seldom worth a place.
        is_a_trait = is_fact & (keys.subject == keys.speaker) & (keys.predicate != hashed("owns"))
        is_listed &= is_wanted | is_a_trait | is_overruled(view)
    numbers = np.flatnonzero(is_listed)
    # Each sort of statement, the newest first.
    is_detail = np.isin(keys.topic, _HAVE_DETAILS) & ~np.isin(keys.predicate, _MAIN_PREDICATES)
    # The person's own health goes before their people's, though not before their allergies.
    is_detail |= np.isin(keys.topic, _OWN_FIRST) & (keys.subject != hashed("user")) & is_fact
    sorts = (keys.topic * 8 + is_detail * 4 + keys.is_essential * 2 + is_fact)[numbers]
    order = np.lexsort((-keys.part[numbers], -keys.seq[numbers], -keys.said[numbers], sorts))
    numbers, sorts = numbers[order], sorts[order]
    first, step = np.array([_WORTH[topic] for topic in TOPICS])[keys.topic[numbers]].T
    worth = first - step * (np.arange(len(numbers)) - sorts.searchsorted(sorts))
    worth -= _LESS_IF_QUOTED * (~is_fact & (keys.is_noted == 0))[numbers]
    worth -= _LESS_IF_NOT_ESSENTIAL * (keys.is_essential[numbers] == 0)
    worth -= _LESS_IF_A_DETAIL * is_detail[numbers]
    worth += _PINNED * keys.pinned[numbers]
    best = np.argsort(-worth, kind="stable")
    best = best[(is_wanted[numbers] | (worth >= _IN_EVERY_PROMPT) | (not is_standing))[best]][:most]
    return {
        number: value
        for value, number in zip(worth[best].tolist(), numbers[best].tolist(), strict=True)
        if is_fact[number] or not _repeats_a_fact(view, number, is_standing)
    }


def _facts(view: View, is_own: bool) -> Bools:
    keys = view.account.keys
    facts: Bools = view.held & view.visible[view.known.rows]
    # In a chat among several people, nobody but the user instructs the assistant.
    is_alone = people(view) == 1
    may_instruct = is_own & (is_alone | (keys.subject == hashed("user")))
    facts &= (keys.kind != INSTRUCTION) | may_instruct
    return facts


def _quotations(view: View) -> Bools:
    """What was said that no fact holds."""
    keys = view.account.keys
    is_quoted = ((keys.kind == QUOTATION) & (keys.is_lasting > 0)) | is_overruled(view)
    stands = view.account.leads & (view.status != OUTDATED) & view.visible[view.messages]
    quotations: Bools = is_quoted & stands & (keys.speaker != 0)
    return quotations


def _repeats_a_fact(view: View, number: int, is_standing: bool) -> bool:
    """Whether a quotation has a changed value or, where room is short, any of its topic."""
    table = view.known.table
    start = table[number].text_start + table[number].text.find(table[number].clause)
    clause = (start, start + len(table[number].clause))
    return any(
        view.status[other] != CURRENT
        or (is_standing and table[other].gives_value and table[other].topic == table[number].topic)
        for other in view.statements_at(int(view.messages[number]))
        if other != number and overlap(table[other].span, clause)
    )


def _row(view: View, number: int) -> int:
    """A fact's own, or else that of the message that is quoted."""
    return int((view.known.rows if view.held[number] else view.messages)[number])


def _later_word(view: View, number: int) -> list[int]:
    """The last sentence that casts doubt on a statement, unless it has been said again since."""
    last = view.account.keys.said[view.account.sayings(number)[-1]]
    if view.account.keys.pinned[number]:  # What was said against a pin has its own entry.
        return []
    bearing = (n for n in view.later(number, LinkKind.BEARS_ON) if _is_akin(view, number, n))
    later = [*bearing, *view.later(number, LinkKind.DOUBTS)]
    shown = (one for one in later if view.visible[view.messages[one]])
    return [one for one in shown if view.account.keys.said[one] >= last][-1:]


def _is_akin(view: View, number: int, later: int) -> bool:
    """A suspicion is not worth every prompt, unless the two share a word or a changeable topic."""
    said, news = view.account[number], view.account[later]
    shared = terms_of(said.value or said.clause) & terms_of(news.text)
    is_on_it = said.topic == news.topic and (said.topic != "instruction" or news.op == "end")
    return bool(shared - HOW_TO_ANSWER) or is_on_it


def _head(said: Statement, is_own: bool) -> str:
    if said.kind == "instruction" and not is_own:
        return "A shared memory has the instruction:"
    if said.kind == "instruction":
        return f"{'The user' if said.subject == 'user' else said.subject} asked earlier:"
    by_origin = {"application": _STATED, "assistant": _NOTED}
    return by_origin.get(said.origin) or _HEADS.get(said.topic, _OTHER)


def _words(said: Statement, piece: Piece, relations: dict[str, str]) -> str:
    month = f" ({piece.setting.day[:7]})"
    if said.kind == "instruction":
        return f'"{said.value}"'
    if piece.hit.kind != "fact" or said.origin == "assistant":
        needs_no_name = said.origin == "assistant" or said.speaker == "user"
        who = "" if needs_no_name else f"{said.speaker} said "
        return f'{who}"{said.clause}"{month}'
    if said.names and said.subject == "user" and said.origin != "application":
        return f"{said.names.replace('_', ' ')} {said.value}"
    relation = relations.get(name_key(said.subject))
    whose = said.subject + (f" ({relation})" if relation and said.subject[-1] != ")" else "")
    is_timeless = said.predicate == "name" or said.names
    return f"{whose} {said.predicate.replace('_', ' ')}: {said.value}{'' if is_timeless else month}"
