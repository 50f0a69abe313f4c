"""Erase events, their revisions and all that was derived from them."""

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial
from typing import NamedTuple

from everwhen.log import chain, derived
from everwhen.log.chain import Payload, Row, Scope
from everwhen.log.event_log import EventLog, ScopeRows, Transaction
from everwhen.log.journal import current_document, resolve
from everwhen.log.payloads import read_payload
from everwhen.model.times import now_micros, parse_time


class Legacy(NamedTuple):
    """What outlasts messages that age erases: those that are `spared`, and events to append."""

    spared: Collection[int] = ()
    events: Sequence[tuple[str, Payload]] = ()


class Eraser:
    """Forgets within one scope.

    `erasing` is shown the doomed rows first, so that it can clear what it keeps outside the log.
    `ageing` is given the messages that are too old, and whether any may be spared.
    """

    def __init__(
        self,
        log: EventLog,
        scope: str,
        erasing: Callable[[ScopeRows, list[Row]], None],
        ageing: Callable[[Scope, list[int], bool], Legacy],
    ) -> None:
        self._log = log
        self._scope = scope
        self._erasing = erasing
        self._ageing = ageing

    def events(self, references: Iterable[str]) -> int:
        """Erase what some ids or citations name."""
        return self._erase(lambda rows: list(filter(None, map(partial(resolve, rows), references))))

    def session(self, session: str) -> int:
        """Erase a session."""
        return self._erase(
            lambda rows: rows.where(session_tag=chain.session_tag(rows.scope.secret, session))
        )

    def document(self, source: str) -> int:
        """Erase the document that has this source, or else any that had it before a rename."""

        def select(rows: ScopeRows) -> list[Row]:
            if current := current_document(rows, source):
                return [current]
            return rows.where(session_tag=chain.source_tag(rows.scope.secret, source))

        return self._erase(select)

    def scope(self) -> int:
        """Erase everything, and the scope's name. Its chain stays, nameless."""
        with self._log.amend(self._scope) as transaction:
            erased = 0 if transaction is None else self.scope_within(transaction)
        self._log.database.scrub()
        return erased

    def scope_within(self, transaction: Transaction) -> int:
        """As `scope`, for a caller who holds the transaction and scrubs after it."""
        live = [row for row in transaction if row.payload]
        # A tombstone with a key holds a merged scope's secret.
        doomed = [row for row in live if row.kind != "tombstone" or row.key_tag]
        self._bury(transaction, doomed)
        transaction.forget_name()
        return sum(row.kind != "tombstone" for row in doomed)

    def before(self, moment: int) -> int:
        """Erase the messages that are dated before a moment."""

        def is_old(row: Row) -> bool:
            is_live = row.kind == "message" and row.payload is not None
            return is_live and parse_time(read_payload(row)["at"], "at") < moment

        with self._log.read(self._scope) as rows:
            old = [row.seq for row in rows or () if is_old(row)]
        legacy = self._ageing(rows.scope, old, True) if rows and old else Legacy()
        doomed = sorted(set(old).difference(legacy.spared))
        return self._erase(lambda rows: rows.at(doomed), legacy=legacy)

    def expired(self) -> int:
        """Erase what has expired. A recall may be waiting, so a job sees the scrubbing through."""
        moment, legacy = now_micros(), Legacy()
        with self._log.as_it_stands(self._scope) as rows:
            due = rows.at(_due(rows, moment)) if rows else []
        if rows and (messages := [row.seq for row in due if row.kind == "message"]):
            legacy = self._ageing(rows.scope, messages, False)

        def select(rows: Transaction) -> list[Row]:
            due = _due(rows, moment)
            _drop_expiries(rows, due)
            if due:
                derived.set_position(rows, derived.UNSCRUBBED, rows.scope.seq)
            return rows.at(due)

        return self._erase(select, legacy=legacy, patient=False)

    def _erase(
        self,
        select: Callable[[Transaction], list[Row]],
        legacy: Legacy | None = None,
        patient: bool = True,
    ) -> int:
        """With a `legacy` it is age that erases, which leaves later revisions."""
        doomed: list[Row] = []
        with self._log.amend(self._scope) as transaction:
            if transaction is not None:
                doomed = _with_revisions(transaction, select(transaction), later=legacy is None)
                doomed = _with_distilled(transaction, doomed)
                doomed = [row for row in doomed if row.payload and row.kind != "tombstone"]
                self._bury(transaction, doomed)
                for kind, payload in legacy.events if legacy and doomed else ():
                    transaction.append(kind, payload)
        # Also when nothing was left to erase: an earlier attempt may have died just before this.
        self._log.database.scrub(patient=patient)
        return len(doomed)

    def _bury(self, transaction: Transaction, doomed: list[Row]) -> None:
        if doomed:
            self._erasing(transaction, doomed)
            seqs = sorted(row.seq for row in doomed)
            destroy(transaction, seqs)
            transaction.append("tombstone", {"erased": seqs})


