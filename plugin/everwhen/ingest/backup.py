"""Write the log as JSON Lines, and restore it exactly.

The first line is `{"everwhen_export": FORMAT}`. Each scope is a line with its name and head, then
a line for each event. The last line counts the events, so a file that was cut short is refused.
"""

import json
import os
import tempfile
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from everwhen.log import chain
from everwhen.log.chain import Row
from everwhen.log.eraser import destroy
from everwhen.log.event_log import EventLog, ScopeRows
from everwhen.log.migrations import FORMAT
from everwhen.log.payloads import read_payload
from everwhen.log.sqlite import sync_folder
from everwhen.log.verify import BrokenChainError, ChainCheck
from everwhen.model import checks
from everwhen.model.errors import InvalidArgumentError, StoreError
from everwhen.model.times import iso_time, parse_time


class _Head(NamedTuple):
    name: str
    uid: str
    secret: bytes
    seq: int
    hash: bytes


def export(log: EventLog, only: str | None, path: str | os.PathLike[str]) -> int:
    """Write one scope or all, each as of one moment. The file appears whole or not at all."""
    target = _target(log, path)
    names = [only] if only else [scope.name for scope in log.scopes() if scope.name]
    count = 0
    try:
        handle, partial = tempfile.mkstemp(dir=target.parent, prefix=f"{target.name}.")
        try:
            with os.fdopen(handle, "wb") as file:
                file.write(_line({"everwhen_export": FORMAT}))
                for name in names:
                    with log.read(name, snapshot=True) as rows:
                        if rows is not None:
                            file.writelines(_scope_lines(rows))
                            count += rows.scope.seq
                file.write(_line({"end": count}))
                file.flush()
                os.fsync(file.fileno())
            Path(partial).replace(target)
            sync_folder(target.parent)
        finally:
            Path(partial).unlink(missing_ok=True)
    except OSError as error:
        raise StoreError(f"Can't write the export to {target}: {error.strerror}.") from error
    return count


def restore(
    log: EventLog,
    only: str | None,
    path: str | os.PathLike[str],
    erasing: Callable[[ScopeRows, list[Row]], None],
) -> int:
    """Check the whole file, then add what the log lacks, one transaction for each scope."""
    source = _path(path)
    held = [head.name for head, _ in _read(source)]
    if only is None:
        targets = {name: name for name in held}
    elif only in held or len(held) == 1:
        targets = {only if only in held else held[0]: only}
    else:
        raise InvalidArgumentError(f"{source} holds no scope named {only!r}.")
    for head, rows in _read(source):
        if head.name in targets:
            with log.read(targets[head.name]) as stored:
                if stored is not None:
                    _skip_shared(stored, head, rows)
    added = 0
    for head, rows in _read(source):
        if head.name in targets:
            with log.write(targets[head.name], (head.uid, head.secret)) as transaction:
                _skip_shared(transaction, head, rows)
                for row in rows:
                    transaction.insert([row])
                    added += 1
                    if row.kind == "tombstone":
                        erased = read_payload(row)["erased"]
                        erasing(transaction, transaction.at(erased))
                        destroy(transaction, erased)
            log.scope(targets[head.name])  # A read erases what has expired since the export.
    log.database.scrub()
    return added


def _skip_shared(stored: ScopeRows, head: _Head, rows: Iterator[Row]) -> None:
    """Pass over the events that the scope already has, which must be the very same ones."""
    same = stored.scope.uid == head.uid
    for row in islice(rows, stored.scope.seq):
        if row.seq == min(stored.scope.seq, head.seq):
            same = same and stored.at([row.seq])[0].hash == row.hash
    if not same:
        raise InvalidArgumentError(
            f"The scope {stored.scope.name!r} already has another history than the export's. "
            "Restore into a new store or an unused scope."
        )


def _scope_lines(rows: ScopeRows) -> Iterator[bytes]:
    scope = rows.scope
    head = {"scope": scope.name, "uid": scope.uid, "secret": scope.secret.hex()}
    yield _line(head | {"events": scope.seq, "head": scope.hash.hex()})
    for row in rows:
        event: dict[str, Any] = {"seq": row.seq, "id": row.id, "kind": row.kind}
        event["recorded_at"] = iso_time(row.recorded_at)
        if row.payload is None:
            event |= {"erased": True, "key_tag": row.key_tag and row.key_tag.hex()}
        else:
            event |= {"payload": read_payload(row), "salt": (row.salt or b"").hex()}
        yield _line(event | {"digest": row.digest.hex(), "hash": row.hash.hex()})


