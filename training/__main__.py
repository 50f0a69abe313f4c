"""Train the reader and the judge, fit their bars and maps, and write all into the package."""

import argparse
import hashlib
import json
import shutil
from pathlib import Path

import torch
from platformdirs import user_cache_path

from everwhen.index.embedding.tokens import Tokenizer
from everwhen.reading.model import labels, network
from everwhen.reading.model.network import WEIGHTS
from training import judge, maps, reader
from training.bars import set_bars
from training.corpus import Corpus, corpus
from training.encoder import base_file
from training.examples import examples
from training.fitting import Fitting, export
from training.verdicts import ENDING_BARS, set_verdict_bars

_SEED = 2026
_READER_EPOCHS, _JUDGE_EPOCHS = 3, 2
_STEPS = ("reader", "judge", "bars", "verdicts")


def main() -> None:
    """A network's run is saved after each epoch, so the same command goes on where it stopped."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("longmemeval", type=Path, help="It has the real conversations' text.")
    parser.add_argument("--only", choices=_STEPS, action="append")
    parser.add_argument("--runs", type=Path, default=user_cache_path("everwhen") / "training")
    given = parser.parse_args()
    steps = given.only or _STEPS
    given.runs.mkdir(parents=True, exist_ok=True)
    torch.set_flush_denormal(True)
    if "reader" in steps:
        _train_reader(corpus(given.longmemeval), given.runs)
    if "judge" in steps:
        _train_judge(given.runs)
    if "bars" in steps:
        _fit(corpus(given.longmemeval))
    if "verdicts" in steps or "bars" in steps:
        _fit_verdicts()


def _train_reader(data: Corpus, runs: Path) -> None:
    torch.manual_seed(_SEED)
    shutil.copyfile(base_file("tokenizer.json"), WEIGHTS / "reader_pieces.json")
    tokenizer = Tokenizer(WEIGHTS / "reader_pieces.json")
    fitting = Fitting(_READER_EPOCHS, _SEED, runs / "reader.pt")
    trained = reader.train(lambda *epoch: examples(tokenizer, data.round(*epoch)), fitting)
    sample = {"pieces": torch.ones(1, 5).long(), "shapes": torch.zeros(1, 5, labels.SHAPES)}
    export(trained, sample, WEIGHTS / "reader.onnx")


def _train_judge(runs: Path) -> None:
    judge.write_tokenizer(WEIGHTS / "judge_pieces.json")
    tokenizer = Tokenizer(WEIGHTS / "judge_pieces.json")
    fitting = Fitting(_JUDGE_EPOCHS, _SEED, runs / "judge.pt")
    trained = judge.train(tokenizer, fitting)
    export(trained, {"pieces": torch.ones(1, 9).long()}, WEIGHTS / "judge.onnx")


def _fit(data: Corpus) -> None:
    torch.manual_seed(_SEED)
    tokenizer = Tokenizer(WEIGHTS / "reader_pieces.json")
    bars = set_bars(examples(tokenizer, data.held_out), examples(tokenizer, data.held_out_chats))
    bars["needs"] = maps.fit_needs(WEIGHTS / "needs.npy")
    maps.fit_replaces(WEIGHTS / "replaces.npy")
    _write(bars)


def _fit_verdicts() -> None:
    bars = network.bars()
    _write(bars | dict.fromkeys((*ENDING_BARS, "bears on"), 1.0))
    _write(bars | set_verdict_bars())


def _write(bars: dict[str, float]) -> None:
    """With every file's checksum, so that a process need not read a network to know its version."""
    (WEIGHTS / "bars.json").write_text(json.dumps(bars, indent=1) + "\n", "utf-8")
    files = sorted(path for path in WEIGHTS.iterdir() if path.name != "checksums.json")
    sums = {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in files}
    (WEIGHTS / "checksums.json").write_text(json.dumps(sums, indent=1) + "\n", "utf-8")
    network.bars.cache_clear()
    network.weights_version.cache_clear()


if __name__ == "__main__":
    main()
