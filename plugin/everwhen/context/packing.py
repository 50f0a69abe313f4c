"""Fill a token budget with the best hits, and never go over it."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Indel

from everwhen.context.excerpts import excerpt, joined
from everwhen.context.rendering import NOTE, RECALLED, Entry, Setting, entry, render
from everwhen.model.results import Hit, Status
from everwhen.text.english.words import NEGATIONS
from everwhen.text.words import count_terms, split_words

SMALLEST_ENTRY = 10  # Tokens.

_NO_ROOM = "there was no room"
_ALONGSIDE = "another line would be misunderstood without it"
_CHARACTERS_A_TOKEN = 4
_LONG = 700  # Characters. A shorter passage is shown whole or not at all, unless it is the best.
_BEST_SHARE, _OTHER_SHARE = 0.8, 0.2  # Of the budget, for one long passage.
_ASIDE = 300  # Characters, for a reply that the question does not ask about.
_SHORTEST_CUT = 120
_FILLERS = 1  # Terms that a message may have beyond what the profile shows of it.
_LOOSE = 10  # Terms. From this many, one more or fewer still makes a duplicate.


class Piece(NamedTuple):
    """A hit that may go into a context. `place` is its row.

    `part` is the only part of its text to show, `size` the most characters, and `focus` the words
    to keep when it is cut. `made` is its entry, if that is not the usual line. `day_matters` says
    that the same words on another day are no duplicate, as when counting.
    """

    hit: Hit
    cited_in_full: str
    place: int
    setting: Setting
    is_aside: bool = False
    day_matters: bool = False
    part: str | None = None
    size: int | None = None
    focus: str | None = None
    made: Entry | None = None
    reason: str = ""

    @property
    def key(self) -> tuple[str, str]:
        """What the pieces of one hit share."""
        return self.hit.scope, self.hit.id

    @property
    def is_note(self) -> bool:
        """Whether a distiller wrote it of another event, and it has a line of its own."""
        return self.made is None and self.hit.id.partition(".")[0] != self.hit.event_id

    def is_said_in(self, turn: str) -> bool:
        """Whether some of its turn's text says all that a note does."""
        return self.hit.kind == "fact" and self.hit.text.partition(": ")[2] in turn

    def with_status(self, status: Status) -> "Piece":
        """With the status of the part of its hit that is shown."""
        if status == self.hit.status:
            return self
        changed = {"status": status, "outdated": status == "outdated"}
        return self._replace(hit=self.hit.model_copy(update=changed))


class Block(NamedTuple):
    """What a packer took, in the order shown, and the reason for each citation that it did not."""

    text: str = ""
    pieces: Sequence[Piece] = ()
    left_out: Mapping[str, str] = {}


