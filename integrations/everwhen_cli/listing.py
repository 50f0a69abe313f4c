"""Lay out hits and facts for a person to read."""

from collections.abc import Sequence

from everwhen import Fact, Hit
from everwhen_cli import terminal

_SHOWN_CHARACTERS = 800


def print_hits(hits: Sequence[Hit], *, explain: bool = False) -> None:
    """Each hit's rank, citation, time and origin, with its text indented beneath."""
    for rank, hit in enumerate(hits, 1):
        author = (hit.speaker or hit.role) if hit.kind == "message" else hit.kind
        origin = [terminal.moment(hit.at), author, hit.session]
        terminal.result(
            f"{rank:>2}. ",
            (terminal.one_line(hit.citation), "cyan"),
            ("".join(f"  {terminal.one_line(part)}" for part in origin if part), "dim"),
            ("  outdated" if hit.outdated else "", "yellow"),
        )
        for line in hit.text[:_SHOWN_CHARACTERS].splitlines():
            terminal.result(f"    {line}")
        if (hidden := len(hit.text) - _SHOWN_CHARACTERS) > 0:
            more = terminal.counted(hidden, "more character")
            terminal.result((f"    ({more}; --json prints all)", "dim"))
        if explain:
            _print_signals(hit)


def print_facts(facts: Sequence[Fact]) -> None:
    """A row for each fact, with its window and citation."""
    terminal.table(
        ("subject", "predicate", "value", "from", "until", "citation"),
        (
            (
                fact.subject,
                fact.predicate,
                f"{fact.value} (pinned)" if fact.pinned else fact.value,
                terminal.moment(fact.valid_from),
                terminal.moment(fact.valid_to) if fact.valid_to else "-",
                fact.citation,
            )
            for fact in facts
        ),
    )


def _print_signals(hit: Hit) -> None:
    terminal.result((f"    {hit.score:+8.3f}  score", "bold"))
    for name, share in sorted(hit.signals.items(), key=lambda signal: -abs(signal[1])):
        if share:
            terminal.result((f"    {share:+8.3f}  {name}", "dim"))
