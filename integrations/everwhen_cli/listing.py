"""Lay out hits, messages, facts, statements and what is withheld for a person to read."""

from collections.abc import Sequence
from datetime import UTC, tzinfo

from everwhen import Event, Fact, Hit, Memory, Statement, Withheld
from everwhen_cli import terminal

_SHOWN_CHARACTERS = 800
_HINT_CHARACTERS = 80


def print_hits(hits: Sequence[Hit], zone: tzinfo = UTC, *, explain: bool = False) -> None:
    """Each hit's rank, citation, time and origin, with its text indented beneath."""
    for rank, hit in enumerate(hits, 1):
        author = (hit.speaker or hit.role) if hit.kind == "message" else hit.kind
        origin = [terminal.moment(hit.at, zone), author, hit.session]
        terminal.result(
            f"{rank:>2}. ",
            (terminal.one_line(hit.citation), "cyan"),
            ("".join(f"  {terminal.one_line(part)}" for part in origin if part), "dim"),
            ("" if hit.status == "current" else f"  {hit.status}", "yellow"),
        )
        _print_text(hit.text)
        if explain:
            _print_signals(hit)


def print_messages(messages: Sequence[Event], zone: tzinfo) -> None:
    """Each message's citation, time and origin, with its text indented beneath."""
    for one in messages:
        origin = [terminal.moment(one.at, zone), one.speaker or one.role, one.session]
        origin.append(f"expires {terminal.moment(one.expires, zone)}" if one.expires else None)
        terminal.result(
            (one.citation, "cyan"),
            ("".join(f"  {terminal.one_line(part)}" for part in origin if part), "dim"),
        )
        _print_text(one.text)


def print_facts(facts: Sequence[Fact], zone: tzinfo = UTC) -> None:
    """A row for each fact, with its window, its citation and the id that amends it."""
    terminal.table(
        ("subject", "predicate", "value", "from", "until", "citation", "id"),
        (
            (
                fact.subject,
                fact.predicate,
                f"{fact.value} (pinned)" if fact.pinned else fact.value,
                terminal.moment(fact.valid_from, zone),
                terminal.moment(fact.valid_to, zone) if fact.valid_to else "-",
                fact.citation,
                fact.id,
            )
            for fact in facts
        ),
    )


def print_statements(statements: Sequence[Statement], zone: tzinfo) -> None:
    """A row for each statement, with who read it, its sources and the id that amends it."""
    terminal.table(
        ("said", "kind", "text", "status", "origin", "sources", "id"),
        (
            (
                terminal.moment(one.at, zone),
                one.kind,
                one.text,
                f"{one.status}, withheld" if one.withheld else one.status,
                one.origin,
                " ".join(one.sources),
                one.id,
            )
            for one in statements
        ),
    )


def print_withheld(memory: Memory, requests: Sequence[Withheld], zone: tzinfo) -> None:
    """Each request's id, time and reach, with the start of each event that it hides beneath."""
    for one in requests:
        reach = "withheld unless asked for" if one.unless_asked else "withheld"
        asker = "by the application" if one.origin == "application" else "as asked in chat"
        terminal.result(
            (one.id, "cyan"), (f"  {terminal.moment(one.at, zone)}  {reach}, {asker}", "dim")
        )
        for event in filter(None, map(memory.get, one.sources)):
            terminal.result(cited_line(event.citation, event.text))


def cited_line(citation: str, text: str) -> str:
    """An indented line with a citation and the start of its text."""
    hint = text[:_HINT_CHARACTERS] + "…" * (len(text) > _HINT_CHARACTERS)
    return f"  {terminal.one_line(citation)}  {terminal.one_line(hint)}".rstrip()


def _print_text(text: str) -> None:
    for line in text[:_SHOWN_CHARACTERS].splitlines():
        terminal.result(f"    {line}")
    if (hidden := len(text) - _SHOWN_CHARACTERS) > 0:
        more = terminal.counted(hidden, "more character")
        terminal.result((f"    ({more}; --json prints all)", "dim"))


def _print_signals(hit: Hit) -> None:
    terminal.result((f"    {hit.score:+8.3f}  score", "bold"))
    for name, share in sorted(hit.signals.items(), key=lambda signal: -abs(signal[1])):
        if share:
            terminal.result((f"    {share:+8.3f}  {name}", "dim"))
