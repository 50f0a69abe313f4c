"""Write what a scope holds as one self-contained HTML page."""

import base64
import hashlib
import json
import os
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Annotated, Any

import typer

from everwhen import InvalidArgumentError, Memory
from everwhen_cli import terminal
from everwhen_cli.browsing import Present
from everwhen_cli.store import AsJson, StoreOptions, on_store
from everwhen_cli.timeline.contents import page_contents

# In the order in which they run.
_SCRIPTS = (
    "dom.js",
    "search.js",
    "commands.js",
    "entries.js",
    "statements.js",
    "person.js",
    "records.js",
    "windows.js",
    "layout.js",
    "graph.js",
    "changes.js",
    "page.js",
)
_SCOPES_NAMED = 5


@on_store(needs="statements")
def timeline(
    memory: Memory,
    options: StoreOptions,
    out: Annotated[Path, typer.Option("--out", "-o", help="The page to write.")] = Path(
        "timeline.html"
    ),
    now: Present = None,
    as_json: AsJson = False,
) -> None:
    """Write one HTML page of what is known about a person, and how to put each part right."""
    if options.scope is None:
        _refuse_a_forgotten_scope_flag(memory)
    contents = page_contents(memory, options, None if now is None else options.time(now, "--now"))
    # The page quotes the store, so it is as private as the store's own files.
    with open(out, "wb", opener=lambda path, flags: os.open(path, flags, 0o600)) as page:
        page.write(_render(contents).encode())
    if not contents["records"]:
        when = "" if now is None else f" as of {now}"
        terminal.note(f'Scope "{memory.scope}" holds nothing{when}, so the page is empty.')
    statements = contents["statements"]
    if as_json:
        facts = sum("from" in one for one in statements)
        terminal.result_json({"facts": facts, "statements": len(statements), "file": str(out)})
    else:
        terminal.result(
            f"Wrote {terminal.counted(len(statements), 'statement')}, "
            f"{terminal.counted(len(contents['conversations']), 'conversation')} and "
            f"{terminal.counted(len(contents['documents']), 'document')} to {out}."
        )


def _refuse_a_forgotten_scope_flag(memory: Memory) -> None:
    others = [name for name in memory.scopes() if name != memory.scope]
    if others and not memory.events(last=1):
        more = " and others that `everwhen scopes` lists" if len(others) > _SCOPES_NAMED else ""
        named = ", ".join(f'"{terminal.one_line(name)}"' for name in others[:_SCOPES_NAMED])
        raise InvalidArgumentError(
            f'Scope "{memory.scope}" holds nothing. Pass --scope: the store has {named}{more}.'
        )


def _render(contents: dict[str, Any]) -> str:
    style, script = _asset("page.css"), "".join(map(_asset, _SCRIPTS))
    return Template(_asset("page.html")).substitute(
        style=style,
        script=script,
        style_hash=_hash(style),
        script_hash=_hash(script),
        # Without a "<", remembered text can neither close its element nor open a comment.
        contents=json.dumps(contents, separators=(",", ":")).replace("<", "\\u003c"),
    )


def _asset(name: str) -> str:
    return files(__name__).joinpath(name).read_text(encoding="utf-8")


def _hash(source: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()
