"""The commands that keep something from every answer, list what is so kept, and undo that."""

from typing import Annotated

import typer

from everwhen import InvalidArgumentError, Memory, Withheld
from everwhen_cli import terminal
from everwhen_cli.listing import print_withheld
from everwhen_cli.store import AsJson, StoreOptions, on_store


@on_store(needs="statements")
def withhold(
    memory: Memory,
    options: StoreOptions,
    id: Annotated[str, typer.Argument(help="A statement's id, or a message's id or citation.")],
    unless_asked: Annotated[
        bool, typer.Option("--unless-asked", help="Still answer a request that is about it.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Keep a statement or a message, and the replies that repeat it, out of every answer."""
    request = find_request(memory, memory.withhold(id, unless_asked=unless_asked).id)
    if as_json:
        terminal.result_json(request)
        return
    print_withheld(memory, [request], options.zone)
    terminal.note(
        f"Nothing was erased. `everwhen release {request.id}` undoes this, and "
        f"`everwhen forget --withheld {request.id}` erases it."
    )


@on_store(needs="statements")
def withheld(memory: Memory, options: StoreOptions, as_json: AsJson = False) -> None:
    """Print each request to forget or not to mention something, with what it hides."""
    found = memory.withheld()
    if as_json:
        terminal.result_json(found)
    elif found:
        print_withheld(memory, found, options.zone)
    else:
        terminal.note(f'Nothing is withheld in scope "{memory.scope}".')


@on_store(needs="statements")
def release(
    memory: Memory,
    id: Annotated[str, typer.Argument(help="An id, as `withheld` prints it.")],
    as_json: AsJson = False,
) -> None:
    """Undo a request to withhold, so that what it hid may be used again."""
    request = find_request(memory, id)
    memory.release(request.id)
    if as_json:
        terminal.result_json({"released": request})
    else:
        terminal.result(f"Released {terminal.counted(len(request.sources), 'event')}.")


def find_request(memory: Memory, id: str) -> Withheld:
    """The request to withhold that has an id."""
    for one in memory.withheld():
        if one.id == id.strip():
            return one
    raise InvalidArgumentError(
        f'Nothing in scope "{memory.scope}" is withheld under the id {id!r:.80}. '
        "`everwhen withheld` prints each id at the start of a line."
    )
