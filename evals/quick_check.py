"""Score the dev splits, and say which questions moved since a saved run: `make quick`.

python evals/quick_check.py LONGMEMEVAL LOCOMO [--save]
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path
from typing import Any

SAVED = Path(__file__).parents[1] / ".quick"


def by_question(results: dict[str, Any]) -> dict[str, object]:
    """A report's ranks or misses, under each question's id."""
    if "ranks" in results:
        return dict(results["ranks"])
    return {f"{id_} {name}": "missed" for name, ids in results["misses"].items() for id_ in ids}


def moved(before: dict[str, Any], after: dict[str, Any]) -> list[str]:
    """A line for each question whose outcome differs between two reports' results."""
    old, new = by_question(before), by_question(after)
    pairs = ((id_, old.get(id_, "fine"), new.get(id_, "fine")) for id_ in sorted(old | new))
    return [f"{id_}: {was} -> {now}" for id_, was, now in pairs if was != now]


def main() -> int:
    """Exit with 1 if a question moved. The first run is saved, as is any with --save."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("longmemeval")
    parser.add_argument("locomo")
    parser.add_argument("--save", action="store_true")
    given, count = parser.parse_args(), 0
    runs = {"locomo": given.locomo, "longmemeval": given.longmemeval, "context": given.longmemeval}
    for name, data in runs.items():
        saved, latest = SAVED / f"{name}.json", SAVED / f"{name}-latest.json"
        options = ["--data", data, "--split", "dev", "--jobs", "2", "--out", str(latest)]
        subprocess.run([sys.executable, "-m", "everwhen_evals", name, *options], check=True)
        if given.save or not saved.exists():
            latest.replace(saved)
            continue
        lines = moved(*(json.loads(path.read_text("utf-8"))["results"] for path in (saved, latest)))
        print(*lines, f"{name}: {len(lines)} moved", sep="\n")
        count += len(lines)
    return int(count > 0)


if __name__ == "__main__":
    sys.exit(main())
