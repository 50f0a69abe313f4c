"""Keep a key forgotten when the scope that forgot it is merged into another.

All that is left of such a key is a digest under that scope's secret, so the secret comes along.
Both are in a tombstone that has a key of its own, and so is found by the query that finds a
message's. Each such tombstone repeats the one before. Only `forget_scope` erases them.
"""

from everwhen.log import chain
from everwhen.log.chain import Row
from everwhen.log.event_log import ScopeRows, Transaction
from everwhen.log.payloads import read_payload

_KEY = "merged"


class MergedKeys:
    """The keys of messages that were forgotten in the scopes which one has taken in."""

    def __init__(self, tombstone: Row | None) -> None:
        self._tombstone = tombstone
        listed = read_payload(tombstone)["forgotten_keys"] if tombstone else {}
        self.by_secret: dict[str, set[str]] = {secret: set(listed[secret]) for secret in listed}

    @classmethod
    def of(cls, rows: ScopeRows) -> "MergedKeys":
        """Those of a scope."""
        tag = tombstone_tag(rows.scope.secret)
        return cls(rows.latest([tag]).get(tag))

    def erased_row(self, session: str | None, key: str) -> Row | None:
        """What stands for the message that had this key, if it is among them."""
        for secret, tags in self.by_secret.items():
            tag = chain.key_tag(bytes.fromhex(secret), "message", session, key)
            if self._tombstone and tag.hex() in tags:
                return self._tombstone._replace(payload=None)
        return None


def tombstone_tag(secret: bytes) -> bytes:
    """The key tag under which a scope files those tombstones."""
    return chain.key_tag(secret, "tombstone", None, _KEY)


def hand_over(source: ScopeRows, target: Transaction) -> None:
    """Make the keys that one scope has forgotten count as forgotten in another."""
    erased = source.db.rows(
        "SELECT key_tag FROM events WHERE scope = ? AND key_tag IS NOT NULL "
        "GROUP BY key_tag HAVING COUNT(salt) = 0",
        (source.scope.id,),
    )
    arriving = list(MergedKeys.of(source).by_secret.items())
    if erased:
        arriving.append((source.scope.secret.hex(), {tag.hex() for (tag,) in erased}))
    if not arriving:
        return
    held = MergedKeys.of(target).by_secret
    for secret, tags in arriving:
        held.setdefault(secret, set()).update(tags)
    listed = {secret: sorted(tags) for secret, tags in held.items()}
    target.append("tombstone", {"erased": [], "key": _KEY, "forgotten_keys": listed})
    # Loaded scopes count on one epoch for each tombstone.
    target.scope = target.scope._replace(epoch=target.scope.epoch + 1)
