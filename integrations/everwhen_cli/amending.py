"""The commands that put a statement right, and erase nothing: end, correct and retract."""

from typing import Annotated

import typer

from everwhen import Fact, InvalidArgumentError, Memory, Statement
from everwhen_cli import terminal
from everwhen_cli.store import AsJson, on_store

StatementId = Annotated[str, typer.Argument(help="An id, as `statements` or `history` prints it.")]


@on_store(needs="statements")
def end(
    memory: Memory,
    id: StatementId,
    at: Annotated[
        str | None, typer.Option(metavar="TIME", help="When it ended, if not now.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Say that a statement was true and is over. Its message stays."""
    found = _find(memory, id)
    memory.end(found.id, at=at)
    if as_json:
        terminal.result_json({"ended": found})
    else:
        terminal.result(f"Ended: {_words(found)}")


@on_store(needs="statements")
def correct(
    memory: Memory,
    id: StatementId,
    value: Annotated[
        str, typer.Argument(help="The right value. For a plan or a quotation, the whole sentence.")
    ],
    as_json: AsJson = False,
) -> None:
    """Put the right value in a statement's place and time. Its message stays."""
    found = _find(memory, id)
    right = memory.correct(found.id, value)
    if as_json:
        terminal.result_json({"corrected": found, "citation": right.citation})
    else:
        terminal.result(f"Corrected: {_words(found)}")
        terminal.result(f"Now: {terminal.one_line(right.text)}  ", (right.citation, "cyan"))


@on_store(needs="statements")
def retract(memory: Memory, id: StatementId, as_json: AsJson = False) -> None:
    """Say that a statement was never true. Its message stays, and what it replaced holds again."""
    found = _find(memory, id)
    memory.retract(found.id)
    if as_json:
        terminal.result_json({"retracted": found})
    else:
        terminal.result(f"Retracted: {_words(found)}")


def _find(memory: Memory, id: str) -> Fact | Statement:
    known: list[Fact | Statement] = [*memory.history(), *memory.statements()]
    for one in known:
        if one.id == id.strip():
            return one
    raise InvalidArgumentError(
        f'No statement in scope "{memory.scope}" has the id {id!r:.80}. '
        "`everwhen statements` and `everwhen history` print each id in their last column."
    )


def _words(found: Fact | Statement) -> str:
    if isinstance(found, Statement):
        return terminal.one_line(found.text)
    return terminal.one_line(f"{found.subject} {found.predicate} {found.value}")
