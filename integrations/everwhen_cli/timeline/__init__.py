"""Write a scope's facts as one self-contained HTML page."""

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
from everwhen_cli.store import AsJson, on_store
from everwhen_cli.timeline.contents import page_contents


@on_store(encoder=False)
def timeline(
    memory: Memory,
    out: Annotated[Path, typer.Option("--out", "-o", help="The page to write.")] = Path(
        "timeline.html"
    ),
    as_json: AsJson = False,
) -> None:
    """Write an HTML page of validity windows and the entity graph, with a date slider."""
    contents = page_contents(memory)
    # The page quotes the store, so it is as private as the store's own files.
    with open(out, "wb", opener=lambda path, flags: os.open(path, flags, 0o600)) as page:
        page.write(_render(contents).encode())
    facts = len(contents["facts"])
    if as_json:
        terminal.result_json({"facts": facts, "file": str(out)})
    else:
        terminal.result(f"Wrote {terminal.counted(facts, 'fact')} to {out}.")


def _render(contents: dict[str, Any]) -> str:
    style = _asset("page.css")
    script = "".join(map(_asset, ("dom.js", "windows.js", "graph.js", "page.js")))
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
