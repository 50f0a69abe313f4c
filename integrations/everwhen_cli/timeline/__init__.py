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

from everwhen import Memory
from everwhen_cli import terminal
from everwhen_cli.browsing import Present
from everwhen_cli.store import AsJson, StoreOptions, on_store
from everwhen_cli.timeline.contents import page_contents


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
    """Write one HTML page of what is known about a person, and how to take each part back."""
    contents = page_contents(memory, options, options.time(now, "--now"))
    # The page quotes the store, so it is as private as the store's own files.
    with open(out, "wb", opener=lambda path, flags: os.open(path, flags, 0o600)) as page:
        page.write(_render(contents).encode())
    facts = len(contents["facts"])
    if as_json:
        terminal.result_json({"facts": facts, "file": str(out)})
    else:
        talks = terminal.counted(len(contents["conversations"]), "conversation")
        terminal.result(f"Wrote {terminal.counted(facts, 'fact')} and {talks} to {out}.")


def _render(contents: dict[str, Any]) -> str:
    style = _asset("page.css")
    script = "".join(
        map(
            _asset,
            (
                "dom.js",
                "entries.js",
                "person.js",
                "conversations.js",
                "windows.js",
                "graph.js",
                "changes.js",
                "page.js",
            ),
        )
    )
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
