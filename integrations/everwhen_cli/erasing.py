"""The commands that erase: forget and prune."""

import sys
from datetime import datetime, timedelta
from typing import Annotated

import typer

from everwhen import Forgotten, InvalidArgumentError, Memory
from everwhen_cli import terminal
from everwhen_cli.listing import cited_line
from everwhen_cli.store import AsJson, StoreOptions, on_store
from everwhen_cli.terminal import counted
from everwhen_cli.withholding import find_request

Yes = Annotated[bool, typer.Option("--yes", "-y", help="Don't ask.")]

_MOST_DAYS = 365_000


@on_store()
def forget(
    memory: Memory,
    id: Annotated[
        list[str] | None, typer.Argument(help="The id or citation of each event to erase.")
    ] = None,
    keep_replies: Annotated[
        bool, typer.Option("--keep-replies", help="Leave the replies that repeat a message.")
    ] = False,
    withheld: Annotated[
        str | None, typer.Option(metavar="ID", help="Erase all that this request withholds.")
    ] = None,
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
    """Erase messages, what is withheld, a conversation, a document or a scope, for good."""
    ids = id or []
    named = sum(target is not None for target in (withheld, session, document))
    if bool(ids) + named + whole_scope != 1:
        raise typer.BadParameter(
            "Name what to forget in one way: ids or citations, --withheld, --session, --document "
            "or --all. Quote a citation, since a shell reads # as a comment."
        )
    if keep_replies and not ids:
        raise typer.BadParameter("It goes only with ids or citations.", param_hint="--keep-replies")
    missing = [one for one in ids if memory.get(one) is None]
    if ids:
        erased = _forget_events(memory, ids, replies=not keep_replies)
    elif withheld is not None:
        erased = Forgotten(memory.forget_withheld(find_request(memory, withheld).id))
    elif session is not None:
        erased = Forgotten(memory.forget_session(session))
    elif document is not None:
        erased = Forgotten(memory.forget_document(document))
    else:
        if not yes and (events := memory.stats().events):
            _confirm(f'Erase scope "{memory.scope}" and its {counted(events, "event")} for good?')
        erased = Forgotten(memory.forget_scope())
    _report(memory, erased, as_json)
    if not erased:
        raise InvalidArgumentError(
            f'Nothing in scope "{memory.scope}" matches, so nothing was erased. '
            "Check the spelling and --scope."
        )
    if missing:
        raise InvalidArgumentError(
            f'Nothing in scope "{memory.scope}" matches {", ".join(missing):.200}. '
            "The rest was erased."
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


def _forget_events(memory: Memory, ids: list[str], *, replies: bool) -> Forgotten:
    results = [memory.forget(one, replies=replies) for one in ids]
    same = dict.fromkeys(citation for one in results for citation in one.same)
    return Forgotten(
        sum(results),
        replies=[citation for one in results for citation in one.replies],
        same=[citation for citation in same if memory.get(citation)],
    )


def _report(memory: Memory, erased: Forgotten, as_json: bool) -> None:
    if as_json:
        terminal.result_json(
            {"erased": int(erased), "replies": erased.replies, "same": erased.same}
        )
        return
    if erased:
        terminal.result(f"Erased {counted(erased, 'event')}.")
    if erased.replies:
        terminal.result(f"Among them, replies that repeated it: {' '.join(erased.replies)}")
    if erased.same:
        terminal.result(("These still say the same, and were not erased:", "yellow"))
    for event in filter(None, map(memory.get, erased.same)):
        terminal.result(cited_line(event.citation, event.text))


def _older(scope: Memory, limit: datetime) -> int:
    return sum(message.at < limit for message in scope.events(kind="message"))


def _confirm(question: str) -> None:
    terminal.console(stderr=True).print(f"{terminal.inert(question)} [y/N] ", end="")
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise InvalidArgumentError("Nothing was erased. Answer y, or pass --yes.")
