"""Write fitted numbers into the package, where the next step finds them."""

import hashlib
import json
from collections.abc import Mapping

from everwhen.reading.model import network, odds
from everwhen.reading.model.network import WEIGHTS


def write_bars(bars: Mapping[str, float]) -> None:
    """Over those of the same names."""
    _write("bars.json", {**network.bars(), **bars})


def write_odds(name: str, weights: Mapping[str, float]) -> None:
    """Over those of that name."""
    _write("odds.json", {**odds.fitted_odds(), name: weights})


def _write(name: str, numbers: Mapping[str, object]) -> None:
    """With every file's checksum, so that a process need not read a network to know its version."""
    (WEIGHTS / name).write_text(json.dumps(numbers, indent=1) + "\n", "utf-8")
    files = sorted(path for path in WEIGHTS.iterdir() if path.name != "checksums.json")
    sums = {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in files}
    (WEIGHTS / "checksums.json").write_text(json.dumps(sums, indent=1) + "\n", "utf-8")
    for cached in (network.bars, network.weights_version, odds.fitted_odds):
        cached.cache_clear()
