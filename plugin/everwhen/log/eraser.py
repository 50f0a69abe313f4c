"""Erase events, their revisions and all that was derived from them."""

from collections.abc import Callable, Iterable, Sequence

from everwhen.log import chain, derived
from everwhen.log.chain import Row
from everwhen.log.event_log import EventLog, ScopeRows, Transaction
from everwhen.log.journal import current_document, resolve
from everwhen.log.payloads import read_payload
from everwhen.model.times import now_micros, parse_time


class Eraser:
    """Forgets within one scope.

    `erasing` is shown the doomed rows first, so that it can clear what it keeps outside the log.
    """

    def __init__(
        self, log: EventLog, scope: str, erasing: Callable[[ScopeRows, list[Row]], None]
    ) -> None:
        self._log = log
        self._scope = scope
        self._erasing = erasing

    def event(self, reference: str) -> int:
        """Erase what an id or a citation names."""
        return self._erase(lambda rows: [row] if (row := resolve(rows, reference)) else [])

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
        return self._erase(lambda rows: rows.where(), with_name=True)

    def before(self, moment: int) -> int:
        """Erase the messages that are dated before a moment."""

        def is_old(row: Row) -> bool:
            is_live = row.kind == "message" and row.payload is not None
            return is_live and parse_time(read_payload(row)["at"], "at") < moment

        return self._erase(lambda rows: list(filter(is_old, rows)), later_revisions=False)

    def expired(self) -> int:
        """Erase what has expired. A recall may be waiting, so a job sees the scrubbing through."""

        def select(rows: Transaction) -> list[Row]:
            sql = "SELECT seq FROM expiries WHERE scope = ? AND expires <= ?"
            due = [seq for (seq,) in rows.db.rows(sql, (rows.scope.id, now_micros()))]
            _drop_expiries(rows, due)
            if due:
                derived.set_position(rows, derived.UNSCRUBBED, rows.scope.seq)
            return rows.at(due)

        return self._erase(select, later_revisions=False, patient=False)

    def _erase(
        self,
        select: Callable[[Transaction], list[Row]],
        with_name: bool = False,
        later_revisions: bool = True,
        patient: bool = True,
    ) -> int:
        doomed: list[Row] = []
        with self._log.amend(self._scope) as transaction:
            if transaction is not None:
                doomed = select(transaction)
                if not with_name:
                    doomed = _with_revisions(transaction, doomed, later_revisions)
                    doomed = _with_distilled(transaction, doomed)
                doomed = [row for row in doomed if row.payload and row.kind != "tombstone"]
                if doomed:
                    self._erasing(transaction, doomed)
                    seqs = sorted(row.seq for row in doomed)
                    destroy(transaction, seqs)
                    transaction.append("tombstone", {"erased": seqs})
                if with_name:
                    transaction.forget_name()
        # Also when nothing was left to erase: an earlier attempt may have died just before this.
        self._log.database.scrub(patient=patient)
        return len(doomed)


def destroy(transaction: Transaction, seqs: Sequence[int]) -> None:
    """Destroy payloads and salts. Only a message keeps its key's digest, against replays."""
    transaction.db.many(
        "UPDATE events SET payload = NULL, salt = NULL, session_tag = NULL, "
        "key_tag = CASE WHEN kind = 'message' THEN key_tag END WHERE scope = ? AND seq = ?",
        [(transaction.scope.id, seq) for seq in seqs],
    )
    derived.wipe(transaction, seqs)
    _drop_expiries(transaction, seqs)
    transaction.scope = transaction.scope._replace(epoch=transaction.scope.epoch + 1)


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
    """A model's notes go with any turn that it saw. The other turns are distilled again."""
    ids = {row.id for row in found}
    notes, survivors = [], []
    if any(row.kind == "message" for row in found):
        for row in transaction.where(kind="distilled"):
            turns = set(read_payload(row).get("turns", ()))
            if row.id not in ids and turns & ids:
                notes.append(row)
                survivors += [turn.seq for id_ in turns - ids for turn in transaction.where(id=id_)]
    if survivors:
        done = derived.position(transaction, derived.DISTILLER)
        derived.set_position(transaction, derived.DISTILLER, min(done, min(survivors) - 1))
    return found + notes
