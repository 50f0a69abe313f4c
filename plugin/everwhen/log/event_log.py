"""Append to, read and erase from the log, on either database."""

import hashlib
import json
import os
import secrets
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from everwhen.log import chain
from everwhen.log.chain import Payload, Row, Scope, Tags
from everwhen.log.database import Connection, Database, marks
from everwhen.log.sqlite import SqliteDatabase
from everwhen.model.errors import InvalidArgumentError, StoreError
from everwhen.model.times import now_micros, parse_time

_SCOPES = (
    "SELECT s.id, s.uid, s.seq, s.hash, s.recorded_at, s.epoch, s.expires, n.name, n.secret "
    "FROM scopes s JOIN names n ON n.scope = s.id"
)
_ROWS = f"SELECT {', '.join(Row._fields)} FROM events WHERE scope = ?"
_INSERT = f"INSERT INTO events (scope, {', '.join(Row._fields)}) VALUES"
_VALUES = f"(?,{marks(Row._fields)})"
_ROWS_A_STATEMENT = 2000
_KEYS_A_STATEMENT = 20_000
_PAGE = 500


class IdTakenError(StoreError):
    """An event's random id is that of another."""


class ScopeRows:
    """One scope's rows, read through one connection."""

    def __init__(self, db: Connection, scope: Scope) -> None:
        self.db = db
        self.scope = scope

    def where(
        self, *, last: int | None = None, before: int | None = None, **equal: object
    ) -> list[Row]:
        """The rows whose columns have these values, oldest first; `last` keeps the newest."""
        tests = (_of_kind(v) if name == "kind" else f" AND {name} = ?" for name, v in equal.items())
        sql, values = _ROWS + "".join(tests), [self.scope.id, *equal.values()]
        if before is not None:
            sql, values = f"{sql} AND seq < ?", [*values, before]
        if last is None:
            found = self.db.rows(f"{sql} ORDER BY seq", values)
        else:
            found = self.db.rows(f"{sql} ORDER BY seq DESC LIMIT ?", [*values, min(last, 2**62)])
            found.reverse()
        return list(map(Row._make, found))

    def at(self, seqs: Sequence[int]) -> list[Row]:
        """The rows with these sequence numbers."""
        return self._among("seq", seqs)

    def with_ids(self, ids: Sequence[str]) -> list[Row]:
        """The rows with these ids."""
        return self._among("id", ids)

    def latest(self, key_tags: Sequence[bytes]) -> dict[bytes | None, Row]:
        """The newest row of each of these keys."""
        if len(key_tags) == 1:
            return {row.key_tag: row for row in self.where(key_tag=key_tags[0], last=1)}
        found = []
        for start in range(0, len(key_tags), _KEYS_A_STATEMENT):
            some = key_tags[start : start + _KEYS_A_STATEMENT]
            newest = (
                "SELECT MAX(seq) FROM events "
                f"WHERE scope = ? AND key_tag IN ({marks(some)}) GROUP BY key_tag"
            )
            found += self.db.rows(
                f"{_ROWS} AND seq IN ({newest})", [self.scope.id, self.scope.id, *some]
            )
        return {row.key_tag: row for row in map(Row._make, found)}

    def between(self, after: int, through: int, kind: str | None = None) -> list[Row]:
        """The rows after one sequence number, up to and including another."""
        sql, values = f"{_ROWS} AND seq > ? AND seq <= ?", [self.scope.id, after, through, kind]
        found = self.db.rows(f"{sql}{_of_kind(kind)} ORDER BY seq", values if kind else values[:3])
        return list(map(Row._make, found))

    def count_live(self) -> tuple[dict[str, int], int]:
        """How many events of each kind there are, and how many were erased."""
        sql = "SELECT kind, COUNT(salt), COUNT(*) FROM events WHERE scope = ? GROUP BY kind"
        found = self.db.rows(sql, (self.scope.id,))
        return {kind: live for kind, live, _ in found}, sum(all_ - live for _, live, all_ in found)

    def count_documents(self) -> int:
        """How many documents there are, whatever their versions."""
        sql = f"SELECT COUNT(DISTINCT key_tag) FROM events WHERE scope = ?{_of_kind('document')}"
        return int(self.db.rows(sql, (self.scope.id, "document"))[0][0])

    def __iter__(self) -> Iterator[Row]:
        """Every stored row, a page at a time, whatever the head says."""
        sql, after = f"{_ROWS} AND seq > ? ORDER BY seq LIMIT {_PAGE}", -(2**62)
        while page := self.db.rows(sql, (self.scope.id, after)):
            yield from map(Row._make, page)
            after = page[-1][0]

    def _among(self, column: str, values: Sequence[object]) -> list[Row]:
        found = []
        for start in range(0, len(values), _PAGE):
            page = values[start : start + _PAGE]
            sql = f"{_ROWS} AND {column} IN ({marks(page)})"
            found += self.db.rows(sql, [self.scope.id, *page])
        return list(map(Row._make, found))


