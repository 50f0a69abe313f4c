"""Download a public data set once, and keep it only if its hash is right."""

import hashlib
import tempfile
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_cache_path

from everwhen import InvalidArgumentError
from everwhen_evals.terminal import note, progress

_MEGABYTE = 1_000_000


@dataclass(frozen=True)
class Published:
    """A file at a pinned revision."""

    url: str
    sha256: str
    licence: str

    def fetch(self, folder: Path | None = None) -> Path:
        """The file in `folder` (the user's cache by default), downloaded unless it is there."""
        import httpx

        path = (folder or user_cache_path("everwhen") / "data") / self.url.rpartition("/")[2]
        try:
            if not (path.is_file() and self._matches(path)):
                self._download(path)
        except (httpx.HTTPError, OSError) as error:
            raise self._failure(str(error).partition("\n")[0] or type(error).__name__) from error
        return path

    def _download(self, path: Path) -> None:
        import httpx

        note(f"Downloading {self.url} ({self.licence}) to {path}")
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            partial = Path(scratch) / path.name
            with (
                httpx.stream("GET", self.url, follow_redirects=True, timeout=60) as response,
                partial.open("wb") as file,
            ):
                response.raise_for_status()
                size = -(-int(response.headers.get("content-length", 0)) // _MEGABYTE)
                file.writelines(progress(response.iter_bytes(_MEGABYTE), "Megabytes", size))
            if not self._matches(partial):
                raise self._failure(f"its SHA-256 is not {self.sha256}")
            partial.replace(path)

    def _matches(self, path: Path) -> bool:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest() == self.sha256

    def _failure(self, reason: str) -> InvalidArgumentError:
        return InvalidArgumentError(
            f"Could not download {self.url}: {reason}. Fetch it yourself, and pass it as --data."
        )
