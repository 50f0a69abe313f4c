"""`everwhen eval ingest`: count what an import writes and encodes after each kind of change."""

import json
import random
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated

import typer

from everwhen import Memory
from everwhen_evals import ingest_cost
from everwhen_evals.options import AsJson, Out, Seed
from everwhen_evals.report import Report
from everwhen_evals.terminal import Table

_FILES, _TURNS, _PARAGRAPHS = 5, 40, 20
_WORDS = (
    "harbour lantern orchard invoice meadow copper ledger violin glacier saddle parcel timber "
    "walnut compass ribbon furnace quarry pigeon canvas anchor biscuit marble tunnel velvet"
).split()


class _CountingEmbedder:
    """Counts the texts that it is given. What is encoded doesn't depend on the model."""

    name = "counting"

    def __init__(self) -> None:
        self.texts = 0

    def embed(self, texts: Sequence[str]) -> list[list[float]]:
        self.texts += len(texts)
        return [[1.0, float(len(text))] for text in texts]


class _Folder:
    """Seeded chats and documents, and the changes that people make to them."""

    def __init__(self, path: Path, seed: int) -> None:
        self.path, self._random = path, random.Random(seed)
        path.mkdir()

    def fill(self) -> None:
        for number in range(_FILES):
            self.write_chat(f"chat-{number}.jsonl")
            self.write_document(f"notes-{number}.md")

    def write_chat(self, name: str, turns: int = _TURNS, mode: str = "w") -> None:
        with (self.path / name).open(mode, encoding="utf-8") as file:
            for number in range(turns):
                turn = {"role": ("user", "assistant")[number % 2], "content": self._prose(12)}
                file.write(json.dumps(turn) + "\n")

    def write_document(self, name: str) -> None:
        paragraphs = [f"# {self._prose(3)}", *(self._prose(40) for _ in range(_PARAGRAPHS))]
        self._write(name, "\n\n".join(paragraphs))

    def edit(self, name: str, separator: str, new: str) -> None:
        parts = (self.path / name).read_text(encoding="utf-8").split(separator)
        parts[len(parts) // 2] = new
        self._write(name, separator.join(parts))

    def changes(self) -> dict[str, Callable[[], object]]:
        turn = json.dumps({"role": "user", "content": self._prose(12)})
        return {
            "first import": self.fill,
            "nothing changed": lambda: None,
            "a turn was appended": lambda: self.write_chat("chat-0.jsonl", 1, "a"),
            "a turn was edited": lambda: self.edit("chat-1.jsonl", "\n", turn),
            "a chat appeared": lambda: self.write_chat("new.jsonl"),
            "a chat was renamed": lambda: self._rename("chat-2.jsonl"),
            "a chat was rewritten": lambda: self.write_chat("chat-3.jsonl"),
            "a document appeared": lambda: self.write_document("new.md"),
            "a document was renamed": lambda: self._rename("notes-0.md"),
            "a paragraph was edited": lambda: self.edit("notes-1.md", "\n\n", self._prose(40)),
            "a document was rewritten": lambda: self.write_document("notes-2.md"),
        }

    def _rename(self, name: str) -> None:
        (self.path / name).rename(self.path / f"renamed-{name}")

    def _write(self, name: str, text: str) -> None:
        (self.path / name).write_text(text, encoding="utf-8")

    def _prose(self, words: int) -> str:
        return " ".join(self._random.choices(_WORDS, k=words)).capitalize() + "."


def measure(seed: int = 0) -> dict[str, dict[str, int]]:
    """After each change in turn: records written, texts encoded, and what is then current."""
    counts, embedder = {}, _CountingEmbedder()
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch,
        Memory(Path(scratch, "store"), embedder=embedder) as memory,
    ):
        folder = _Folder(Path(scratch, "files"), seed)
        for name, change in folder.changes().items():
            change()
            events, texts = memory.stats().events, embedder.texts
            memory.import_files(folder.path)
            memory.flush()
            counts[name] = {
                "written": memory.stats().events - events,
                "encoded": embedder.texts - texts,
                "messages": len(memory.events(kind="message", current=True)),
                "documents": len(memory.events(kind="document", current=True)),
            }
    return counts


def command(
    megabytes: Annotated[
        float | None,
        typer.Option(
            "--megabytes", min=0.01, max=10, help="Also time files of this size, and ten times it."
        ),
    ] = None,
    seed: Seed = 0,
    out: Out = None,
    as_json: AsJson = False,
) -> None:
    """Import a folder again after each kind of change, and count records and encodings."""
    settings = {"seed": seed} | ({"megabytes": megabytes} if megabytes else {})
    report = Report("ingest", settings, out=out, as_json=as_json)
    counts = measure(seed)
    table = Table(
        f"{_FILES} chats of {_TURNS} turns, and {_FILES} documents of {_PARAGRAPHS} paragraphs",
        ["change", "records written", "texts encoded", "messages held", "documents held"],
        [[name, *row.values()] for name, row in counts.items()],
    )
    costs = ingest_cost.measure(megabytes, seed) if megabytes else {}
    times = Table(
        f"Processor time for a file, and for one {ingest_cost.SCALE} times its size",
        ["format", "s per MB", "larger", "ratio", "ms after an append", "larger"],
        [[name, *row.values()] for name, row in costs.items()],
        decimals=2,
    )
    report.finish(counts, costs, questions=0, show=[table, times] if costs else [table])
