"""Ask a memory about a life, and gather the figures over several."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any, NamedTuple

from everwhen import Memory
from everwhen_evals import contexts
from everwhen_evals.assistant.life import Life, Prompt
from everwhen_evals.assistant.lives import end_of, tell
from everwhen_evals.assistant.real import Conversation
from everwhen_evals.assistant.truth import Truth
from everwhen_evals.entries import entries
from everwhen_evals.report import percent, shares


class Outcome(NamedTuple):
    """A context for one prompt. Only everwhen's `has_entries`, and so facts and marks."""

    prompt: Prompt
    context: str
    has_entries: bool = True

    @property
    def is_fresh(self) -> bool:
        """Whether it states no stale value as a fact. A dated quotation states none."""
        needed = [one for group in self.prompt.must for one in group]
        shown = entries(self.context) if self.has_entries else []
        stated = (one.plain for one in shown if one.kind not in ("turn", "quotation"))
        return not any(
            contexts.has_any(one, self.prompt.stale) and not contexts.has_any(one, needed)
            for one in stated
        )

    @property
    def is_sufficient(self) -> bool:
        """Whether it is fresh, and holds all that is needed with no mark on it."""
        plain = self.context
        if self.has_entries:
            plain = "\n".join(one.plain for one in entries(self.context))
        return self.is_fresh and all(contexts.has_any(plain, one) for one in self.prompt.must)


@dataclass
class Tally:
    """One system over some lives. `faults` has a line for each thing that it got wrong."""

    outcomes: list[Outcome] = field(default_factory=list)
    standing: Counter[str] = field(default_factory=Counter)
    facts: Counter[str] = field(default_factory=Counter)
    ended: Counter[str] = field(default_factory=Counter)
    essentials: list[bool] = field(default_factory=list)
    marks: list[bool] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)

    def ask(self, memory: Memory, life: Life, turns: dict[str, int], budget: int) -> None:
        """Put a life's prompts to a memory, and judge all that it says."""
        now = end_of(life)
        truth = Truth(life, turns, now)
        asked = [
            Outcome(one, memory.context(one.text, budget=budget, now=one.now, profile=True).text)
            for one in life.prompts
        ]
        standing = entries(memory.context(budget=budget, now=now, profile=True).standing)
        shown = [entries(one.context) for one in asked]
        verdicts = {one: truth.verdict(one, standing) for one in standing}
        current = (one for one in memory.facts() if one.predicate != "instruction")
        facts = {
            f"{f.subject} {f.predicate}: {f.value} {f.id}": truth.fact_verdict(f) for f in current
        }
        marks, conveyed = (
            truth.marks(one for found in shown for one in found),
            truth.conveyed(standing),
        )
        fates = truth.ended(
            [(now, standing), *zip((p.now for p in life.prompts), shown, strict=True)]
        )
        self.outcomes += asked
        self.standing.update(verdicts.values())
        self.facts.update(facts.values())
        self.ended.update(fates.values())
        self.essentials += conveyed
        self.marks += marks.values()
        faults = [
            *(
                f"{verdict} entry: {one[2:4]}"
                for one, verdict in verdicts.items()
                if verdict != "true"
            ),
            *(f"{verdict} fact: {one}" for one, verdict in facts.items() if verdict != "true"),
            *(f"undeserved mark: {words}" for (_, words), holds in marks.items() if not holds),
            *(f"plain: {life.labels[n].quote}" for n, fate in fates.items() if fate == "plain"),
            *(
                f"lacks: {e.words}"
                for e, has in zip(life.essentials, conveyed, strict=True)
                if not has
            ),
            *(f"{one.prompt}\n{one.context}\n" for one in asked if not one.is_sufficient),
        ]
        self.faults += [f"{life.name}: {fault}" for fault in faults]

    def figures(self) -> dict[str, Any]:
        """Prompts that need nothing would flatter every system, so they count for tokens alone."""
        needy = [one for one in self.outcomes if one.prompt.kind != "none"]
        idle = [one for one in self.outcomes if one.prompt.kind == "none"]
        figures = {
            "prompts": len(needy),
            "sufficient": shares((one.prompt.kind, one.is_sufficient) for one in needy),
            "mean_tokens": round(fmean(contexts.tokens(one.context) for one in needy), 1),
            "mean_tokens_when_nothing_is_needed": round(
                fmean(contexts.tokens(one.context) for one in idle), 1
            ),
        }
        return figures | self._truth() if self.essentials else figures

    def _truth(self) -> dict[str, Any]:
        ended = self.ended
        return {
            "standing_entries": self.standing.total(),
            "standing_true": percent(self.standing["true"], self.standing.total()),
            "essentials": _share(self.essentials),
            "current_facts": self.facts.total(),
            "facts_true": percent(self.facts["true"], self.facts.total()),
            "marks": len(self.marks),
            "marks_deserved": _share(self.marks),
            "ended_values": ended.total(),
            "ended_shown_as_current": percent(ended["plain"], ended.total()),
            "ended_marked_or_with_news": percent(ended["flagged"], ended.total() - ended["absent"]),
        }


def score_real(memory: Memory, talks: Iterable[Conversation]) -> tuple[dict[str, Any], list[str]]:
    """What each real conversation leaves for later ones, and a line for each that is wrong."""
    quiet, unbidden, read, faults = [], [], [], []
    for life in (one.life for one in talks if not one.is_trained_on):
        scope = memory.scoped(life.name)
        truth = Truth(life, tell(scope, life), end_of(life))
        left = entries(scope.context(now=end_of(life), profile=True).standing)
        if life.labels:
            read.append(any(truth.labels_in(one) for one in left))
        else:
            quiet.append(not left)
            unbidden.append(all(one.kind != "instruction" for one in left))
            faults += [f"{life.name}: {one[2:4]}" for one in left]
    figures = {
        "with_nothing_lasting": len(quiet),
        "leave_no_profile": _share(quiet),
        "leave_no_instruction": _share(unbidden),
        "with_something_lasting": len(read),
        "leave_some_of_it": _share(read),
    }
    return figures, faults


def _share(outcomes: Sequence[bool]) -> float | None:
    return percent(sum(outcomes), len(outcomes))
