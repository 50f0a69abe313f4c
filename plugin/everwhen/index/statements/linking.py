"""Add statements to a scope, and work out which earlier ones each ends, corrects or follows."""

import math
from collections.abc import Iterator
from functools import partial

from everwhen.index.analysis.passages import Claim
from everwhen.index.embedding.encoding import Floats
from everwhen.index.facts.fact_index import topic_of
from everwhen.index.heads.network import bars
from everwhen.index.scope.scope_index import NO_ROW, ScopeIndex
from everwhen.index.scope.statement_table import Noted, Statement
from everwhen.index.statements import people
from everwhen.index.statements.corrections import Corrector
from everwhen.index.statements.past import is_same, terms_of
from everwhen.index.statements.plans import note_plans
from everwhen.text.english.statements.people import relation_of
from everwhen.text.english.statements.predicates import EXCLUSIVE_DIETS, INSTRUCTION
from everwhen.text.words import name_key

_LASTING = 0.3  # From this sureness a statement can replace another, or be replaced.
# How alike a statement must be to be the one replaced, in multiples of the usual bar: so much if
# the change is sure, and more with the logarithms of its doubt and of the number of statements.
_SURE, _SLOPE, _CROWD, _FEW = 1.1, 0.4, 0.2, 5
_NEWS, _MAY_ASK = 0.55, 0.3  # From these probabilities it casts doubt, or may be an instruction.
_RECENT = 20  # Statements that hold a word.
_WITHDRAWN = 0.7  # A withdrawal needs only this share: it must be about some instruction.


def link(index: ScopeIndex, row: int, statement: Statement, gist: Floats) -> None:
    """Add one statement of the message, or of the stated instruction, in a row."""
    table, record = index.statements, index.records[row]
    terms = terms_of(statement.text) - terms_of(" ".join(when for _, when in statement.plans))
    noted = Noted(statement, len(table.all), row, record.at, terms)
    if record.claim is not None:
        noted.fact_rows.append(row)
    else:
        _Linker(index, noted, gist).run()
    table.add(noted, gist)


class _Linker(Corrector):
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
            if one.predicate != INSTRUCTION or not self._answers_a_person()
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
            self._doubt_what_it_names(made)
        if "!instruction" in kinds and self._statement.asks >= _MAY_ASK and not noted.fact_rows:
            self._keep_as_instruction()

    def _doubt_what_it_names(self, made: list[Claim]) -> None:
        """News that names a value and does not state it, as "said bye to Lagos" does."""
        table, noted = self._index.statements, self._noted
        if self._statement.changes < _NEWS or noted.fact_rows:
            return
        numbers = {n for term in noted.terms for n in table.by_term.get(term, ())[-_RECENT:]}
        for earlier in (table.all[number] for number in sorted(numbers)):
            for claim in self._stated_by(earlier.fact_rows):
                is_named = claim.predicate != INSTRUCTION and terms_of(claim.value) <= noted.terms
                is_own = claim.subject == self._speaker and not relation_of(claim.predicate)
                if is_named and is_own and earlier.at < noted.at and self._casts_doubt(made, claim):
                    self._doubt(claim)

    def _doubt(self, claim: Claim) -> None:
        self._add(self._about(claim, "doubt", value=self._statement.text, instead_of=claim.value))

    def _keep_as_instruction(self) -> None:
        """If apologies were never asked for, "stop apologising" withdraws nothing: it asks."""
        if not self._answers_a_person():
            asked = Claim("add", self._speaker, INSTRUCTION, self._statement.clause, self._noted.at)
            self._add(self._about(asked, "add"))

    def _answers_a_person(self) -> bool:
        """What one person tells another to do is no instruction to the assistant."""
        before = int(self._index.before.values[self._noted.row])
        other = self._index.records[before] if before != NO_ROW else self._record
        return other.role == "user" and other.speaker not in (None, self._record.speaker)

    def _add(self, claim: Claim) -> Claim:
        self._noted.fact_rows.append(self._index.add_claim(self._noted.row, claim))
        people.learn_name(self._index, self._speaker, claim)
        return claim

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
                terms_of(held[0].value) & self._noted.terms and self._statement.changes < _NEWS
            ):
                yield claim
            return
        same = next((one for one in held if is_same(one.value, claim.value)), None)
        if claim.op == "end":
            yield from [claim._replace(value=same.value)] if same else []
            return
        is_new = claim.instead_of or claim.predicate == INSTRUCTION or same is None
        if (
            not is_new
            and same
            and (claim.op == "set" or terms_of(claim.value) <= terms_of(same.value))
        ):
            claim = claim._replace(value=same.value)
        if claim.predicate == "diet" and name_key(claim.value or "") in EXCLUSIVE_DIETS:
            others = {name_key(one.value or "") for one in held} - {name_key(claim.value or "")}
            yield from (claim._replace(op="end", value=d) for d in sorted(others & EXCLUSIVE_DIETS))
        yield claim

    def _follow(self, made: list[Claim]) -> None:
        """Find what this replaces. The surer it is news, the less alike the two need be."""
        statement = self._statement
        if statement.sureness < _LASTING and statement.changes < _NEWS:
            return
        is_withdrawal, is_order = "!instruction" in statement.kinds, INSTRUCTION in statement.kinds
        # Among many statements, some stranger is alike by chance. Instructions are always few.
        crowd = 0 if is_withdrawal or is_order else math.log1p(self._noted.number / _FEW)
        doubt = -math.log(max(statement.changes, 0.02))
        bar = bars()["replaces"] * (_SURE + _SLOPE * doubt + _CROWD * crowd)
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
            elif statement.changes >= _NEWS:
                for claim in filter(partial(self._casts_doubt, made), stated):
                    self._doubt(claim)
            return

    def _casts_doubt(self, made: list[Claim], claim: Claim) -> bool:
        """Names seldom change, and neither does an allergy that the statement does not name."""
        if claim.subject != self._speaker and terms_of(claim.subject).isdisjoint(self._noted.terms):
            return False
        is_kept = claim.subject == self._speaker and claim.predicate == "name"
        is_restated = any(is_same(one.value, claim.value) for one in made)
        names_somebody = (
            relation_of(claim.predicate)
            and not (terms_of(claim.predicate) | terms_of(claim.value)) & self._noted.terms
        )
        return not (
            is_kept
            or is_restated
            or names_somebody
            or (
                claim.predicate == "allergic_to"
                and terms_of(claim.value).isdisjoint(self._noted.terms)
            )
        )