class Packer:
    """Takes groups of pieces, best first, for as long as they fit. `above` is shown already."""

    def __init__(
        self,
        budget: int,
        count_tokens: Callable[[str], int],
        query: str = "",
        opening: str = RECALLED,
        above: Block | None = None,
    ) -> None:
        self._budget = budget
        self._count = count_tokens
        self._query = query
        self._opening = opening
        self._above = f"{above.text}\n" if above and above.text else ""
        self._room = budget - count_tokens(self._above + render([Entry(NOTE, (0, 0), "")], opening))
        self._taken: dict[object, tuple[Entry, Piece | None, int]] = {}  # Each with its cost.
        self._parts: dict[tuple[str, str], list[str]] = {}  # What is shown of each hit.
        self._standing = {
            (one.key, one.part and one.part.rstrip(" .")) for one in (above.pieces if above else ())
        }
        self._told: dict[str, set[str]] = {}  # The terms shown above, of each event.
        for one in above.pieces if above else ():
            words = f"{one.made.head} {one.made.line}" if one.made else ""
            self._told.setdefault(one.hit.event_id, set()).update(count_terms(words)[0])
        self._heads: set[str] = set()
        self._said: list[tuple[object, list[str]]] = []
        self._left_out: dict[str, str] = {}

    @property
    def room(self) -> int:
        """The tokens that are left."""
        return self._room

    def note(self, text: str) -> None:
        """Open the block with a remark of our own."""
        self._keep(text, Entry(NOTE, (0, len(self._taken)), text), None, self._count(text + "\n"))

    def offer(self, group: Sequence[Piece], reason: str) -> None:
        """Take a group's first piece if it fits and is new, and then the rest of the group."""
        for piece in group:
            why = reason if piece is group[0] else _ALONGSIDE
            if not self._is_shown(piece) and (refusal := self._take(piece._replace(reason=why))):
                self._left_out[piece.cited_in_full] = refusal
                if piece is group[0]:
                    return

    def pass_over(self, piece: Piece) -> None:
        """Take note of one whose turn never came."""
        self._left_out.setdefault(piece.cited_in_full, _NO_ROOM)

    def block(self) -> Block:
        """What was taken. A counter need not be additive, so the whole is measured once more."""
        taken = list(self._taken.values())
        while taken:
            text = render((one for one, _, _ in taken), self._opening)
            if self._count(self._above + text) <= self._budget:
                pieces = [piece for _, piece, _ in sorted(taken, key=lambda one: one[0]) if piece]
                return Block(text, pieces, self._left_out)
            taken.pop()
        return Block(left_out=self._left_out)

    def _is_shown(self, piece: Piece) -> bool:
        text = piece.part or piece.hit.text
        if any((piece.key, one) in self._standing for one in (None, text[:_LONG].rstrip(" ."))):
            return True
        if (told := self._told.get(piece.hit.event_id)) and not piece.made and len(text) < _LONG:
            terms = count_terms(text)[0].keys()
            if len(terms - told) <= _FILLERS and terms & told:
                return True
        return any(len(text) <= len(one) and text in one for one in self._parts.get(piece.key, ()))

    def _take(self, piece: Piece) -> str | None:
        """The reason, if it is not taken."""
        if (made := piece.made) is not None:
            joins = made.head in self._heads
            cost = self._count(f"{made.line}; " if joins else f"{made.head} {made.line}\n")
            cost = cost if made.line else 0  # It stands within another's line.
            if cost > self._room:
                return _NO_ROOM
            self._heads.update([made.head] if made.head else ())
            self._keep((piece.key, piece.part), made, piece, cost)
            self._parts.setdefault(piece.key, []).append(piece.part or piece.hit.text)
            return None
        if (fitting := self._fit(piece)) is None:
            return _NO_ROOM
        made, text, cost = fitting
        if self._doubles(piece, text):
            return "it repeats what is shown"
        if piece.hit.kind != "fact" and piece.key not in self._taken and self._repeats(piece, text):
            return "it repeats what is shown"
        shown = piece.with_status(piece.setting.status_of(text))._replace(part=text)
        self._keep(piece.key, made, shown, cost)
        self._room -= self._date_cost(made)
        self._heads.update([made.day] if made.day else ())
        self._parts.setdefault(piece.key, []).append(text)
        return None

    def _doubles(self, piece: Piece, text: str) -> bool:
        """Whether it is a note on a turn that is shown. A turn takes its notes' place."""
        turn = (piece.hit.scope, piece.hit.event_id)
        if piece.is_note:
            return any(piece.is_said_in(shown) for shown in self._parts.get(turn, ()))
        for key, (_, note, cost) in list(self._taken.items()) if piece.key == turn else ():
            if note and note.is_note and note.hit.event_id == turn[1] and note.is_said_in(text):
                self._room += cost
                del self._taken[key]
        return False

    def _keep(self, key: object, made: Entry, piece: Piece | None, cost: int) -> None:
        self._room += self._taken.get(key, (0, 0, 0))[2] - cost
        self._taken[key] = (made, piece, cost)

    def _fit(self, piece: Piece) -> tuple[Entry, str, int] | None:
        """Its line, which takes in whatever is already shown of its hit."""
        hit, whole = piece.hit, piece.part or piece.hit.text
        _, earlier, paid = self._taken.get(piece.key, (None, None, 0))
        is_best, room = not self._said, self._room + paid
        share = self._budget * _CHARACTERS_A_TOKEN * (_BEST_SHARE if is_best else _OTHER_SHARE)
        size = piece.size or (_ASIDE if piece.is_aside and not is_best else max(int(share), _LONG))
        can_shrink = hit.kind != "fact" and (is_best or len(whole) > _LONG)
        if not is_best and room * _CHARACTERS_A_TOKEN < min(len(whole) + 50, _SHORTEST_CUT):
            return None
        if earlier and len(whole) > _LONG:
            return None
        while True:
            text = whole if hit.kind == "fact" else excerpt(whole, piece.focus or self._query, size)
            text = joined(hit.text, [text, earlier.part]) if earlier and earlier.part else text
            place = len(self._taken) if hit.kind == "fact" else piece.place
            made = entry(hit, text, place, piece.setting)
            cost = self._count(made.line + "\n")
            if cost <= (left := room - self._date_cost(made)):
                return made, text, cost
            size = int(min(size, len(text)) * 0.9 * left / max(cost, 1))
            if not can_shrink or earlier or size < (20 if is_best else _SHORTEST_CUT):
                return None

    def _date_cost(self, made: Entry) -> int:
        return 0 if not made.day or made.day in self._heads else self._count(f"{made.day}\n")

    def _repeats(self, piece: Piece, text: str) -> bool:
        """Nearly the same words in the same order, with the same origin, numbers and denial."""
        hit, terms = piece.hit, list(count_terms(text)[0])
        numbers = frozenset(term for term in terms if not term.isalpha())
        negated = not NEGATIONS.isdisjoint(split_words(text))
        day = piece.setting.day if piece.day_matters else None
        origin = (hit.speaker, hit.role, hit.source, hit.outdated, numbers, negated, day)
        slack = int(len(terms) >= _LOOSE)
        for other_origin, other in self._said:
            if other_origin == origin and terms and Indel.distance(terms, other) <= slack:
                return True
        self._said.append((origin, terms))
        return False
