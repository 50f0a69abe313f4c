"""The commands that ask the memory: recall, context, facts and history."""

import json
from contextlib import suppress
from typing import Annotated, Any

import typer

from everwhen import Fact, Memory
from everwhen_cli import terminal
from everwhen_cli.listing import print_facts, print_hits
from everwhen_cli.store import AsJson, on_store

AsOf = Annotated[str | None, typer.Option(metavar="TIME", help="What was true at this time.")]
KnownAt = Annotated[
    str | None, typer.Option(metavar="TIME", help="What the memory had been told by this time.")
]
Now = Annotated[
    str | None, typer.Option(metavar="TIME", help='Anchors words like "last week" in the query.')
]
Where = Annotated[
    list[str] | None,
    typer.Option(
        metavar="FIELD=VALUE",
        help="Match kind, role, speaker, session, source or metadata.KEY. Repeatable.",
    ),
]
AlsoRead = Annotated[
    list[str] | None, typer.Option(metavar="SCOPE", help="A further scope to search. Repeatable.")
]
Subject = Annotated[str | None, typer.Argument(help="Only this subject, such as user.")]
Predicate = Annotated[str | None, typer.Argument(help="Only this predicate, such as lives_in.")]


@on_store()
def recall(
    memory: Memory,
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
        print_hits(hits, explain=explain)
    else:
        terminal.note(f'Nothing found in scope "{memory.scope}".')


@on_store()
def context(
    memory: Memory,
    query: Annotated[
        str | None, typer.Argument(help="A question. Without one, a briefing of current facts.")
    ] = None,
    budget: Annotated[int, typer.Option(help="The most tokens to use.")] = 1000,
    now: Now = None,
    as_of: AsOf = None,
    known_at: KnownAt = None,
    where: Where = None,
    also_read: AlsoRead = None,
    as_json: AsJson = False,
) -> None:
    """Print cited text for a prompt, or nothing when nothing is relevant."""
    narrowing = _narrowing(now, as_of, known_at, where, also_read)
    found = memory.context(query, budget=budget, **narrowing)
    if as_json:
        terminal.result_json(found)
    elif found:
        terminal.verbatim(found.text)
    else:
        terminal.note(f'Nothing relevant in scope "{memory.scope}".')


@on_store(encoder=False)
def facts(
    memory: Memory,
    subject: Subject = None,
    predicate: Predicate = None,
    as_of: AsOf = None,
    known_at: KnownAt = None,
    as_json: AsJson = False,
) -> None:
    """Print the facts that hold now, or that held at some time."""
    _show(memory, memory.facts(subject, predicate, as_of=as_of, known_at=known_at), as_json)


@on_store(encoder=False)
def history(
    memory: Memory,
    subject: Subject = None,
    predicate: Predicate = None,
    known_at: KnownAt = None,
    as_json: AsJson = False,
) -> None:
    """Print every value that has held, oldest first."""
    _show(memory, memory.history(subject, predicate, known_at=known_at), as_json)


def _show(memory: Memory, found: list[Fact], as_json: bool) -> None:
    if as_json:
        terminal.result_json(found)
    elif found:
        print_facts(found)
    else:
        terminal.note(f'No facts found in scope "{memory.scope}".')


def _narrowing(
    now: Now, as_of: AsOf, known_at: KnownAt, where: Where, also_read: AlsoRead
) -> dict[str, Any]:
    times = {"now": now, "as_of": as_of, "known_at": known_at}
    return {**times, "where": _conditions(where or []) or None, "also_read": also_read or ()}


def _conditions(pairs: list[str]) -> dict[str, Any]:
    conditions: dict[str, Any] = {}
    for pair in pairs:
        field, equals, value = pair.partition("=")
        if not equals or field == "metadata":
            raise typer.BadParameter(
                f"{pair!a} should look like session=chat-1 or metadata.topic=travel.",
                param_hint="--where",
            )
        if field.startswith("metadata."):
            key = field.removeprefix("metadata.")
            conditions.setdefault("metadata", {}).setdefault(key, []).extend(_readings(value))
        else:
            conditions.setdefault(field, []).append(value)
    return conditions


def _readings(value: str) -> list[object]:
    """A shell can't tell 7 from "7", so metadata matches as either."""
    with suppress(ValueError, RecursionError):
        if isinstance(parsed := json.loads(value), int | float):
            return [value, parsed]
    return [value]
