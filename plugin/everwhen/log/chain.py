"""The stored form of an event, and the hashes that bind it to the one before."""

import hashlib
import hmac
import json
import secrets
from collections.abc import Iterable
from typing import Any, NamedTuple

Payload = dict[str, Any]
Tags = tuple[bytes | None, bytes | None]

# Ids are letters alone, so that every citation is estimated at the same number of tokens.
_LETTERS = bytes(ord("a") + byte % 26 for byte in range(256))


class Scope(NamedTuple):
    """A scope and the head of its chain. `epoch` changes when its indexes must be read anew.

    `expires` is when its next event does. A forgotten scope has neither name nor secret.
    """

    id: int
    uid: str
    seq: int
    hash: bytes
    recorded_at: int
    epoch: int
    expires: int | None
    name: str | None
    secret: bytes


class Row(NamedTuple):
    """One event. The chain covers only opaque fields, so the last four can be erased."""

    seq: int
    id: str
    kind: str
    recorded_at: int
    digest: bytes
    hash: bytes
    session_tag: bytes | None
    key_tag: bytes | None
    salt: bytes | None
    payload: bytes | None


def draft(kind: str, payload: Payload) -> Row:
    """All of a row that needs neither its scope nor its place, and so no lock."""
    random = secrets.token_bytes(26)
    salt, event_id = random[:16], random[16:].translate(_LETTERS).decode()
    body = encode_payload(payload)
    return Row(0, event_id, kind, 0, payload_digest(salt, body), b"", None, None, salt, body)


def seal(drafts: Iterable[tuple[Row, Tags]], scope: Scope, now: int) -> list[Row]:
    """Make the rows that follow the scope's head. One from another scope keeps its time."""
    rows, previous = [], scope.hash
    for seq, (row, filed) in enumerate(drafts, scope.seq + 1):
        recorded_at = row.recorded_at or now
        previous = _link(previous, row.digest, seq, row.id, row.kind, recorded_at)
        rows.append(
            Row(
                seq,
                row.id,
                row.kind,
                recorded_at,
                row.digest,
                previous,
                *filed,
                row.salt,
                row.payload,
            )
        )
    return rows


def genesis(uid: str) -> bytes:
    """The hash before a scope's first event."""
    return hashlib.sha256(f"everwhen {uid}".encode()).digest()


def link(previous: bytes, row: Row) -> bytes:
    """The hash of `row` when it follows `previous`."""
    return _link(previous, row.digest, row.seq, row.id, row.kind, row.recorded_at)


def _link(previous: bytes, digest: bytes, seq: int, id_: str, kind: str, recorded_at: int) -> bytes:
    return hashlib.sha256(previous + digest + f"{seq} {id_} {kind} {recorded_at}".encode()).digest()


def payload_digest(salt: bytes, body: bytes) -> bytes:
    """Without the salt, a guess at an erased payload can't be checked against this."""
    return hashlib.sha256(salt + body).digest()


def encode_payload(payload: Payload) -> bytes:
    """Compact JSON that is the same again after decoding and encoding."""
    try:
        return json.dumps(payload, ensure_ascii=False, separators=(",", ":")).encode()
    except UnicodeEncodeError:  # Lone surrogates. The round trip joins any that form a pair.
        joined = json.loads(json.dumps(payload))
        text = json.dumps(joined, ensure_ascii=False, separators=(",", ":"))
        return text.encode(errors="backslashreplace")


def tags(secret: bytes, kind: str, payload: Payload) -> Tags:
    """What an event is looked up by: its session or source, and the key its revisions share."""
    if kind == "document":
        return source_tag(secret, payload["source"]), _tag(secret, kind, payload["document"])
    session, key = payload.get("session"), payload.get("key")
    return (
        None if session is None else session_tag(secret, session),
        None if key is None else key_tag(secret, kind, session, key),
    )


def session_tag(secret: bytes, session: str) -> bytes:
    """A keyed digest of a session's name."""
    return _tag(secret, "session", session)


def source_tag(secret: bytes, source: str) -> bytes:
    """A keyed digest of a document's source."""
    return _tag(secret, "source", source)


def key_tag(secret: bytes, kind: str, session: str | None, key: str) -> bytes:
    """A keyed digest of a message's or an item's key."""
    return _tag(secret, kind, session, key)


def _tag(secret: bytes, *parts: str | None) -> bytes:
    return hmac.digest(secret, json.dumps(parts).encode(), "sha256")[:16]