def _read(path: Path) -> Iterator[tuple[_Head, Iterator[Row]]]:
    """Each scope with its checked rows. Rows that the caller leaves are checked too."""
    lines = _lines(path)
    _, first = next(lines, (1, {}))
    if first.get("everwhen_export") not in range(1, FORMAT + 1):
        newer = "comes from a newer everwhen. Upgrade to restore it"
        reason = newer if "everwhen_export" in first else "is no everwhen export"
        raise InvalidArgumentError(f"{path} {reason}.")
    events = 0
    for number, line in lines:
        if line.get("end") == events and next(lines, None) is None:
            return
        try:
            secret, tip = bytes.fromhex(line["secret"]), bytes.fromhex(line["head"])
            name, uid = checks.scope_name(line["scope"]), bytes.fromhex(line["uid"]).hex()
            head = _Head(name, uid, secret, min(int(line["events"]), 2**62), tip)
        except (KeyError, TypeError, ValueError, OverflowError):
            raise InvalidArgumentError(f"{path}, line {number}: expected a scope.") from None
        rows = _rows(path, head, islice(lines, max(head.seq, 0)))
        yield head, rows
        for _ in rows:
            pass
        events += head.seq
    raise InvalidArgumentError(f"{path} was cut short: its last line is missing.")


def _rows(path: Path, head: _Head, lines: Iterator[tuple[int, dict[str, Any]]]) -> Iterator[Row]:
    check, number = ChainCheck(head.uid, head.secret), 0
    try:
        for number, line in lines:  # noqa: B007 (the handler names the line)
            row = _row(line, head.secret)
            check.follow(row)
            yield row
        check.finish(head.seq, head.hash)
    except BrokenChainError as fault:
        raise InvalidArgumentError(f"{path}, line {number}: {fault}.") from None
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        if isinstance(error, InvalidArgumentError):
            raise
        raise InvalidArgumentError(f"{path}, line {number}: this is no exported event.") from None


def _row(line: dict[str, Any], secret: bytes) -> Row:
    recorded_at = parse_time(line["recorded_at"], "recorded_at")
    digest, tip = bytes.fromhex(line["digest"]), bytes.fromhex(line["hash"])
    sealed = (line["seq"], line["id"], line["kind"], recorded_at, digest, tip)
    if line.get("erased"):
        return Row(*sealed, None, bytes.fromhex(line["key_tag"] or "") or None, None, None)
    tags = chain.tags(secret, line["kind"], line["payload"])
    return Row(*sealed, *tags, bytes.fromhex(line["salt"]), chain.encode_payload(line["payload"]))


def _lines(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    try:
        with path.open("rb") as file:
            for number, raw in enumerate(file, 1):
                if raw.isspace():
                    continue
                try:
                    line = json.loads(raw)
                except (ValueError, RecursionError):
                    line = None
                if not isinstance(line, dict):
                    raise InvalidArgumentError(
                        f"{path}, line {number}: not a JSON object in UTF-8. "
                        "The file is no everwhen export, or was changed or cut short."
                    )
                yield number, line
    except OSError as error:
        raise InvalidArgumentError(f"Can't read {path}: {error.strerror}.") from error


def _line(value: dict[str, Any]) -> bytes:
    return chain.encode_payload(value) + b"\n"


def _path(path: object) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise InvalidArgumentError(f"path must name a file, not {type(path).__name__}.")
    try:
        return Path(path).expanduser().resolve()
    except (OSError, ValueError, RuntimeError) as error:
        raise InvalidArgumentError(f"{os.fspath(path)!r:.200} is no usable path: {error}") from None


def _target(log: EventLog, path: object) -> Path:
    """The export replaces its target, which must be neither a device nor the log itself."""
    target, folder = _path(path), log.database.folder
    if os.path.exists(target) and not target.is_file():  # noqa: PTH110 (never raises)
        raise InvalidArgumentError(f"{target} is not a regular file. Name a file to write.")
    if folder and target.parent == folder.resolve() and target.name.lower().startswith("log.db"):
        raise InvalidArgumentError(f"{target} is the store's own log. Name another file.")
    return target
