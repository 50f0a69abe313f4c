"""Choose the vectors that Chroma is given for a run of events, and see that it still has them."""

from collections import Counter
from typing import Any

import numpy as np

from everwhen.index.embedding.encoding import Floats, is_sound, unit, vector_of
from everwhen.index.embedding.spaces import Space
from everwhen.log import derived
from everwhen.log.event_log import ScopeRows
from everwhen.log.payloads import read_payload

# Copies of one vector ("ok", "thanks") link only to each other in Chroma's graph, and a search
# that enters them never leaves. So a frequent repeat is given to it scattered about its true
# place. Recall scores whatever Chroma finds by the true vectors.
_EXACT_COPIES = 2
_WITHIN_EVENTS = 1024
_SCATTER = 0.7


def added(rows: ScopeRows, space: Space, after: int, through: int) -> dict[str, Floats]:
    """The vectors of a run of events, by Chroma's id. It has a chunk's from its first version."""
    copies = Counter(derived.encoding_digests(rows, space.id, after - _WITHIN_EVENTS, after))
    chance, vectors = np.random.default_rng(after), {}
    for _, stored in derived.encodings(rows, space.id, after, through):
        if stored.origin is None and is_sound(stored.body, space.dimensions):
            vector = vector_of(stored.body)
            copies[stored.digest] += 1
            if copies[stored.digest] > _EXACT_COPIES:
                vector += _SCATTER * unit(chance.normal(size=len(vector)))
            vectors[_id(stored.seq, stored.part)] = vector
    return vectors


def erased(rows: ScopeRows, space: Space, after: int, through: int) -> list[str]:
    """The ids of the vectors that the tombstones in a run of events erased."""
    tombstones = rows.between(after, through, kind="tombstone")
    seqs = [seq for row in tombstones for seq in read_payload(row)["erased"]]
    return [_id(seq, part) for seq in seqs for part in derived.parts_of(rows, space.id, seq)]


def samples(rows: ScopeRows, space: Space, through: int) -> dict[str, Floats]:
    """The first and the last vector that Chroma should have."""
    return {
        _id(stored.seq, stored.part): vector_of(stored.body)
        for stored in derived.outer_encodings(rows, space.id, through)
        if is_sound(stored.body, space.dimensions)
    }


def holds(collection: Any, wanted: dict[str, Floats]) -> bool:
    """Whether a collection has these vectors, scattered or not."""
    if collection is None:
        return False
    found = collection.get(list(wanted), include=["embeddings"])
    held = dict(zip(found["ids"], found["embeddings"], strict=False))
    return all(
        id_ in held and (not vector.any() or np.linalg.norm(held[id_] - vector) < _SCATTER + 0.1)
        for id_, vector in wanted.items()
    )


def _id(seq: int, part: int) -> str:
    return f"{seq}.{part}"
