"""Commands that look after a store: merge, export, verify, rebuild, compact, stats, fetch-model."""

import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from everwhen import InvalidArgumentError, LocalEmbedder, Memory
from everwhen_cli import terminal
from everwhen_cli.store import AsJson, StoreOptions, on_store
from everwhen_cli.terminal import counted

_COUNTS = ("events", "messages", "documents", "facts", "erased", "vectors", "pending")


@on_store(needs="log")
def merge(
    memory: Memory,
    other: Annotated[str, typer.Argument(help="The scope to take in, such as a guest's.")],
    as_json: AsJson = False,
) -> None:
    """Move another scope's events into --scope, and erase that scope."""
    if other == memory.scope:
        raise InvalidArgumentError(
            f'Scope "{other}" can\'t be merged into itself. Name the one that stays with --scope.'
        )
    exists = other in memory.scopes()
    with terminal.waiting("Merging"):
        moved = memory.merge(other)  # In any case, since it finishes one that was cut off.
    if not exists:
        raise InvalidArgumentError(
            f'There is no scope "{other}": it is misspelt, or was merged or forgotten already. '
            "`everwhen scopes` lists them."
        )
    if as_json:
        terminal.result_json({"moved": moved})
    else:
        terminal.result(f'Moved {counted(moved, "event")} into scope "{memory.scope}".')


@on_store(needs="log")
def export(
    memory: Memory,
    options: StoreOptions,
    file: Annotated[Path | None, typer.Argument(help="Where to write, if not to stdout.")] = None,
    all_scopes: Annotated[
        bool, typer.Option("--all-scopes", help="Write every user's data, as for a backup.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Write one scope, or with --all-scopes every one, as JSON Lines that `import` restores."""
    if all_scopes and options.scope is not None:
        raise typer.BadParameter("It can't be given with --scope.", param_hint="--all-scopes")
    if not all_scopes and options.scope is None and set(memory.scopes()) - {memory.scope}:
        raise InvalidArgumentError(
            "This store has other scopes than the default one, so say which to export: "
            "--scope NAME writes one, and --all-scopes writes every user's data."
        )
    write = partial(memory.export, all_scopes=all_scopes)
    if file is None or file == Path("-"):
        with tempfile.TemporaryDirectory(prefix="everwhen-") as private:
            events = write(copy := Path(private, "export.jsonl"))
            with copy.open("rb") as lines:
                shutil.copyfileobj(lines, sys.stdout.buffer)
        terminal.note(f"Exported {counted(events, 'event')}.")
    elif as_json:
        terminal.result_json({"events": write(file), "file": str(file)})
    else:
        terminal.result(f"Exported {counted(write(file), 'event')} to {file}.")


@on_store(needs="log")
def verify(memory: Memory, as_json: AsJson = False) -> None:
    """Check the hash chain of every scope, or only of --scope. Exit with 1 if one is broken."""
    with terminal.waiting("Verifying"):
        report = memory.verify()
    if as_json:
        terminal.result_json(report)
    elif report.ok:
        checked = f"{counted(report.events, 'event')} in {counted(len(report.heads), 'scope')}"
        terminal.result(("Intact", "green"), f": {checked}.")
    else:
        place = f" at event {report.event_id}" if report.event_id else ""
        terminal.result(("Broken", "red"), f"{place}: {report.problem}")
    if not report.ok:
        raise typer.Exit(1)


@on_store()
def rebuild(memory: Memory) -> None:
    """Make the store's indexes anew from its log."""
    with terminal.waiting("Rebuilding"):
        memory.rebuild()
        memory.flush()
    terminal.note("Rebuilt the indexes.")


@on_store()
def compact(memory: Memory) -> None:
    """Give back free space, by rewriting the store without what was erased."""
    with terminal.waiting("Compacting"):
        memory.compact()
    terminal.note("Compacted the store.")


@on_store()
def stats(
    memory: Memory,
    options: StoreOptions,
    whole_store: Annotated[
        bool, typer.Option("--all", help="Count every scope, and add them up.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Count what a scope holds, or with --all the whole store."""
    if whole_store:
        if options.scope is not None:
            raise typer.BadParameter("It can't be given with --scope.", param_hint="--all")
        _print_store_stats(memory, as_json)
        return
    counts = {**memory.stats().model_dump(), "scopes": len(memory.scopes())}
    if as_json:
        terminal.result_json(counts)
    else:
        rows = [(name, "-" if value is None else str(value)) for name, value in counts.items()]
        terminal.table(("", ""), rows)


def _print_store_stats(memory: Memory, as_json: bool) -> None:
    with terminal.waiting("Counting"):
        each = [memory.scoped(name).stats().model_dump() for name in memory.scopes()]
    total = {name: sum(one[name] for one in each) for name in _COUNTS}
    if as_json:
        terminal.result_json({"total": total, "scopes": each})
    else:
        rows = [*each, {"scope": f"({counted(len(each), 'scope')})", **total}]
        header = ("scope", *_COUNTS)
        terminal.table(header, ([str(row[name]) for name in header] for row in rows))


def fetch_model(
    folder: Annotated[
        Path | None,
        typer.Argument(help="Where to put it, if not in EVERWHEN_MODEL_DIR or the user's cache."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Download the encoder, check its hashes, and print its folder."""
    fetched = str(LocalEmbedder(folder).fetch())
    if as_json:
        terminal.result_json({"model": LocalEmbedder.name, "folder": fetched})
    else:
        terminal.result(fetched)
