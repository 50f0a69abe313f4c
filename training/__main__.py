"""Train the heads and the maps from training/data, and write them into the package."""

import argparse
import json
import random
from pathlib import Path

import numpy as np
import torch

from everwhen.index.embedding.encoding import Floats
from everwhen.index.heads.network import WEIGHTS, Network
from training import lines, maps
from training.bars import set_bars
from training.examples import Example, examples, vectors
from training.network import export, train

_SEED = 2026
_ROUNDS = 3
_STRANGERS = 0.02  # The share of unrelated statements that may pass for the one replaced.
_UNNEEDED = 0.15  # And that may pass for one that a request needs.


def main() -> None:
    """Everything is seeded and runs on one thread, so one machine always gives the same files."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--epochs", type=int, default=16)
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    given, chance = parser.parse_args(), random.Random(_SEED)
    torch.manual_seed(_SEED)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    given.out.mkdir(exist_ok=True)
    chains = [*lines.chains(), *([request] for request in lines.requests())]
    kept = [line for n, chain in enumerate(chains) if not lines.is_held_out(n) for line in chain]
    held = [line for n, chain in enumerate(chains) if lines.is_held_out(n) for line in chain]
    print(f"{len(kept):,} lines to train on, {len(held):,} held out", flush=True)
    if given.epochs:
        variations = (lines.varied(kept, chance) for _ in range(_ROUNDS - 1))
        heads = train([examples(one) for one in (kept, *variations)], given.epochs, chance)
        export(heads, given.out / "heads.onnx")
    bars = set_bars(Network(given.out), examples(held))
    pairs = [(asking, said) for said, *requests in lines.needs() for asking in requests]
    sources = vectors([text.rstrip("?.! ") + "?" for text, _ in pairs])
    targets = vectors([text for _, text in pairs])
    bars["needs"] = _map(given.out / "needs.npy", sources, targets, _UNNEEDED)
    linked = [examples(chain[:2]) for chain in chains if len(chain) > 1]
    linked = [pair for pair in linked if len(pair) == 2]
    earlier, later = (np.array([_telling_gist(pair[n]) for pair in linked]) for n in (0, 1))
    bars["replaces"] = _map(given.out / "replaces.npy", later, earlier, _STRANGERS)
    (given.out / "bars.json").write_text(json.dumps(bars, indent=1) + "\n", "utf-8")


def _telling_gist(example: Example) -> Floats:
    """The vector of the sentence that has the most labels."""
    counts = [(kinds == 1).sum() for _, kinds in example.kinds[: len(example.gists)]]
    return example.gists[int(np.argmax(counts))]


def _map(path: Path, sources: Floats, targets: Floats, passing: float) -> float:
    held = np.array([lines.is_held_out(n) for n in range(len(sources))])
    matrices = maps.learn(sources[~held], targets[~held])
    np.save(path, matrices.astype(np.float16))
    plain, mapped = (maps.scores(m, sources[held], targets[held]) for m in (0 * matrices, matrices))
    bar = round(float(np.quantile(mapped[~np.eye(len(mapped), dtype=bool)], 1 - passing)), 2)
    print(
        f"{path.stem}: first of 21 in {maps.found_among(mapped):.0%} of held-out pairs, against "
        f"{maps.found_among(plain):.0%} unmapped; "
        f"{(mapped.diagonal() >= bar).mean():.0%} pass {bar}"
    )
    return bar


if __name__ == "__main__":
    main()
