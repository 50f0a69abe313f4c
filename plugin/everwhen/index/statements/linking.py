"""Add statements to a scope, and work out which earlier ones each ends, corrects or follows."""

import math
import re
from collections.abc import Iterator
from functools import partial

import numpy as np
from rapidfuzz import fuzz

from everwhen.index.analysis.passages import Claim
from everwhen.index.embedding.encoding import Floats
from everwhen.index.facts.fact_index import topic_of
from everwhen.index.heads.network import bars, replaced_by
from everwhen.index.scope.scope_index import NO_ROW, ScopeIndex
from everwhen.index.scope.statement_table import Noted, Statement
from everwhen.index.statements import people
from everwhen.index.statements.plans import note_plans
from everwhen.model.times import PAUSE
from everwhen.text.english.remarks import HAS_AMOUNT, denies
from everwhen.text.english.statements.people import relation_of
from everwhen.text.english.statements.predicates import EXCLUSIVE_DIETS, INSTRUCTION, ONE_VALUE
from everwhen.text.words import count_terms, name_key

_LOOK_BACK = 2000  # Statements.
_RIVALS = 8
_SHARED_WORD = 0.3  # What one word in common adds to a likeness, if it is in no other statement.
_CORRECTED = 1.5
_TYPO = 55  # The ratio from which one value may be a slip for another.
_RECENT_TURNS = 4
_LASTING = 0.3  # From this sureness a statement can replace another, or be replaced.
_SURE, _SLOPE, _WITHDRAWN = 1.1, 0.4, 0.7


def link(index: ScopeIndex, row: int, statement: Statement, gist: Floats) -> None:
    """Add one statement of the message, or of the stated instruction, in a row."""
    table, record = index.statements, index.records[row]
    terms = _terms(statement.text) - _terms(" ".join(when for _, when in statement.plans))
    noted = Noted(statement, len(table.all), row, record.at, terms)
    if record.claim is not None:
        noted.fact_rows.append(row)
    else:
        _Linker(index, noted, gist).run()
    table.add(noted, gist)


def _terms(words: str | None) -> frozenset[str]:
    return frozenset(count_terms(words or "")[0])


def _is_same(one: str | None, other: str | None) -> bool:
    """As "Kestrel" and "Kestrel Labs" are."""
    ours, theirs = _terms(one), _terms(other)
    return bool(ours and theirs) and (ours <= theirs or theirs <= ours)