class Transaction(ScopeRows):
    """A write to one scope, which it holds locked.

    The lock makes a scope's sequence numbers gapless and commits them in order, so no reader can
    miss an event that commits late.
    """

    def __init__(self, db: Connection, scope: Scope) -> None:
        super().__init__(db, scope)
        self.recorded_at = max(now_micros(), scope.recorded_at + 1)

    def append(self, kind: str, payload: Payload) -> Row:
        """Add an event at the head."""
        filed = chain.tags(self.scope.secret, kind, payload)
        while True:
            with suppress(IdTakenError):
                return self.append_all([(chain.draft(kind, payload), filed)])[0]

    def append_all(self, drafts: Sequence[tuple[Row, Tags]]) -> list[Row]:
        """Add events at the head. If several are refused for an id, the transaction must be too."""
        rows = chain.seal(drafts, self.scope, self.recorded_at)
        self.insert(rows)
        return rows

    def insert(self, rows: Sequence[Row]) -> None:
        """Add rows that are already sealed. Many to a statement, as each costs a round trip."""
        for start in range(0, len(rows), _ROWS_A_STATEMENT):
            some = rows[start : start + _ROWS_A_STATEMENT]
            sql = f"{_INSERT} {','.join([_VALUES] * len(some))} ON CONFLICT (scope, id) DO NOTHING"
            if self.db.changes(sql, [v for row in some for v in (self.scope.id, *row)]) < len(some):
                raise IdTakenError(
                    f"The id of event {some[0].seq}, or of one just after it, is taken."
                )
            last = some[-1]
            latest = max(self.scope.recorded_at, *(row.recorded_at for row in some))
            self.scope = self.scope._replace(seq=last.seq, hash=last.hash, recorded_at=latest)
        expiries = [
            (self.scope.id, row.seq, at) for row in rows if (at := expiry_of(row)) is not None
        ]
        if expiries:
            self.db.many("INSERT INTO expiries VALUES (?, ?, ?)", expiries)
            moments = [*(at for _, _, at in expiries), self.scope.expires]
            self.scope = self.scope._replace(expires=min(at for at in moments if at is not None))

    def forget_name(self) -> None:
        """Erase the scope's name, its secret and every keyed digest made with it."""
        scope = (self.scope.id,)
        self.db.rows("UPDATE events SET key_tag = NULL WHERE scope = ?", scope)
        self.db.rows(
            "UPDATE names SET name_hash = NULL, name = NULL, secret = NULL WHERE scope = ?", scope
        )


class EventLog:
    """Every scope's chain of events.

    A scope that is read or written by name is first handed to `sweep` if something in it has
    expired, so no caller can see that.
    """

    def __init__(self, location: str | os.PathLike[str], sweep: Callable[[str], object]) -> None:
        self.database = _open(location)
        self.sweep = sweep
        with self.database.read() as db:
            self.store_id: str = db.rows("SELECT value FROM meta WHERE name = 'id'")[0][0]

    def scope(self, name: str) -> Scope | None:
        """The scope of that name, if anything was ever written to it."""
        with self.read(name) as rows:
            return rows.scope if rows else None

    def scopes(self, limit: int = 2**62) -> list[Scope]:
        """Every scope, forgotten ones included."""
        with self.database.read() as db:
            return [_scope(row) for row in db.rows(f"{_SCOPES} ORDER BY s.id LIMIT ?", (limit,))]

    @contextmanager
    def read(self, name: str, *, snapshot: bool = False) -> Iterator[ScopeRows | None]:
        """The rows of a scope, or None if there is no such scope."""
        while True:
            with self.database.read(snapshot=snapshot) as db:
                if not _is_due(scope := _named(db, name)):
                    yield ScopeRows(db, scope) if scope else None
                    return
            self.sweep(name)

    @contextmanager
    def as_it_stands(self, name: str) -> Iterator[ScopeRows | None]:
        """As `read`, with what has expired still there. It is for the one who erases that."""
        with self.database.read() as db:
            scope = _named(db, name)
            yield ScopeRows(db, scope) if scope else None

    @contextmanager
    def rows(self, scope_id: int, *, snapshot: bool = False) -> Iterator[ScopeRows]:
        """The rows of a scope that is known to exist, though it may have been forgotten."""
        with self.database.read(snapshot=snapshot) as db:
            yield ScopeRows(db, _numbered(db, scope_id))

    @contextmanager
    def rows_of(self, scope: Scope) -> Iterator[ScopeRows]:
        """As `rows`, for a caller who does not need the scope's head read again."""
        with self.database.read() as db:
            yield ScopeRows(db, scope)

    @contextmanager
    def write(self, name: str, origin: tuple[str, bytes] | None = None) -> Iterator[Transaction]:
        """Write to a scope, making it if need be. `origin` is a restored scope's uid and secret."""
        while True:
            with self.database.write(_name_hash(name)) as db:
                if not _is_due(before := _named(db, name) or _create(db, name, origin)):
                    yield (transaction := Transaction(db, before))
                    _save_head(transaction, before)
                    return
            self.sweep(name)

    @contextmanager
    def amend(self, name: str) -> Iterator[Transaction | None]:
        """As `write`, but None if there is no such scope: a forgotten name must not come back."""
        with self.database.write(_name_hash(name)) as db:
            before = _named(db, name)
            yield (transaction := Transaction(db, before) if before else None)
            if transaction and before:
                _save_head(transaction, before)

    @contextmanager
    def write_both(self, name: str, other: str) -> Iterator[tuple[Transaction, Transaction] | None]:
        """Amend one scope and write to another, at once. None if the first does not exist."""
        while True:
            with self.database.write(_name_hash(name), _name_hash(other)) as db:
                if (first := _named(db, name)) is None:
                    yield None
                    return
                second = _named(db, other)
                if not (_is_due(first) or _is_due(second)):
                    second = second or _create(db, other, None)
                    yield (both := (Transaction(db, first), Transaction(db, second)))
                    _save_head(both[0], first)
                    _save_head(both[1], second)
                    return
            self.sweep(name if _is_due(first) else other)

    @contextmanager
    def beside(self, scope: Scope) -> Iterator[ScopeRows]:
        """Write a scope's derived data while no erasure can run."""
        with self.database.write(_name_hash(scope.name or "")) as db:
            yield ScopeRows(db, _numbered(db, scope.id))


