"""The commands that remember: add, instruct and import."""

import json
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.progress import BarColumn, DownloadColumn, Progress, TextColumn, TimeRemainingColumn

from everwhen import Event, ImportReport, InvalidArgumentError, Memory
from everwhen_cli import terminal
from everwhen_cli.store import AsJson, on_store
from everwhen_cli.terminal import counted

NoWait = Annotated[
    bool, typer.Option("--no-wait", help="Leave encoding to whoever opens the store next.")
]
Expires = Annotated[str | None, typer.Option(metavar="TIME", help="Erase it at this time.")]


@on_store(create=True)
def add(
    memory: Memory,
    text: Annotated[str, typer.Argument(help="The message, or - to read UTF-8 from stdin.")],
    role: Annotated[str, typer.Option(help="Such as user, assistant or tool.")] = "user",
    speaker: Annotated[str | None, typer.Option(help="Who said it.")] = None,
    session: Annotated[str | None, typer.Option(help="The conversation it is part of.")] = None,
    at: Annotated[
        str | None, typer.Option(metavar="TIME", help="When it was said, if not now.")
    ] = None,
    key: Annotated[str | None, typer.Option(help="Stores a repeated message once.")] = None,
    metadata: Annotated[str | None, typer.Option(metavar="JSON", help="A JSON object.")] = None,
    expires: Expires = None,
    no_wait: NoWait = False,
    as_json: AsJson = False,
) -> None:
    """Remember one message, and print its citation."""
    event = memory.add(
        _read_stdin() if text == "-" else text,
        role=role,
        speaker=speaker,
        session=session,
        at=at,
        key=key,
        metadata=None if metadata is None else _json_object(metadata),
        expires=expires,
    )
    if event.kind == "tombstone":
        raise InvalidArgumentError(
            f'The message with the key "{key}" was forgotten, so nothing was stored. '
            "Use another key."
        )
    _print_event(event, as_json)
    _encode(memory, no_wait)


@on_store(create=True)
def instruct(
    memory: Memory,
    text: Annotated[str, typer.Argument(help='Such as "Always answer in metric".')],
    at: Annotated[
        str | None, typer.Option(metavar="TIME", help="When it begins or ends, if not now.")
    ] = None,
    expires: Expires = None,
    end: Annotated[bool, typer.Option("--end", help="End this instruction instead.")] = False,
    no_wait: NoWait = False,
    as_json: AsJson = False,
) -> None:
    """State a standing instruction, or end one. `facts user instruction` lists them."""
    if not end:
        event = memory.add_instruction(text, at=at, expires=expires)
    elif expires is not None:
        raise typer.BadParameter("It can't be given with --end.", param_hint="--expires")
    else:
        standing = {fact.value.casefold() for fact in memory.facts("user", "instruction", as_of=at)}
        if text.strip().casefold() not in standing:
            raise InvalidArgumentError(
                f'No standing instruction in scope "{memory.scope}" has those words. '
                "`everwhen facts user instruction` lists them."
            )
        event = memory.end_fact("user", "instruction", text, at=at)
    _print_event(event, as_json)
    _encode(memory, no_wait)


@on_store(create=True)
def import_files(
    memory: Memory,
    paths: Annotated[
        list[Path], typer.Argument(exists=True, help="Files or folders.", show_default=False)
    ],
    day_first: Annotated[
        bool | None,
        typer.Option(
            "--day-first/--month-first", help="How to read 03/04/2025.", show_default=False
        ),
    ] = None,
    encoding: Annotated[
        str | None, typer.Option(help="The files' encoding, such as cp1252, if it is unclear.")
    ] = None,
    scope_by: Annotated[
        str | None,
        typer.Option(metavar="FIELD", help="A field, such as user_id, that names each scope."),
    ] = None,
    no_wait: NoWait = False,
    as_json: AsJson = False,
) -> None:
    """Remember chats and documents, or restore an export. Only what changed is written."""
    reports = []
    for path in paths:
        with _progress_bar(path) as progress:
            reports.append(
                memory.import_files(
                    path,
                    day_first=day_first,
                    encoding=encoding,
                    progress=progress,
                    scope_by=scope_by,
                )
            )
    total = ImportReport(
        files=sum(report.files for report in reports),
        written=sum(report.written for report in reports),
        unchanged=sum(report.unchanged for report in reports),
        skipped={name: why for report in reports for name, why in report.skipped.items()},
        encodings={name: used for report in reports for name, used in report.encodings.items()},
        left_out=sum((Counter(report.left_out) for report in reports), Counter()),
    )
    for name, used in total.encodings.items():
        terminal.note(f"Read {name} as {used}. If that is wrong, pass --encoding.")
    for name, why in total.skipped.items():
        terminal.note(f"Skipped {name}: {why}", style="yellow")
    if total.left_out:
        kinds = ", ".join(f"{kind} ({count:,})" for kind, count in total.left_out.items())
        terminal.note(f"Left out: {kinds}.")
    if as_json:
        terminal.result_json(total)
    else:
        skipped = f", {counted(len(total.skipped), 'file')} skipped" if total.skipped else ""
        terminal.result(
            f"Read {counted(total.files, 'file')}: {counted(total.written, 'record')} written, "
            f"{total.unchanged:,} unchanged{skipped}."
        )
    if total.skipped and not total.files:
        raise InvalidArgumentError("Every file was skipped, so nothing was imported.")
    _encode(memory, no_wait)


def _print_event(event: Event, as_json: bool) -> None:
    if as_json:
        terminal.result_json({**event.model_dump(), "citation": event.citation})
    else:
        terminal.result(event.citation)


def _encode(memory: Memory, no_wait: bool) -> None:
    if not no_wait:
        with terminal.waiting("Saved. Encoding; it is safe to stop with Ctrl-C."):
            memory.flush()


def _read_stdin() -> str:
    try:
        return sys.stdin.buffer.read().decode("utf-8-sig").rstrip("\r\n")
    except UnicodeDecodeError as error:
        raise InvalidArgumentError(
            f"Byte {error.start} of stdin is not UTF-8. "
            "Convert it, or save it as a file for `everwhen import`."
        ) from None


def _json_object(text: str) -> dict[str, Any]:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, dict):
        raise typer.BadParameter(
            'It must be a JSON object, such as {"topic": "travel"}.', param_hint="--metadata"
        )
    return value


@contextmanager
def _progress_bar(path: Path) -> Iterator[Callable[[int, int], None]]:
    errors = terminal.console(stderr=True)
    columns = (TextColumn("{task.description}", markup=False), BarColumn(), DownloadColumn())
    with Progress(
        *columns,
        TimeRemainingColumn(),
        console=errors,
        transient=True,
        disable=not errors.is_terminal,
    ) as bar:
        task = bar.add_task(terminal.inert(path.name), total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