class _Linker:
    def __init__(self, index: ScopeIndex, noted: Noted, gist: Floats) -> None:
        self._index, self._noted, self._statement = index, noted, noted.statement
        self._record = index.records[noted.row]
        self._speaker = self._record.speaker or "user"
        table = index.statements
        self._likeness = np.zeros(len(table.all), np.float32)
        with np.errstate(invalid="ignore"):  # BLAS can raise the flag on numbers that it discards.
            self._likeness[-_LOOK_BACK:] = table.gists[-_LOOK_BACK:] @ replaced_by(gist)
        for term in noted.terms:
            if 0 < len(holders := table.by_term.get(term, ())) < _RIVALS:
                self._likeness[holders] += _SHARED_WORD / (1 + len(holders))

    def run(self) -> None:
        kinds, noted = self._statement.kinds, self._noted
        start, end = self._statement.span
        by_rules = self._index.claims_of(self._record.event_id)
        noted.fact_rows += [row for row, claim in by_rules if start <= claim.span[0] < end]
        claims = [
            one._replace(
                subject=people.subject_of(self._index, self._speaker, one, self._statement.claims)
            )
            for one in self._statement.claims
        ]
        note_plans(self._index, noted, self._likeness)
        if "correction" in kinds:
            claims = self._correct(claims)
        made = [self._add(one) for claim in claims for one in self._resolved(claim, by_rules)]
        for _, claim in by_rules:
            people.learn_name(self._index, self._speaker, claim)
        # A claim that ends a value, or gives the only one, has said what it replaces.
        if "correction" not in kinds and all(one.op == "add" for one in made):
            self._follow(made)

    def _add(self, claim: Claim) -> Claim:
        self._noted.fact_rows.append(self._index.add_claim(self._noted.row, claim))
        people.learn_name(self._index, self._speaker, claim)
        return claim

    def _held(self, claim: Claim) -> list[Claim]:
        """The earlier claims that gave a value to the same topic, the latest first."""
        records = (
            self._index.records[row] for row in self._index.facts.topics.get(topic_of(claim), ())
        )
        earlier = sorted((one for one in records if one.seq < self._record.seq), reverse=True)
        return [one.claim for one in earlier if one.claim and one.claim.states]

    def _resolved(self, claim: Claim, by_rules: list[tuple[int, Claim]]) -> Iterator[Claim]:
        """The claim in the spelling that its value already has, unless the rules have made it."""
        for _, other in by_rules if claim.instead_of is None else ():
            overlaps = other.span[0] < claim.span[1] and claim.span[0] < other.span[1]
            is_known = topic_of(other) == topic_of(claim) and (
                claim.op in ("doubt", "set") and other.states
            )
            if is_known or (
                overlaps and other.states == claim.states and claim.predicate != INSTRUCTION
            ):
                return
        held = self._held(claim)
        if claim.op == "doubt":
            if held and not (
                _terms(held[0].value) & self._noted.terms and "ends" not in self._statement.kinds
            ):
                yield claim
            return
        same = next((one for one in held if _is_same(one.value, claim.value)), None)
        if claim.op == "end":
            yield from [claim._replace(value=same.value)] if same else []
            return
        is_new = claim.instead_of or claim.predicate == INSTRUCTION or same is None
        if not is_new and same and (claim.op == "set" or _terms(claim.value) <= _terms(same.value)):
            claim = claim._replace(value=same.value)
        if claim.predicate == "diet" and name_key(claim.value or "") in EXCLUSIVE_DIETS:
            others = {name_key(one.value or "") for one in held} - {name_key(claim.value or "")}
            yield from (claim._replace(op="end", value=d) for d in sorted(others & EXCLUSIVE_DIETS))
        yield claim

    def _earlier(self, bar: float) -> Iterator[Noted]:
        """The same speaker's standing statements that are so alike, the likeliest first."""
        index, passing = self._index, np.flatnonzero(self._likeness >= bar)
        for number in passing[np.argsort(-self._likeness[passing], kind="stable")].tolist():
            one = index.statements.all[number]
            is_open = one.replaced_by is None and index.current.values[one.row]
            is_ours = index.records[one.row].speaker == self._record.speaker
            if is_open and is_ours and one.at <= self._noted.at and one.row != self._noted.row:
                yield one

    def _stated_by(self, rows: list[int]) -> list[Claim]:
        claims = (self._index.records[row].claim for row in rows)
        return [claim for claim in claims if claim and claim.states]

    def _about(self, claim: Claim, op: str, **changes: str | None) -> Claim:
        """A claim of this statement on an earlier claim's topic."""
        at, span = self._noted.at, self._statement.span
        made = Claim(op, claim.subject, claim.predicate, claim.value, at, said=at, span=span)
        return made._replace(**changes)  # type: ignore[arg-type]

    def _follow(self, made: list[Claim]) -> None:
        """Find what this replaces. The surer it is news, the less alike the two need be."""
        statement = self._statement
        if statement.sureness < _LASTING and "!instruction" not in statement.kinds:
            return
        bar = bars()["replaces"] * (_SURE - _SLOPE * math.log(max(statement.changes, 0.02)))
        is_withdrawal = "!instruction" in statement.kinds
        is_order = INSTRUCTION in statement.kinds
        for earlier in self._earlier(bar * (_WITHDRAWN if is_withdrawal and not is_order else 1)):
            stated, kinds = self._stated_by(earlier.fact_rows), earlier.statement.kinds
            orders = [claim for claim in stated if claim.predicate == INSTRUCTION]
            if (
                earlier.statement.sureness < _LASTING
                or earlier.followed_by
                or ("!instruction" in kinds and not orders)
            ):
                continue
            if orders and not (is_withdrawal or is_order):
                continue
            if ("health" in kinds) != ("health" in statement.kinds) and not is_withdrawal:
                continue
            if not orders and is_withdrawal and self._likeness[earlier.number] < bar:
                continue
            earlier.followed_by = self._noted
            if orders and (is_withdrawal or is_order):
                earlier.replaced_by = self._noted
                for claim in orders:
                    self._add(self._about(claim, "end"))
            elif "ends" in statement.kinds:
                for claim in filter(partial(self._casts_doubt, made), stated):
                    self._add(
                        self._about(claim, "doubt", value=statement.text, instead_of=claim.value)
                    )
            return

    def _casts_doubt(self, made: list[Claim], claim: Claim) -> bool:
        """The speaker's home and work have outputs of their own, and names seldom change."""
        if claim.subject != self._speaker and _terms(claim.subject).isdisjoint(self._noted.terms):
            return False
        is_kept = claim.predicate in ONE_VALUE if claim.subject == self._speaker else False
        is_restated = any(_is_same(one.value, claim.value) for one in made)
        names_somebody = (
            relation_of(claim.predicate)
            and not (_terms(claim.predicate) | _terms(claim.value)) & self._noted.terms
        )
        return not (
            is_kept
            or is_restated
            or names_somebody
            or (
                claim.predicate == "allergic_to"
                and _terms(claim.value).isdisjoint(self._noted.terms)
            )
        )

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
        new = next((c for c in own if c.states and (not right or _is_same(c.value, right))), None)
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
            said = [one for one in said if _terms(wrong) <= one.terms]
            if earlier := max(said, key=lambda one: self._likeness[one.number], default=None):
                earlier.replaced_by = earlier.replaced_by or self._noted
        if old is None or old.value is None:
            return claims
        rest = [one for one in claims if one is not new and not _is_same(one.value, old.value)]
        if new is not None:
            return [
                *rest,
                self._about(old, old.op, value=new.value, instead_of=old.value)._replace(
                    span=new.span
                ),
            ]
        if right and wrong and _terms(wrong) < _terms(old.value):  # Only a part was wrong.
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
            return next((one for one in rivals if _is_same(one.value, wrong)), None)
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
        is_bare = len(self._noted.terms - _terms(right)) <= 3
        return alike[0] if new is None and len(stated) == len(alike) == 1 and is_bare else None

    def _mistaken_row(self) -> int:
        """The message that had it wrong, be it the assistant's."""
        index, recent = self._index, self._recent()
        if wrong := _terms(self._statement.wrong):
            held = [index.words.postings(term)[0] for term in wrong]
            rows = held[0]
            for more in held[1:]:
                rows = np.intersect1d(rows, more)
            rows = rows[(rows < self._noted.row) & index.labels["kind"].is_any(["message"], rows)]
            if len(rows):
                return max(
                    map(int, rows[-_LOOK_BACK:]), key=lambda row: (self._likely(row, recent), row)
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
