"""Give each embedder a space of its own, so that two embedders' vectors never meet."""

from typing import NamedTuple

import numpy as np

from everwhen.index.analysis.records import ANALYSIS_VERSION
from everwhen.index.embedding.embedders import Encoder
from everwhen.index.embedding.encoding import Floats
from everwhen.log.database import Connection, Database

_PROBE = "Is this the same model that made the vectors in this store?"
_LOCAL_DIMENSIONS = 384
# Hosted models don't give quite the same vector twice. These are distances between unit vectors,
# and two unrelated ones are 1.4 apart.
_SAME = 0.02
_USUAL_NOISE = 0.15
_MOST_NOISE = 0.5


class Space(NamedTuple):
    """The vectors of one embedder. `job` names the projection that fills it.

    `unrelated` is the vector of a sentence about nothing, which shows the model's idea of zero.
    """

    id: int
    dimensions: int
    job: str
    unrelated: Floats


def find_space(database: Database, encoder: Encoder, everything: bool) -> Space:
    """The encoder's space, made on first use. The default model need not be loaded for this."""
    local = np.zeros(_LOCAL_DIMENSIONS, np.float32)
    unrelated = local if encoder.local else encoder.probe(_PROBE)
    probe = np.zeros_like(unrelated) if encoder.named else unrelated
    # Two `encode` settings in one space would keep replacing each other's encodings.
    name = ascii(("tokens" if encoder.local else "vectors", encoder.name, everything))
    with database.read() as db:
        distances = _distances(db, name, probe)
    noise = _USUAL_NOISE
    if _USUAL_NOISE < min(distances.values(), default=0) <= _MOST_NOISE:
        # A related model, or a noisy service: see how far it strays from itself.
        strayed = max(float(np.linalg.norm(encoder.probe(_PROBE) - probe)) for _ in range(2))
        noise = min(2 * strayed, _MOST_NOISE)
    if (space := _matching(distances, noise)) is None:
        with database.write(b"spaces") as db:
            space = _matching(_distances(db, name, probe), noise)
            if space is None:
                sql = "INSERT INTO spaces (name, probe) VALUES (?, ?) RETURNING id"
                [(space,)] = db.rows(sql, (name, probe.astype("<f4").tobytes()))
    return Space(space, len(probe), f"encoder {space} {ANALYSIS_VERSION}", unrelated)


def drop_other_spaces(db: Connection, kept: Space) -> None:
    """Delete what other embedders made. One that comes back starts again."""
    db.rows("DELETE FROM encodings WHERE space <> ?", (kept.id,))
    db.rows(
        "DELETE FROM progress WHERE projection LIKE ? AND projection NOT LIKE ?",
        ("encoder %", f"encoder {kept.id} %"),
    )


def _distances(db: Connection, name: str, probe: Floats) -> dict[int, float]:
    """How far a probe is from that of each space that could be its own."""
    return {
        space: float(np.linalg.norm(np.frombuffer(blob, "<f4") - probe))
        for space, blob in db.rows("SELECT id, probe FROM spaces WHERE name = ?", (name,))
        if len(blob) == probe.nbytes
    }


def _matching(distances: dict[int, float], noise: float) -> int | None:
    """The oldest that fits, not the nearest, which noise would change from one open to the next."""
    for limit in (_SAME, noise):
        if near := [space for space, distance in distances.items() if distance <= limit]:
            return min(near)
    return None
