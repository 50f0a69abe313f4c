"""The commands that ask the memory: recall, context, facts, history and statements."""

from typing import Annotated, Any, cast

import typer

from everwhen import Context, Fact, Memory
from everwhen_cli import terminal
from everwhen_cli.listing import cited_line, print_facts, print_hits, print_statements
from everwhen_cli.store import AsJson, StoreOptions, on_store
from everwhen_cli.where import Where, conditions

AsOf = Annotated[str | None, typer.Option(metavar="TIME", help="What was true at this time.")]
KnownAt = Annotated[
    str | None, typer.Option(metavar="TIME", help="What the memory had been told by this time.")
]
Now = Annotated[
    str | None, typer.Option(metavar="TIME", help='Anchors words like "last week" in the query.')
]
AlsoRead = Annotated[
    list[str] | None, typer.Option(metavar="SCOPE", help="A further scope to search. Repeatable.")
]
Subject = Annotated[str | None, typer.Argument(help="Only this subject, such as user.")]
Predicate = Annotated[str | None, typer.Argument(help="Only this predicate, such as lives_in.")]


@on_store()
def recall(
    memory: Memory,
    options: StoreOptions,
    query: Annotated[str, typer.Argument(help="A question, or some words.")],
    k: Annotated[int, typer.Option("-k", "--k", help="The most hits to print.")] = 10,
    explain: Annotated[
        bool, typer.Option("--explain", help="Show each signal's share of a hit's score.")
    ] = False,
    now: Now = None,
    as_of: AsOf = None,
    known_at: KnownAt = None,
    where: Where = None,
    also_read: AlsoRead = None,
    as_json: AsJson = False,
) -> None:
    """Print the best hits for a query, with their citations."""
    hits = memory.recall(query, k=k, **_narrowing(now, as_of, known_at, where, also_read))
    if as_json:
        terminal.result_json(hits)
    elif hits:
        print_hits(hits, options.zone, explain=explain)
    else:
        terminal.note(f'Nothing found in scope "{memory.scope}".')


@on_store()
def context(
    memory: Memory,
    options: StoreOptions,
    query: Annotated[
        str | None, typer.Argument(help="A question. Without one, the standing part alone.")
    ] = None,
    budget: Annotated[int, typer.Option(help="The most tokens to use.")] = 1000,
    profile: Annotated[
        bool, typer.Option("--profile", help="Add the standing part, within the same budget.")
    ] = False,
    no_gate: Annotated[
        bool, typer.Option("--no-gate", help="Fill the budget, whatever is asked.")
    ] = False,
    explain: Annotated[
        bool,
        typer.Option("--explain", help="Say on stderr why each line is there, and others are not."),
    ] = False,
    now: Now = None,
    as_of: AsOf = None,
    known_at: KnownAt = None,
    where: Where = None,
    also_read: AlsoRead = None,
    as_json: AsJson = False,
) -> None:
    """Print cited text for a prompt, or nothing when nothing is relevant."""
    narrowing = _narrowing(now, as_of, known_at, where, also_read)
    asked: Any = {"budget": budget, "profile": profile, "gate": not no_gate, "explain": explain}
    if (found := memory.context(query, **asked, **narrowing)).partial:
        # A command is over before its background jobs have come far.
        with terminal.waiting("Reading new messages. --extract rules does without."):
            memory.flush()
        found = memory.context(query, **asked, **narrowing)
    if as_json:
        terminal.result_json(found)
    elif found:
        terminal.verbatim(found.text)
    else:
        terminal.note(f'Nothing relevant in scope "{memory.scope}".')
    if explain and not as_json:
        _explain(memory, found, budget, also_read or [])


@on_store(needs="statements")
def facts(
    memory: Memory,
    options: StoreOptions,
    subject: Subject = None,
    predicate: Predicate = None,
    as_of: AsOf = None,
    known_at: KnownAt = None,
    as_json: AsJson = False,
) -> None:
    """Print the facts that hold now, or that held at some time."""
    _show(
        memory, options, memory.facts(subject, predicate, as_of=as_of, known_at=known_at), as_json
    )


@on_store(needs="statements")
def history(
    memory: Memory,
    options: StoreOptions,
    subject: Subject = None,
    predicate: Predicate = None,
    known_at: KnownAt = None,
    as_json: AsJson = False,
) -> None:
    """Print every value that has held, oldest first."""
    _show(memory, options, memory.history(subject, predicate, known_at=known_at), as_json)


@on_store(needs="statements")
def statements(
    memory: Memory,
    options: StoreOptions,
    kind: Annotated[
        str | None,
        typer.Option(help="Only one of: fact, instruction, plan, quotation, change, request."),
    ] = None,
    as_of: AsOf = None,
    as_json: AsJson = False,
) -> None:
    """Print all that a profile may draw on, each with its status and sources."""
    found = memory.statements(kind=cast(Any, kind), as_of=as_of)
    if as_json:
        terminal.result_json(found)
    elif found:
        print_statements(found, options.zone)
    else:
        terminal.note(f'No statements found in scope "{memory.scope}".')


def _explain(memory: Memory, found: Context, budget: int, also_read: list[str]) -> None:
    terminal.note(f"\nUsed {found.tokens:,} of {budget:,} tokens.")
    if found.kind:
        terminal.note(f"The kind of request: {found.kind}.")
    if found.signals:
        measures = ", ".join(f"{name} {value:.2f}" for name, value in found.signals.items())
        terminal.note(f"The gate measured: {measures}.")
    for reason in dict.fromkeys(found.reasons.values()):
        terminal.note(f"Shown ({reason}):", style="bold")
        for hit in found.hits:
            if found.reasons.get(hit.citation) == reason:
                terminal.note(cited_line(hit.citation, hit.text))
    if not found.left_out:
        terminal.note("Nothing that was considered was left out.")
    scopes = [memory, *map(memory.scoped, also_read)]
    for reason in dict.fromkeys(found.left_out.values()):
        terminal.note(f"Left out ({reason}):", style="bold")
        for citation in (one for one, why in found.left_out.items() if why == reason):
            event = next(filter(None, (scope.get(citation) for scope in scopes)), None)
            # A chunk's citation says more than its document's first words would.
            text = event.text if event and event.kind != "document" else ""
            terminal.note(cited_line(citation, text))


def _show(memory: Memory, options: StoreOptions, found: list[Fact], as_json: bool) -> None:
    if as_json:
        terminal.result_json(found)
    elif found:
        print_facts(found, options.zone)
    else:
        terminal.note(f'No facts found in scope "{memory.scope}".')


def _narrowing(
    now: Now, as_of: AsOf, known_at: KnownAt, where: Where, also_read: AlsoRead
) -> dict[str, Any]:
    times = {"now": now, "as_of": as_of, "known_at": known_at}
    return {**times, "where": conditions(where), "also_read": also_read or ()}