def expiry_of(row: Row) -> int | None:
    """When an event expires, if it does."""
    written = b'"expires":' in (row.payload or b"") and json.loads(row.payload or b"").get(
        "expires"
    )
    return parse_time(written, "expires") if written else None


def _is_due(scope: Scope | None) -> bool:
    return scope is not None and scope.expires is not None and scope.expires <= now_micros()


def _save_head(transaction: Transaction, before: Scope) -> None:
    if (head := transaction.scope) != before:
        transaction.db.run(
            "UPDATE scopes SET seq = ?, hash = ?, recorded_at = ?, epoch = ?, expires = ? "
            "WHERE id = ?",
            (head.seq, head.hash, head.recorded_at, head.epoch, head.expires, head.id),
        )


def _open(location: object) -> Database:
    if not isinstance(location, str | os.PathLike) or not str(location).strip():
        raise InvalidArgumentError(
            f"location must be a folder or a postgresql:// URL, not {location!r:.80}."
        )
    if isinstance(location, str) and "://" in location:
        scheme, _, rest = location.partition("://")
        if scheme.partition("+")[0] not in ("postgresql", "postgres"):
            raise InvalidArgumentError(
                f"everwhen has no {scheme}:// store. Name a folder or a postgresql:// URL."
            )
        from everwhen.log.postgres import PostgresDatabase

        return PostgresDatabase(f"postgresql://{rest}")  # SQLAlchemy's URLs also name a driver.
    if str(location).startswith(("postgresql:", "postgres:")):
        raise InvalidArgumentError("Give a postgresql:// URL as a string, with both slashes.")
    if location == ":memory:":
        raise InvalidArgumentError(
            "A store is always on disk. Name a folder, a temporary one even."
        )
    return SqliteDatabase(Path(location))


def _of_kind(kind: object) -> str:
    if kind is None:
        return ""
    # The second test is that of a partial index, which is used only if a query repeats it.
    return " AND kind = ?" if kind == "message" else " AND kind = ? AND kind <> 'message'"


def _name_bytes(name: str) -> bytes:
    return name.encode(errors="surrogatepass")


def _name_hash(name: str) -> bytes:
    return hashlib.sha256(_name_bytes(name)).digest()


def _scope(row: tuple[Any, ...]) -> Scope:
    *head, name, secret = row
    return Scope._make((*head, name and name.decode(errors="surrogatepass"), secret or b""))


def _named(db: Connection, name: str) -> Scope | None:
    found = db.rows(f"{_SCOPES} WHERE n.name_hash = ?", (_name_hash(name),))
    return _scope(found[0]) if found else None


def _numbered(db: Connection, scope_id: int) -> Scope:
    return _scope(db.rows(f"{_SCOPES} WHERE s.id = ?", (scope_id,))[0])


def new_origin() -> tuple[str, bytes]:
    """A uid and a secret for a new scope."""
    return secrets.token_hex(16), secrets.token_bytes(32)


def _create(db: Connection, name: str, origin: tuple[str, bytes] | None) -> Scope:
    uid, secret = origin or new_origin()
    start = chain.genesis(uid)
    [(scope_id,)] = db.rows(
        "INSERT INTO scopes (uid, seq, hash, recorded_at, epoch) VALUES (?, 0, ?, 0, 0) "
        "RETURNING id",
        (uid, start),
    )
    values = (scope_id, _name_hash(name), _name_bytes(name), secret)
    db.rows("INSERT INTO names VALUES (?, ?, ?, ?)", values)
    return Scope(scope_id, uid, 0, start, 0, 0, None, name, secret)
