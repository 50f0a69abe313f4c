"""The commands that list what a store holds: scopes, sessions, messages and upcoming."""

from typing import Annotated

import typer

from everwhen import Memory
from everwhen_cli import terminal
from everwhen_cli.listing import print_messages
from everwhen_cli.store import AsJson, StoreOptions, on_store

Last = Annotated[int | None, typer.Option(metavar="N", help="Only the newest so many.")]
Present = Annotated[
    str | None, typer.Option("--now", metavar="TIME", help="Take this time as the present.")
]


@on_store(needs="log")
def scopes(memory: Memory, as_json: AsJson = False) -> None:
    """Print the name of every scope in the store."""
    names = memory.scopes()
    if as_json:
        terminal.result_json(names)
    elif names:
        terminal.verbatim("\n".join(name.replace("\n", "\\n") for name in names))
    else:
        terminal.note("The store has no scopes.")


@on_store(needs="log")
def sessions(memory: Memory, last: Last = None, as_json: AsJson = False) -> None:
    """Print a scope's conversations, oldest first."""
    found = memory.sessions(last=last)
    if as_json:
        terminal.result_json(found)
    elif found:
        moment = terminal.moment
        rows = ((s.name or "-", moment(s.start), moment(s.end), str(s.messages)) for s in found)
        terminal.table(("session", "start", "end", "messages"), rows)
    else:
        terminal.note(f'No conversations in scope "{memory.scope}".')


@on_store(needs="log")
def messages(
    memory: Memory,
    options: StoreOptions,
    session: Annotated[str | None, typer.Option(help="Only this conversation.")] = None,
    last: Last = None,
    as_json: AsJson = False,
) -> None:
    """Print a scope's messages in the order in which they were stored, with their citations."""
    found = memory.events(kind="message", session=session, current=True, last=last)
    if as_json:
        terminal.result_json([{**one.model_dump(), "citation": one.citation} for one in found])
    elif found:
        print_messages(found, options.zone)
    else:
        terminal.note(f'No messages found in scope "{memory.scope}".')


@on_store(needs="statements")
def upcoming(
    memory: Memory,
    options: StoreOptions,
    now: Present = None,
    until: Annotated[
        str | None, typer.Option(metavar="TIME", help="Only what starts by this time.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Print the plans that are still to come, soonest first."""
    found = memory.upcoming(now=now, until=until)
    if as_json:
        terminal.result_json(found)
    elif found:
        rows = ((terminal.moment(plan.when), plan.text, plan.citation) for plan in found)
        terminal.table(("when", "plan", "citation"), rows)
    else:
        terminal.note(f'Nothing is coming up in scope "{memory.scope}".')
    if options.reader == "rules":
        terminal.note("Only the model reads plans. Pass --extract model.")
