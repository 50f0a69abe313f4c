"""Work out what a correction puts right: a fact, a statement, or the assistant's last reply."""

import re

import numpy as np
from rapidfuzz import fuzz

from everwhen.index.analysis.passages import Claim
from everwhen.index.facts.fact_index import topic_of
from everwhen.index.heads.network import bars
from everwhen.index.scope.scope_index import NO_ROW
from everwhen.index.statements.past import LOOK_BACK, Past, is_same, terms_of
from everwhen.model.times import PAUSE
from everwhen.text.english.remarks import HAS_AMOUNT, denies
from everwhen.text.words import name_key

_CORRECTED = 1.5
_TYPO = 55  # The ratio from which one value may be a slip for another.
_RECENT_TURNS = 4


class Corrector(Past):
    """Is given a statement that corrects something."""

    def _correct(self, claims: list[Claim]) -> list[Claim]:
        """Mark what this puts right, and return its claims with the values that they replace."""
        right, wrong = self._statement.right, self._statement.wrong
        row = self._mistaken_row()
        stated = (
            self._stated_by(self._index.rows_of(self._index.records[row].event_id))
            if row != NO_ROW
            else []
        )
        own = [c for _, c in self._index.claims_of(self._record.event_id) if c.states] + claims
        new = next((c for c in own if c.states and (not right or is_same(c.value, right))), None)
        rivals = [
            *(c for c in stated if not new or topic_of(c) == topic_of(new)),
            *(self._held(new) if new else ()),
        ]
        rivals = [
            one
            for one in rivals
            if name_key(one.value or "") != name_key(right or (new and new.value) or "")
        ]
        old = self._mistaken_claim(rivals, new, stated)
        if row != NO_ROW:
            self._supersede(row)
            said = self._index.statements.of_row.get(row, ())
            said = [one for one in said if terms_of(wrong) <= one.terms]
            if earlier := max(said, key=lambda one: self._likeness[one.number], default=None):
                earlier.replaced_by = earlier.replaced_by or self._noted
        if old is None or old.value is None:
            return claims
        rest = [one for one in claims if one is not new and not is_same(one.value, old.value)]
        if new is not None:
            return [
                *rest,
                self._about(old, old.op, value=new.value, instead_of=old.value)._replace(
                    span=new.span
                ),
            ]
        if right and wrong and terms_of(wrong) < terms_of(old.value):  # Only a part was wrong.
            right = re.sub(re.escape(wrong), right.replace("\\", ""), old.value, flags=re.I)
        return [
            *rest,
            self._about(
                old, old.op if right else "void", value=right or None, instead_of=old.value
            ),
        ]

    def _mistaken_claim(
        self, rivals: list[Claim], new: Claim | None, stated: list[Claim]
    ) -> Claim | None:
        right, wrong = self._statement.right, self._statement.wrong
        if wrong:
            return next((one for one in rivals if is_same(one.value, wrong)), None)
        if new is not None and rivals and (new.op == "set" or rivals[0] in stated):
            return rivals[0]
        if not right:
            return None
        slip = max(
            rivals,
            key=lambda one: fuzz.ratio(name_key(one.value or ""), name_key(right)),
            default=None,
        )
        if slip and fuzz.ratio(name_key(slip.value or ""), name_key(right)) >= _TYPO:
            return slip
        # A name can only be put right by a name.
        alike = [one for one in rivals if (one.value or "").isalpha() == right.isalpha()]
        is_bare = len(self._noted.terms - terms_of(right)) <= 3
        return alike[0] if new is None and len(stated) == len(alike) == 1 and is_bare else None

    def _mistaken_row(self) -> int:
        """The message that had it wrong, be it the assistant's."""
        index, recent = self._index, self._recent()
        if wrong := terms_of(self._statement.wrong):
            held = [index.words.postings(term)[0] for term in wrong]
            rows = held[0]
            for more in held[1:]:
                rows = np.intersect1d(rows, more)
            rows = rows[(rows < self._noted.row) & index.labels["kind"].is_any(["message"], rows)]
            if len(rows):
                return max(
                    map(int, rows[-LOOK_BACK:]), key=lambda row: (self._likely(row, recent), row)
                )
        right = self._statement.right
        is_number = any(map(str.isdigit, right))
        if recent and index.records[recent[0]].role == "assistant" and denies(self._statement.text):
            return recent[0]
        if earlier := next(self._earlier(bars()["replaces"] * _CORRECTED), None):
            return earlier.row
        said = (row for row in recent if right and index.records[row].role == "user")
        return next(
            (r for r in said if not is_number or index.records[r].flags & HAS_AMOUNT), NO_ROW
        )

    def _likely(self, row: int, recent: list[int]) -> float:
        alike = (self._likeness[one.number] for one in self._index.statements.of_row.get(row, ()))
        return float(max(alike, default=0)) + 0.3 * (row in recent)

    def _recent(self) -> list[int]:
        """The last few turns of the conversation, which need not have a session."""
        records, row = self._index.records, self._noted.row
        turns = (n for n in range(row - 1, max(row - 40, -1), -1) if records[n].kind == "message")
        ours = [n for n in turns if records[n].session == self._record.session]
        is_near = (
            n for n in ours if self._record.session or self._noted.at - records[n].at < PAUSE
        )
        return list(is_near)[:_RECENT_TURNS]

    def _supersede(self, row: int) -> None:
        self._index.superseded.setdefault(row, []).append(self._noted.row)
