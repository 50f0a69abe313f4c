"""Move this process's clock, so that no test waits for something to expire."""

import time
from datetime import datetime
from types import SimpleNamespace

from everwhen.model import times


def move_to(monkeypatch, day):
    """From now on, everwhen's present starts at midnight UTC on that day."""
    ahead = int(datetime.fromisoformat(f"{day}T00:00Z").timestamp()) * 10**9 - time.time_ns()
    monkeypatch.setattr(times, "time", SimpleNamespace(time_ns=lambda: time.time_ns() + ahead))
