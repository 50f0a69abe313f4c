"""The `everwhen` command."""

import sys
from collections.abc import Sequence

__all__ = ["main"]


def main(arguments: Sequence[str] | None = None) -> None:
    """Run one command, from `arguments` or the process's own, and exit with its status."""
    try:
        # Imported here so that Ctrl-C during start-up prints no traceback either.
        from everwhen_cli.app import run

        run(sys.argv[1:] if arguments is None else arguments)
    except KeyboardInterrupt:
        sys.exit(130)
