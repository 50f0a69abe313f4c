"""Count the CPUs that this process may use, which in a container are fewer than the host's."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

_MEMBERSHIPS = Path("/proc/self/cgroup")
_GROUPS = Path("/sys/fs/cgroup")


def usable_cpus() -> int:
    """Those that it may run on, or fewer if a control group rations its time."""
    if hasattr(os, "sched_getaffinity"):
        allowed = len(os.sched_getaffinity(0))
    else:
        allowed = os.cpu_count() or 1
    return min([allowed, *filter(None, map(_quota, _control_groups()))])


def _control_groups() -> Iterator[Path]:
    """The folders of its groups and their parents. A container may see only the topmost."""
    with suppress(OSError, ValueError):
        for line in _MEMBERSHIPS.read_text("utf-8").splitlines():
            _, controllers, name = line.split(":", 2)
            if controllers and "cpu" not in controllers.split(","):
                continue
            top = _GROUPS / "cpu" if controllers else _GROUPS
            group = PurePosixPath(name.lstrip("/"))
            yield from (top / folder for folder in (group, *group.parents))


def _quota(group: Path) -> int | None:
    """A group's allowance in whole CPUs. "No limit" is `max` in version 2, and -1 in version 1."""
    for names in (("cpu.max",), ("cpu.cfs_quota_us", "cpu.cfs_period_us")):
        with suppress(OSError, ValueError):
            words = " ".join((group / name).read_text("utf-8") for name in names).split()
            quota, period = map(int, words)
            if quota > 0:
                return math.ceil(quota / period)
    return None
