"""Train the skimmer and the reader, fit their bars and maps, and write all into the package."""

import argparse
import shutil
from pathlib import Path

import torch
from platformdirs import user_cache_path

from everwhen.index.embedding.tokens import Tokenizer
from everwhen.reading.model.network import WEIGHTS
from training import maps, reader, skimmer
from training.bars import fit_bars
from training.bert import embedding
from training.corpus import Corpus, corpus
from training.deberta import Deberta
from training.exporting import export
from training.fitting import HAS_GPU, Fitting
from training.pairs import PairSource
from training.published import LARGE, MINILM, XSMALL
from training.shipped import write_bars
from training.verdicts import fit_verdicts
from training.vocabulary import kept_pieces, write_vocabulary

_SEED = 2026
_SKIMMER_EPOCHS, _TEACHER_EPOCHS, _READER_EPOCHS = (5, 3, 10) if HAS_GPU else (3, 0, 2)
_TEACHER_RATE, _READER_RATE = 3e-5, 2.5e-4 if HAS_GPU else 1e-4
_STEPS = ("pieces", "skimmer", "reader", "bars", "maps", "verdicts")


def main() -> None:
    """A network's run is saved after each epoch, so the same command goes on where it stopped."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("longmemeval", type=Path, help="It has the real conversations' text.")
    parser.add_argument("--only", choices=_STEPS, action="append")
    parser.add_argument("--runs", type=Path, default=user_cache_path("everwhen") / "training")
    given = parser.parse_args()
    steps, data = given.only or _STEPS, corpus(given.longmemeval)
    given.runs.mkdir(parents=True, exist_ok=True)
    torch.set_flush_denormal(True)
    if "pieces" in steps:
        shutil.copyfile(MINILM.file("tokenizer.json"), WEIGHTS / "skimmer_pieces.json")
        write_vocabulary(WEIGHTS / "reader_pieces.json", data.every_text())
    if "skimmer" in steps:
        _train_skimmer(data, given.runs)
    if "reader" in steps:
        _train_reader(data, given.runs)
    if "bars" in steps:
        fit_bars(data)
    if "maps" in steps:
        torch.manual_seed(_SEED)
        maps.fit_replaces(WEIGHTS / "replaces.npy")
        write_bars({"needs": maps.fit_needs(WEIGHTS / "needs.npy")})
    if "verdicts" in steps:
        fit_verdicts()


def _train_skimmer(data: Corpus, runs: Path) -> None:
    torch.manual_seed(_SEED)
    fitting = Fitting(_SKIMMER_EPOCHS, _SEED, runs / "skimmer.pt")
    trained = skimmer.train(data, Tokenizer(WEIGHTS / "skimmer_pieces.json"), fitting)
    export(trained, WEIGHTS / "skimmer.onnx")


def _train_reader(data: Corpus, runs: Path) -> None:
    """Two cores would take days over the teacher, so there the labels alone serve."""
    torch.manual_seed(_SEED)
    pieces = WEIGHTS / "reader_pieces.json"
    kept, teacher = kept_pieces(pieces), None
    lessons = reader.Lessons(data, PairSource(embedding()), Tokenizer(pieces))
    if _TEACHER_EPOCHS:
        teacher = Deberta(LARGE, kept, 0.1)
        fitting = Fitting(_TEACHER_EPOCHS, _SEED, runs / "teacher.pt")
        reader.train(teacher, _TEACHER_RATE, lessons, fitting, None)
    pupil, fitting = Deberta(XSMALL, kept, 0.05), Fitting(_READER_EPOCHS, 1, runs / "reader.pt")
    if not HAS_GPU:
        pupil.spare_the_lowest()
    reader.train(pupil, _READER_RATE, lessons, fitting, teacher)
    export(pupil, WEIGHTS / "reader.onnx")


if __name__ == "__main__":
    main()
