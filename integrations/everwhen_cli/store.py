"""Give a command the options that name a store, and hand it that store opened."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from everwhen import Memory, StoreError

Command = Callable[..., None]

_LOG_FILE = "log.db"
_PANEL = "Store"

AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
WordsOnly = Annotated[
    bool,
    typer.Option("--words-only", help="Use no encoder, and download none.", rich_help_panel=_PANEL),
]


def _open(
    *,
    store: Annotated[
        str,
        typer.Option(
            envvar="EVERWHEN_STORE", help="A folder or a postgresql:// URL.", rich_help_panel=_PANEL
        ),
    ] = "memory",
    scope: Annotated[
        str | None,
        typer.Option(help='The user, team or project, if not "default".', rich_help_panel=_PANEL),
    ] = None,
    words_only: WordsOnly = False,
    chroma_url: Annotated[
        str | None, typer.Option(help="A Chroma server for the vectors.", rich_help_panel=_PANEL)
    ] = None,
) -> Memory:
    named = "default" if scope is None else scope
    if words_only:
        return Memory(store, scope=named, embedder=None, chroma_url=chroma_url)
    return Memory(store, scope=named, chroma_url=chroma_url)


def on_store(*, create: bool = False, encoder: bool = True) -> Callable[[Command], Command]:
    """Replace a command's first parameter, a Memory, with the options that open one.

    Only a command marked `create` makes a missing store, and one without `encoder` loads none.
    """
    shared = inspect.signature(_open).parameters

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def run(**arguments: Any) -> None:
            options = {name: arguments.pop(name) for name in shared}
            options["words_only"] |= not encoder
            if not create:
                _require(options["store"])
            with _open(**options) as memory:
                # A view, so that `--scope default` means that scope and not the whole store.
                whole = options["scope"] is None
                command(memory if whole else memory.scoped(memory.scope), **arguments)

        parameters = [*list(inspect.signature(command).parameters.values())[1:], *shared.values()]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    return decorate


def _require(location: str) -> None:
    folder = Path(location).expanduser()
    # A URL, or a file where the folder should be, is for Memory to judge.
    if "://" in location or folder.is_file() or (folder / _LOG_FILE).exists():
        return
    raise StoreError(
        f"There is no store at {folder.absolute()}. Name one with --store or EVERWHEN_STORE, "
        "or make one with `everwhen add` or `everwhen import`."
    )
