"""The projection that saves a scope's statements and links, so that loading it is a read."""

from everwhen.index.jobs.runner import Job, Step
from everwhen.knowledge.loaded_scopes import LoadedScopes
from everwhen.knowledge.loading import Loader
from everwhen.log import derived
from everwhen.log.chain import Scope
from everwhen.log.event_log import EventLog


class LinkingJob(Job):
    """It waits for a piece's worth of events, since the next load links a few quickly enough."""

    lease = "link"

    def __init__(self, log: EventLog, scopes: LoadedScopes, loader: Loader) -> None:
        super().__init__(log)
        self._scopes = scopes
        self._loader = loader

    @property
    def projection(self) -> str:
        return f"links of {self._loader.reader}"

    def behind(self) -> dict[int, int]:
        """The scopes that have filled another piece. It keeps up with the reader, so that no
        caller finds much left to judge."""
        heads, piece = super().behind(), derived.piece_size()
        heads = {scope: head for scope, head in heads.items() if head >= piece}
        return {scope: head for scope, head in heads.items() if self._is_due(scope, head)}

    def step(self, scope_id: int, head: int, hurried: bool = False) -> bool | None:
        # One step goes as far as the reader has come, and the next poll finds the rest.
        return None if super().step(scope_id, head, hurried) is None else True

    def work(self, scope: Scope, after: int, head: int) -> Step:
        with self._scopes.open(scope) as known:
            self._loader.save(known, after)
        return Step(known.read_through)

    def _is_due(self, scope_id: int, head: int) -> bool:
        with self._log.rows(scope_id) as rows:
            after, read = derived.position(rows, self.projection), self._loader.position(rows)
            if rows.scope.name is None:
                return False
            has_erased = bool(rows.between(after, head, "tombstone"))
        return has_erased or read // derived.piece_size() > after // derived.piece_size()
