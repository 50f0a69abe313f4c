"""Give a command the options that name a store, and hand it that store opened."""

import functools
import inspect
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from pathlib import Path
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo

import typer

from everwhen import EverwhenError, InvalidArgumentError, Memory, StoreError
from everwhen_cli import terminal

Command = Callable[..., None]
Needs = Literal["log", "statements", "encoder"]

_LOG_FILE = "log.db"
_PANEL = "Store"

AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
WordsOnly = Annotated[
    bool,
    typer.Option("--words-only", help="Use no encoder, and download none.", rich_help_panel=_PANEL),
]


@dataclass(frozen=True, kw_only=True)
class StoreOptions:
    """The options that every command on a store takes."""

    store: Annotated[
        str,
        typer.Option(
            envvar="EVERWHEN_STORE", help="A folder or a postgresql:// URL.", rich_help_panel=_PANEL
        ),
    ] = "memory"
    scope: Annotated[
        str | None,
        typer.Option(help='The user, team or project, if not "default".', rich_help_panel=_PANEL),
    ] = None
    words_only: WordsOnly = False
    chroma_url: Annotated[
        str | None, typer.Option(help="A Chroma server for the vectors.", rich_help_panel=_PANEL)
    ] = None
    timezone: Annotated[
        str | None,
        typer.Option(
            metavar="ZONE",
            help="Such as Europe/Lisbon. Days are counted, read and shown in it.",
            rich_help_panel=_PANEL,
        ),
    ] = None
    extract: Annotated[
        Literal["auto", "model", "rules"],
        typer.Option(
            help="How statements are read. auto is model; rules loads none.",
            rich_help_panel=_PANEL,
        ),
    ] = "auto"

    @property
    def folder(self) -> Path | None:
        """The store's folder, or None for a URL."""
        return None if "://" in self.store else Path(self.store).expanduser().absolute()

    @property
    def zone(self) -> tzinfo:
        """The zone in which times are shown."""
        return UTC if self.timezone is None else ZoneInfo(self.timezone)

    @property
    def reader(self) -> Literal["model", "rules"]:
        """What --extract comes to."""
        return "rules" if self.extract == "rules" else "model"

    def time(self, text: str | None, flag: str) -> datetime:
        """An ISO time as the memory would read it. None is the present."""
        try:
            at = datetime.now(UTC) if text is None else datetime.fromisoformat(text.strip())
            at = at if at.tzinfo else at.replace(tzinfo=self.zone)
            at.astimezone(UTC)
        except (ValueError, OverflowError):
            raise InvalidArgumentError(
                f"{flag} must be an ISO date such as 2025-03-01 or 2025-03-01T14:30:00Z, "
                f"not {text!r:.80}."
            ) from None
        return at


def on_store(*, create: bool = False, needs: Needs = "encoder") -> Callable[[Command], Command]:
    """Replace a command's first parameter, a Memory, with the options that open one.

    Only a command marked `create` makes a missing store. One that needs less than the encoder
    leaves the vectors alone. A parameter named `options` is given the `StoreOptions`.
    """
    shared = inspect.signature(StoreOptions).parameters

    def decorate(command: Command) -> Command:
        own = inspect.signature(command).parameters

        @functools.wraps(command)
        def run(**arguments: Any) -> None:
            options = StoreOptions(**{name: arguments.pop(name) for name in shared})
            if "options" in own:
                arguments["options"] = options
            missing = _missing_folder(options)
            if missing and not create:
                raise StoreError(
                    f"There is no store at {missing}. Name one with --store or EVERWHEN_STORE, "
                    "or make one with `everwhen add` or `everwhen import`."
                )
            with _undone_on_failure(missing) if missing else nullcontext():
                _call(command, options, needs, arguments)

        asked = [one for one in list(own.values())[1:] if one.name != "options"]
        parameters = [*asked, *shared.values()]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    return decorate


def _call(command: Command, options: StoreOptions, needs: Needs, arguments: dict[str, Any]) -> None:
    no_encoder: dict[str, Any] = {"embedder": None}
    with Memory(
        options.store,
        scope="default" if options.scope is None else options.scope,
        chroma_url=options.chroma_url,
        timezone=options.timezone,
        extract="rules" if needs == "log" else options.reader,
        **(no_encoder if options.words_only or needs != "encoder" else {}),
    ) as memory:
        if needs == "statements" and options.reader == "model":
            with terminal.waiting("Reading new messages. --extract rules does without."):
                memory.flush()
        # A view, so that `--scope default` means that scope and not the whole store.
        command(memory if options.scope is None else memory.scoped(memory.scope), **arguments)


def _missing_folder(options: StoreOptions) -> Path | None:
    folder = options.folder
    # A URL, or a file where the folder should be, is for Memory to judge.
    return None if folder is None or folder.is_file() or (folder / _LOG_FILE).exists() else folder


@contextmanager
def _undone_on_failure(folder: Path) -> Iterator[None]:
    """Take away the store that a failing command made, unless it holds anything or is in use."""
    new_folders = [one for one in (folder, *folder.parents) if not one.exists()]
    before = set(folder.glob("*"))
    try:
        yield
    except BaseException:
        with suppress(EverwhenError, OSError):
            if _is_unused(folder):
                (folder / _LOG_FILE).unlink()
                for path in set(folder.glob("*.lock")) - before:
                    path.unlink()
                for path in set(folder.glob("chroma")) - before:
                    shutil.rmtree(path)
                for made in new_folders:
                    made.rmdir()
        raise


def _is_unused(folder: Path) -> bool:
    if not (folder / _LOG_FILE).exists():
        return False
    with Memory(folder, embedder=None) as memory:
        is_empty = not memory.scopes() and not memory.verify().events
    # The last connection to close removes the write-ahead log.
    return is_empty and not (folder / f"{_LOG_FILE}-wal").exists()