def destroy(transaction: Transaction, seqs: Sequence[int]) -> None:
    """Destroy payloads and salts. Only a message keeps its key's digest, against replays."""
    transaction.db.many(
        "UPDATE events SET payload = NULL, salt = NULL, session_tag = NULL, "
        "key_tag = CASE WHEN kind = 'message' THEN key_tag END WHERE scope = ? AND seq = ?",
        [(transaction.scope.id, seq) for seq in seqs],
    )
    has_lost_more = derived.wipe(transaction, seqs)
    _drop_expiries(transaction, seqs)
    # An epoch that no tombstone accounts for has the scope loaded anew.
    epoch = transaction.scope.epoch + (2 if has_lost_more else 1)
    transaction.scope = transaction.scope._replace(epoch=epoch)


def _due(rows: ScopeRows, moment: int) -> list[int]:
    sql = "SELECT seq FROM expiries WHERE scope = ? AND expires <= ?"
    return [seq for (seq,) in rows.db.rows(sql, (rows.scope.id, moment))]


def _drop_expiries(transaction: Transaction, seqs: Sequence[int]) -> None:
    scope, db = transaction.scope, transaction.db
    if scope.expires is not None:
        db.many("DELETE FROM expiries WHERE scope = ? AND seq = ?", [(scope.id, n) for n in seqs])
        [(expires,)] = db.rows("SELECT MIN(expires) FROM expiries WHERE scope = ?", (scope.id,))
        transaction.scope = scope._replace(expires=expires)


def _with_revisions(rows: ScopeRows, found: Iterable[Row], later: bool) -> list[Row]:
    """Earlier revisions always go too, or one of them would become the current one."""
    by_seq = {row.seq: row for row in found}
    for tag, last in {row.key_tag: row.seq for row in sorted(by_seq.values())}.items():
        revisions = rows.where(key_tag=tag) if tag else ()
        by_seq.update((row.seq, row) for row in revisions if later or row.seq < last)
    return list(by_seq.values())


def _with_distilled(transaction: Transaction, found: list[Row]) -> list[Row]:
    """A model's notes go with any turn that it used. The other turns are distilled again."""
    ids = {row.id for row in found}
    notes, survivors = [], []
    if any(row.kind in ("message", "fact") for row in found):
        for row in transaction.where(kind="distilled"):
            turns, rests_on = (set(read_payload(row).get(one, ())) for one in ("turns", "rests_on"))
            if row.id not in ids and (turns | rests_on) & ids:
                notes.append(row)
                survivors += [turn.seq for id_ in turns - ids for turn in transaction.where(id=id_)]
    if survivors:
        done = derived.position(transaction, derived.DISTILLER)
        derived.set_position(transaction, derived.DISTILLER, min(done, min(survivors) - 1))
    return found + notes
