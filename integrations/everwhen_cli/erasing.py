"""The commands that take something back: retract, forget and prune."""

import sys
from datetime import datetime, timedelta
from typing import Annotated

import typer

from everwhen import InvalidArgumentError, Memory
from everwhen_cli import terminal
from everwhen_cli.store import AsJson, StoreOptions, on_store
from everwhen_cli.terminal import counted

Yes = Annotated[bool, typer.Option("--yes", "-y", help="Don't ask.")]

_MOST_DAYS = 365_000


@on_store(needs="statements")
def retract(
    memory: Memory,
    id: Annotated[str, typer.Argument(help="A fact's id, as `history` prints it.")],
    as_json: AsJson = False,
) -> None:
    """Say that a fact was never true. Its message stays, and what it replaced holds again."""
    fact = next((one for one in memory.history() if one.id == id.strip()), None)
    if fact is None:
        raise InvalidArgumentError(
            f'No fact in scope "{memory.scope}" has the id {id!r:.80}. '
            "`everwhen history` prints each fact's id in its last column."
        )
    memory.retract(fact.id)
    if as_json:
        terminal.result_json({"retracted": fact})
    else:
        words = terminal.one_line(f"{fact.subject} {fact.predicate} {fact.value}")
        terminal.result(f"Retracted: {words}")


@on_store()
def forget(
    memory: Memory,
    id: Annotated[str | None, typer.Argument(help="An event's id or citation.")] = None,
    session: Annotated[str | None, typer.Option(help="Erase this conversation.")] = None,
    document: Annotated[
        str | None, typer.Option(metavar="SOURCE", help="Erase every version of this document.")
    ] = None,
    whole_scope: Annotated[
        bool, typer.Option("--all", help="Erase the whole scope, after asking.")
    ] = False,
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """Erase a message, a conversation, a document or a scope, with all that came from it."""
    if sum(target is not None for target in (id, session, document)) + whole_scope != 1:
        raise typer.BadParameter(
            "Name one thing to forget: an id, a citation, --session, --document or --all. "
            "Quote a citation, since a shell reads # as a comment."
        )
    if id is not None:
        erased = memory.forget(id)
    elif session is not None:
        erased = memory.forget_session(session)
    elif document is not None:
        erased = memory.forget_document(document)
    else:
        if not yes and (events := memory.stats().events):
            _confirm(f'Erase scope "{memory.scope}" and its {counted(events, "event")} for good?')
        erased = memory.forget_scope()
    if as_json:
        terminal.result_json({"erased": erased})
    elif erased:
        terminal.result(f"Erased {counted(erased, 'event')}.")
    if not erased:
        raise InvalidArgumentError(
            f'Nothing in scope "{memory.scope}" matches, so nothing was erased. '
            "Check the spelling and --scope."
        )


@on_store(needs="log")
def prune(
    memory: Memory,
    options: StoreOptions,
    older_than: Annotated[
        int | None, typer.Option(metavar="DAYS", min=1, max=_MOST_DAYS, help="The age limit.")
    ] = None,
    before: Annotated[
        str | None, typer.Option(metavar="TIME", help="A time, in place of an age.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Count, and erase nothing.")] = False,
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """Erase old messages, and what came from them, in every scope or only in --scope."""
    if (older_than is None) == (before is None):
        raise typer.BadParameter("Give one limit: --older-than DAYS or --before TIME.")
    limit = options.time(before, "--before") - timedelta(older_than or 0)
    names = memory.scopes() if options.scope is None else [memory.scope]
    with terminal.waiting("Counting"):
        old = {name: count for name in names if (count := _older(memory.scoped(name), limit))}
    what = (
        f"{counted(sum(old.values()), 'message')} dated before {terminal.moment(limit)} "
        f"in {counted(len(old), 'scope')}"
    )
    erased = 0
    if old and not dry_run:
        if not yes:
            _confirm(f"Erase {what} for good?")
        with terminal.waiting("Erasing"):
            erased = sum(memory.scoped(name).forget_before(limit) for name in old)
    if as_json:
        terminal.result_json({"before": limit, "messages": old, "erased": erased})
        return
    if old:
        terminal.table(("scope", "messages"), ((name, str(count)) for name, count in old.items()))
    terminal.result(f"Would erase {what}." if dry_run else f"Erased {what}.")


def _older(scope: Memory, limit: datetime) -> int:
    return sum(message.at < limit for message in scope.events(kind="message"))


def _confirm(question: str) -> None:
    terminal.console(stderr=True).print(f"{terminal.inert(question)} [y/N] ", end="")
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise InvalidArgumentError("Nothing was erased. Answer y, or pass --yes.")
