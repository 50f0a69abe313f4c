"""Erase events, their revisions and all that was derived from them."""

from collections.abc import Callable, Iterable, Sequence

from everwhen.log import chain, derived
from everwhen.log.chain import Row
from everwhen.log.event_log import EventLog, ScopeRows, Transaction
from everwhen.log.journal import current_document, resolve
from everwhen.log.payloads import read_payload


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

    def _erase(self, select: Callable[[ScopeRows], list[Row]], with_name: bool = False) -> int:
        doomed: list[Row] = []
        with self._log.amend(self._scope) as transaction:
            if transaction is not None:
                doomed = select(transaction)
                if not with_name:
                    doomed = _with_distilled(transaction, _with_revisions(transaction, doomed))
                doomed = [row for row in doomed if row.payload and row.kind != "tombstone"]
                if doomed:
                    self._erasing(transaction, doomed)
                    seqs = sorted(row.seq for row in doomed)
                    destroy(transaction, seqs)
                    transaction.append("tombstone", {"erased": seqs})
                if with_name:
                    transaction.forget_name()
        # Also when nothing was left to erase: an earlier attempt may have died just before this.
        self._log.database.scrub()
        return len(doomed)


def destroy(transaction: Transaction, seqs: Sequence[int]) -> None:
    """Destroy payloads and salts. Only a message keeps its key's digest, against replays."""
    transaction.db.many(
        "UPDATE events SET payload = NULL, salt = NULL, session_tag = NULL, "
        "key_tag = CASE WHEN kind = 'message' THEN key_tag END WHERE scope = ? AND seq = ?",
        [(transaction.scope.id, seq) for seq in seqs],
    )
    derived.wipe(transaction, seqs)
    transaction.scope = transaction.scope._replace(epoch=transaction.scope.epoch + 1)


def _with_revisions(rows: ScopeRows, found: Iterable[Row]) -> list[Row]:
    by_seq = {row.seq: row for row in found}
    for tag in {row.key_tag for row in by_seq.values()} - {None}:
        by_seq.update((row.seq, row) for row in rows.where(key_tag=tag))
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
