"""Give each embedder a space of its own, so that two embedders' vectors never meet."""

from typing import NamedTuple

import numpy as np

from everwhen.index.analysis.records import ANALYSIS_VERSION
from everwhen.index.embedding.embedders import Encoder
from everwhen.index.embedding.encoding import Floats
from everwhen.log.database import Connection, Database

_PROBE = "Is this the same model that made the vectors in this store?"
_LOCAL_DIMENSIONS = 384
_JITTER = 0.02  # Hosted models don't give quite the same vector twice.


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
    unrelated = local if encoder.local else encoder.question(_PROBE).vector
    probe = np.zeros_like(unrelated) if encoder.named else unrelated
    # Two `encode` settings in one space would keep replacing each other's encodings.
    name = ascii(("tokens" if encoder.local else "vectors", encoder.name, everything))
    with database.read() as db:
        space = _matching(db, name, probe)
    if space is None:
        with database.write(b"spaces") as db:
            sql = "INSERT INTO spaces (name, probe) VALUES (?, ?) RETURNING id"
            stored = probe.astype("<f4").tobytes()
            space = _matching(db, name, probe) or db.rows(sql, (name, stored))[0][0]
    return Space(space, len(probe), f"encoder {space} {ANALYSIS_VERSION}", unrelated)


def drop_other_spaces(db: Connection, kept: Space) -> None:
    """Delete what other embedders made. One that comes back starts again."""
    db.rows("DELETE FROM encodings WHERE space <> ?", (kept.id,))
    db.rows(
        "DELETE FROM progress WHERE projection LIKE ? AND projection NOT LIKE ?",
        ("encoder %", f"encoder {kept.id} %"),
    )


def _matching(db: Connection, name: str, probe: Floats) -> int | None:
    for space, blob in db.rows("SELECT id, probe FROM spaces WHERE name = ? ORDER BY id", (name,)):
        comparable = len(blob) == probe.nbytes
        if comparable and np.linalg.norm(np.frombuffer(blob, "<f4") - probe) <= _JITTER:
            return int(space)
    return None
