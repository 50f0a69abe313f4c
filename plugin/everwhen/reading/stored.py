"""The form in which the model's reading of one message is kept in the log's database."""

import json
import zlib
from collections.abc import Sequence

from everwhen.reading.statement import Statement


def pack(statements: Sequence[Statement]) -> bytes:
    """With a checksum. A sentence's statements share one copy of its gist."""
    gists = list(dict.fromkeys(one.gist for one in statements))
    rows = [[*one[:-1], gists.index(one.gist)] for one in statements]
    written = json.dumps([rows, list(map(len, gists))], separators=(",", ":")).encode()
    body = b"".join([written, b"\0", *gists])
    return zlib.crc32(body).to_bytes(4) + body


def unpack(blob: object) -> list[Statement]:
    """Nothing, if the blob is damaged."""
    if not isinstance(blob, bytes) or zlib.crc32(blob[4:]).to_bytes(4) != blob[:4]:
        return []
    written, _, numbers = blob[4:].partition(b"\0")
    rows, sizes = json.loads(written)
    gists = [numbers[sum(sizes[:n]) :][:size] for n, size in enumerate(sizes)]
    return [
        Statement._make([*(tuple(v) if isinstance(v, list) else v for v in fields), gists[gist]])
        for *fields, gist in rows
    ]
