"""What a document's old versions cost, on disk and when the store is opened again."""

import functools
import time
from pathlib import Path
from typing import NamedTuple

from everwhen import LocalEmbedder, Memory
from everwhen_evals.speed.service import material
from everwhen_evals.speed.service.bench import Bench, Figure, Figures, alternate

_EDITS = 20
_CHARACTERS = 1_000_000
_CHARACTERS_FOR_THE_MODEL = 50_000
_Embedder = LocalEmbedder | material.HashEmbedder
_HASHED = material.HashEmbedder()


class _Edited(NamedTuple):
    """Two closed stores: one with the first version, and one with all."""

    first: Path
    last: Path
    text_bytes: int


def edit_disk(bench: Bench) -> Figures:
    """The folder's growth for each edit.

    Only the real model stores token states, so it is measured too, on a shorter text.
    """

    def growth(characters: int, embedder: _Embedder, named: str) -> Figure:
        edited = _edited(bench, characters, embedder)
        grown = (_bytes(edited.last) - _bytes(edited.first)) / _EDITS
        label = f"disk for a one-line edit, with {named} / the document's text"
        return Figure(label, "bytes", grown, edited.text_bytes)

    return {
        "edit_disk": growth(_CHARACTERS, _HASHED, "hashed vectors"),
        "edit_disk_model": growth(_CHARACTERS_FOR_THE_MODEL, LocalEmbedder(), "the model"),
    }


def versions(bench: Bench) -> Figures:
    """Opening a store and recalling once, in a process that has its imports behind it."""
    edited, asked = _edited(bench, _CHARACTERS, _HASHED), material.questions()
    every, one = bench.folder(edited.last), bench.folder(edited.first)

    def reopen(folder: Path) -> float:
        started = time.process_time()
        with Memory(folder, embedder=_HASHED) as memory:
            memory.recall(next(asked))
            return time.process_time() - started

    label = f"reopen and recall with {_EDITS + 1} versions of {edited.text_bytes:,} bytes / one"
    sides = (lambda: reopen(every), lambda: reopen(one))
    return {"versions": alternate(label, *sides, bench.rounds(5))}


@functools.cache
def _edited(bench: Bench, characters: int, embedder: _Embedder) -> _Edited:
    lines = material.document(bench.size(characters))

    def write(memory: Memory) -> None:
        memory.add_document("\n".join(lines), source="handbook.md")
        memory.flush()

    first = bench.folder()
    with Memory(first, embedder=embedder) as memory:
        write(memory)
    last = bench.folder(first)
    with Memory(last, embedder=embedder) as memory:
        for edit in range(_EDITS):
            lines[len(lines) * edit // _EDITS] += f" This was checked in review {edit}."
            write(memory)
    return _Edited(first, last, len("\n".join(lines).encode()))


def _bytes(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
