"""Run the command in this process, against a temporary store."""

import io
import json
import sys
from dataclasses import dataclass

import pytest

from everwhen_cli import main


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def run(capsys, monkeypatch, tmp_path, folder):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("EVERWHEN_STORE", str(folder))
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)

    def run(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin), encoding="utf-8"))
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        return Outcome(stopped.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def words(run):
    """As `run`, on words and rules alone, like the fixture `memory`."""
    return lambda command, *arguments, **options: run(
        command, "--words-only", "--extract=rules", *arguments, **options
    )
