"""List the files under a folder, and what is passed over."""

import os
import re
from pathlib import Path

_NOT_ENTERED = ("node_modules", "__pycache__", "site-packages", "__MACOSX")
# Claude Code keeps these beside its transcripts.
_AGENT_FILE = re.compile(
    r"/(?:[0-9a-f-]{36}/tool-results|agent-[^/]+\.meta\.json|sessions-index\.json)\Z"
)


def list_files(folder: Path) -> tuple[list[Path], dict[Path, str]]:
    """The files in a fixed order, and the reason for each file or folder that is left out."""
    files: list[Path] = []
    skipped: dict[Path, str] = {}

    def unreadable(error: OSError) -> None:
        skipped[Path(error.filename)] = f"it can't be read ({error.strerror})."

    for parent, folders, names in os.walk(folder, onerror=unreadable):
        for name in (*folders, *names):
            if reason := _reason_to_skip(Path(parent, name)):
                skipped[Path(parent, name)] = reason
        folders[:] = sorted(name for name in folders if Path(parent, name) not in skipped)
        files += (path for name in sorted(names) if (path := Path(parent, name)) not in skipped)
    return files, skipped


def _reason_to_skip(path: Path) -> str | None:
    if path.name.startswith(".") or path.name in _NOT_ENTERED:
        return "it is hidden or generated. Import it by name if you want it."
    if _AGENT_FILE.search(path.as_posix()):
        return "it is a coding agent's bookkeeping. Import it by name if you want it."
    # A link in somebody else's folder could bring in any file of this machine.
    if os.path.islink(path):  # noqa: PTH114 (Path.is_symlink raises where access is denied)
        return "it is a link. Import it by name if you want it."
    return None
