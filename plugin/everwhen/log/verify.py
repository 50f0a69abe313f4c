"""Check that the log still holds exactly what was written, less what was forgotten."""

from everwhen.log import chain
from everwhen.log.chain import Row
from everwhen.log.event_log import EventLog
from everwhen.log.payloads import read_payload
from everwhen.model.results import Verification


class BrokenChainError(Exception):
    """The first fault in a chain."""

    def __init__(self, seq: int, event_id: str | None, problem: str) -> None:
        super().__init__(f"event {seq}{f' ({event_id})' if event_id else ''} {problem}")
        self.event_id = event_id


class ChainCheck:
    """Follows one scope's rows in order, and raises BrokenChainError at the first fault."""

    def __init__(self, uid: str, secret: bytes) -> None:
        self.seq = 0
        self._hash = chain.genesis(uid)
        self._secret = secret
        self._unexplained: dict[int, str] = {}

    def follow(self, row: Row) -> None:
        """Check the next row."""
        if row.seq != self.seq + 1:
            raise BrokenChainError(self.seq + 1, None, "is missing")
        try:
            problem = self._problem(row)
        except TypeError:  # SQLite lets any column hold any type.
            problem = "was altered: a column has the wrong type"
        if problem:
            raise BrokenChainError(row.seq, str(row.id), problem)
        self.seq, self._hash = row.seq, row.hash

    def finish(self, seq: int, head: bytes) -> None:
        """Check that the chain ends where its head says, and that each erasure has a tombstone."""
        for erased, event_id in self._unexplained.items():
            raise BrokenChainError(erased, event_id, "was emptied, but no tombstone names it")
        if self.seq < seq:
            raise BrokenChainError(self.seq + 1, None, "is missing")
        if (self.seq, self._hash) != (seq, head):
            raise BrokenChainError(self.seq, None, "is not the recorded head of the chain")

    def _problem(self, row: Row) -> str | None:
        if chain.link(self._hash, row) != row.hash:
            return "was altered: its hash does not follow from the event before"
        if row.payload is None:
            self._unexplained[row.seq] = row.id
            return None
        if chain.payload_digest(row.salt or b"", row.payload) != row.digest:
            return "was altered: its content does not match its digest"
        payload = read_payload(row)
        if (row.session_tag, row.key_tag) != chain.tags(self._secret, row.kind, payload):
            return "was altered: it is filed under the wrong session or key"
        if row.kind == "tombstone":
            for seq in payload["erased"]:
                if self._unexplained.pop(seq, None) is None:
                    return f"erased event {seq}, which is back"
        return None


def verify_log(log: EventLog, only: str | None) -> Verification:
    """Check one scope by name, or all of them."""
    events, heads = 0, {}
    for listed in filter(None, [log.scope(only)]) if only else log.scopes():
        with log.rows(listed.id, snapshot=True) as rows:
            scope = rows.scope
            check = ChainCheck(scope.uid, scope.secret)
            try:
                for row in rows:
                    check.follow(row)
                check.finish(scope.seq, scope.hash)
            except BrokenChainError as fault:
                place = f"scope {scope.name!r}" if scope.name else "a forgotten scope"
                return Verification(
                    ok=False,
                    events=events + check.seq,
                    problem=f"In {place}, {fault}.",
                    event_id=fault.event_id,
                )
        events += check.seq
        if scope.name is not None:
            heads[scope.name] = scope.hash.hex()
    return Verification(ok=True, events=events, heads=heads)
