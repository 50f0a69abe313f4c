"""A committed report: how to run it again, and how a new run differs from it."""

import json
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from everwhen import InvalidArgumentError
from everwhen_evals.data.files import json_sha256, open_json
from everwhen_evals.data.formats import PUBLISHED

_PUBLIC = (*PUBLISHED, "prefeval")
_ABSENT = "(absent)"
_sha256 = cache(json_sha256)


class CannotRun(Exception):
    """Why a report is passed over."""


@dataclass(frozen=True)
class Recorded:
    """A report as it was read from its file."""

    name: str
    results: Mapping[str, Any]
    provenance: Mapping[str, Any]

    @classmethod
    def read(cls, path: Path) -> "Recorded":
        """Read a report that an eval wrote with --out."""
        with open_json(path) as stream:
            report = json.load(stream)
        match report:
            case {
                "results": dict(results),
                "provenance": {"eval": str(), "command": str(), "settings": {}, "data": {}},
            }:
                return cls(path.stem, results, report["provenance"])
        raise InvalidArgumentError(f"{path} is not an eval's report. Move it out of the folder.")

    def arguments(self, files: Mapping[str, Path]) -> list[str]:
        """What follows `everwhen eval`, with the given benchmark files in place of the recorded."""
        settings, words = self.provenance["settings"], shlex.split(self.provenance["command"])[2:]
        if settings.get("qa"):
            raise CannotRun("a model's answers are not repeatable")
        for option, data in self.provenance["data"].items():
            if option == "data" and settings.get("sample"):
                continue
            hints = (settings.get("benchmark"), option, self.provenance["eval"], data["file"])
            named = (name for hint in hints for name in _PUBLIC if name in str(hint).lower())
            if (benchmark := next(named, None)) is None:
                raise CannotRun(f"it needs {data['file']}, which is no public data set")
            if benchmark not in files:
                raise CannotRun(f"pass --{benchmark} FILE")
            if not self._stands_by_question and _sha256(files[benchmark]) != data["sha256"]:
                raise CannotRun(f"it can be compared only on its own copy, {data['file']}")
            flag = "--" + option.replace("_", "-")
            words = [*_without(_without(words, flag), "--benchmark"), flag, str(files[benchmark])]
        return words

    def compare(self, new: Mapping[str, Any]) -> tuple[list[str], str]:
        """The differences from a new report, and what was compared."""
        before, after = dict(_leaves(self.results)), dict(_leaves(new["results"]))
        if _hashes(self.provenance) == _hashes(new["provenance"]):
            paths = list(before | after)
            compared = f"{len(paths)} values"
        else:
            # Averages over other questions must differ, but each question's ranks must not.
            paths = [path for path in before if path in after and _is_rank(path)]
            compared = f"{len(paths)} questions that both copies of the data have"
            if not paths:
                raise CannotRun("it ran, but on another copy of the data, with no ranks in common")
        pairs = ((path, before.get(path, _ABSENT), after.get(path, _ABSENT)) for path in paths)
        return [
            f"{'.'.join(path)} was {old!s:.80}, and is {now!s:.80}"
            for path, old, now in pairs
            if old != now
        ], compared

    @property
    def _stands_by_question(self) -> bool:
        """Whether it has ranks that don't depend on the data's other questions, as a pool's do."""
        has_ranks = any(_is_rank(path) for path, _ in _leaves(self.results))
        return has_ranks and not self.provenance["settings"].get("pooled")


def _is_rank(path: tuple[str, ...]) -> bool:
    return path[-2:-1] == ("ranks",)


def _without(words: list[str], flag: str) -> list[str]:
    if flag not in words:
        return words
    return words[: words.index(flag)] + words[words.index(flag) + 2 :]


def _hashes(provenance: Mapping[str, Any]) -> dict[str, str]:
    return {option: data["sha256"] for option, data in provenance["data"].items()}


def _leaves(value: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any]]:
    if isinstance(value, Mapping):
        for key, inner in value.items():
            yield from _leaves(inner, (*path, key))
    else:
        yield path, value
