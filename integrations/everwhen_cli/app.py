"""Name the commands, and turn a user's mistake into one line and an exit status."""

import errno
import os
import sys
import warnings
from collections.abc import Sequence
from typing import Annotated, NoReturn

import typer

from everwhen import EverwhenError, Memory, __version__
from everwhen_cli import (
    amending,
    browsing,
    erasing,
    reading,
    terminal,
    upkeep,
    withholding,
    writing,
)
from everwhen_cli.demo import demo
from everwhen_cli.store import on_store
from everwhen_cli.timeline import timeline

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)


def _print_version(asked: bool) -> None:
    if asked:
        terminal.result(f"everwhen {__version__}")
        raise typer.Exit


@app.callback()
def _everwhen(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    """Memory for agents that knows what was said, when it was true and where it came from."""


@on_store(create=True)
def mcp(
    memory: Memory,
    also_read: reading.AlsoRead = None,
    allow_forget: Annotated[
        bool, typer.Option("--allow-forget", help="Give the model a tool that erases.")
    ] = False,
    now: browsing.Present = None,
) -> None:
    """Serve one scope to an MCP client, over stdin and stdout."""
    from everwhen_mcp import serve

    serve(memory, also_read=also_read or (), allow_forget=allow_forget, now=now)


def evaluate(context: typer.Context) -> None:
    """Measure recall, context and speed. `everwhen eval --help` lists the evals."""
    # Handed over only now, so that no other command pays for importing the evals.
    from everwhen_evals.cli import app as evals

    evals(args=context.args, prog_name="everwhen eval")


app.command("demo")(demo)
app.command("add")(writing.add)
app.command("instruct")(writing.instruct)
app.command("import")(writing.import_files)
app.command("recall")(reading.recall)
app.command("context")(reading.context)
app.command("facts")(reading.facts)
app.command("history")(reading.history)
app.command("statements")(reading.statements)
app.command("upcoming")(browsing.upcoming)
app.command("scopes")(browsing.scopes)
app.command("sessions")(browsing.sessions)
app.command("messages")(browsing.messages)
app.command("timeline")(timeline)
app.command("end")(amending.end)
app.command("correct")(amending.correct)
app.command("retract")(amending.retract)
app.command("withhold")(withholding.withhold)
app.command("withheld")(withholding.withheld)
app.command("release")(withholding.release)
app.command("forget")(erasing.forget)
app.command("prune")(erasing.prune)
app.command("merge")(upkeep.merge)
app.command("export")(upkeep.export)
app.command("verify")(upkeep.verify)
app.command("rebuild")(upkeep.rebuild)
app.command("compact")(upkeep.compact)
app.command("stats")(upkeep.stats)
app.command("fetch-model")(upkeep.fetch_model)
app.command("mcp")(mcp)
app.command(
    "eval",
    add_help_option=False,
    context_settings={"allow_extra_args": True, "ignore_unknown_options": True},
)(evaluate)


def run(arguments: Sequence[str]) -> None:
    """Run one command, and exit."""
    terminal.tolerate_any_encoding()
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: terminal.note(f"Warning: {message}")
            try:
                app(args=list(arguments), prog_name="everwhen")
            finally:
                sys.stdout.flush()
    except EverwhenError as error:
        _fail(str(error))
    except OSError as error:
        _drop_unwritable_output()
        if error.errno == errno.EPIPE:
            sys.exit(1)
        _fail(
            f"{error.filename}: {error.strerror}."
            if error.filename
            else f"{error.strerror or error}."
        )


def _fail(message: str) -> NoReturn:
    terminal.note(f"Error: {message}", style="red")
    sys.exit(1)


def _drop_unwritable_output() -> None:
    """Keep Python from failing on a closed pipe or a full disk once more as it exits."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
