"""Look events up by id, citation, session, key or source."""

import re
from typing import get_args

from everwhen.log import chain
from everwhen.log.chain import Row
from everwhen.log.citations import cited
from everwhen.log.event_log import EventLog, ScopeRows
from everwhen.log.merged_keys import MergedKeys
from everwhen.log.payloads import decode, to_tombstone
from everwhen.model import checks, limits
from everwhen.model.errors import InvalidArgumentError
from everwhen.model.events import Event, EventKind

_EVENT = re.compile(r"(?:^|#)([a-z2-7]{10})(?:\.\d+)?$")
_SHORT = re.compile(r"#?([a-z2-7]{3,9})")
_LINES = re.compile(r":\d+-\d+$")


class Journal:
    """The events of one scope."""

    def __init__(self, log: EventLog, scope: str) -> None:
        self._log = log
        self._scope = scope

    def get(self, reference: str) -> Event | None:
        """The event behind the id or citation of an event, a hit or a fact."""
        with self._log.read(self._scope) as rows:
            row = rows and resolve(rows, reference)
            return decode(rows, [row])[0] if rows and row else None

    def events(
        self,
        kind: str | None,
        session: str | None,
        key: str | None,
        current: bool,
        last: int | None,
    ) -> list[Event]:
        """The events that match, oldest first."""
        if kind is not None and kind not in get_args(EventKind):
            kinds = ", ".join(get_args(EventKind))
            raise InvalidArgumentError(f"kind must be one of {kinds}, not {kind!r:.80}.")
        session = checks.optional_name(session, "session")
        key = None if key is None else checks.string(key, "key", limits.NAME_CHARACTERS)
        last = None if last is None else checks.positive(last, "last")
        with self._log.read(self._scope) as rows:
            if rows is None:
                return []
            if kind == "tombstone" and key is not None:
                found = _matching(rows, kind, session, key, 1)
                if not found and (merged := MergedKeys.of(rows).erased_row(session, key)):
                    found = [merged]
                return [to_tombstone(row) for row in found if row.payload is None]
            limit = last
            while True:  # Erased and replaced rows may crowd out the wanted ones: look further.
                found = _matching(rows, kind, session, key, limit)
                kept = [
                    row
                    for row in (latest_revisions(found) if current else found)
                    if row.payload is not None and kind in (row.kind, None)
                    if row.kind != "tombstone" or kind
                ]
                if last is None or limit is None or len(kept) >= last or len(found) < limit:
                    return decode(rows, kept[-last:] if last else kept)
                limit *= 4


def resolve(rows: ScopeRows, reference: str) -> Row | None:
    """The row that an id or a citation names, unless it was erased."""
    reference = reference.strip()
    if reference.startswith("[") and reference.endswith("]"):
        reference = reference[1:-1]
    if event := _EVENT.search(reference):
        found = rows.where(id=event[1])
        return found[0] if found and found[0].payload is not None else None
    if short := _SHORT.fullmatch(reference):
        return next((row for row in cited(rows, short[1]) if row.payload is not None), None)
    if lines := _LINES.search(reference):
        return current_document(rows, reference[: lines.start()])
    return None


def current_document(rows: ScopeRows, source: str) -> Row | None:
    """The newest version of the document that now has this source."""
    for row in rows.where(session_tag=chain.source_tag(rows.scope.secret, source), last=1):
        if rows.where(key_tag=row.key_tag, last=1)[0].seq == row.seq:  # Else it was renamed.
            return row
    return None


def latest_revisions(found: list[Row]) -> list[Row]:
    """Leave out each row that a later one with the same key replaces."""
    newest = {row.key_tag: row.seq for row in found}
    return [row for row in found if row.key_tag is None or newest[row.key_tag] == row.seq]


def _matching(
    rows: ScopeRows, kind: str | None, session: str | None, key: str | None, last: int | None
) -> list[Row]:
    secret = rows.scope.secret
    if key is not None:
        tags = [chain.key_tag(secret, keyed, session, key) for keyed in ("message", "item")]
        return sorted(row for tag in tags for row in rows.where(key_tag=tag, last=last))
    if session is not None:
        return rows.where(session_tag=chain.session_tag(secret, session), last=last)
    return rows.where(kind=kind, last=last) if kind else rows.where(last=last)
