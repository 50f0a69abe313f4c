"""Put right, withhold and forget single things, as a person or their application asks."""

from everwhen.knowledge.places import WHOLE, withholding
from everwhen.model import checks
from everwhen.model.errors import InvalidArgumentError
from everwhen.model.events import Event, cite
from everwhen.model.results import Forgotten
from everwhen.model.times import Clock, When
from everwhen.recall.statements import Found, find_statement
from everwhen.recall.withheld import Request, echoes_of, find_request, saying_the_same
from everwhen.store import Store


class Amender:
    """Amends one scope. Only `forget` and `forget_withheld` erase."""

    def __init__(self, store: Store, scope: str, clock: Clock) -> None:
        self._store, self._scope, self._clock = store, scope, clock
        self._writer = store.writer(scope, clock)

    def retract(self, statement_id: str) -> Event:
        """Append the word that a statement was never true."""
        return self._writer.amend("retraction", {"of": self._statement(statement_id).places})

    def end(self, statement_id: str, at: When | None) -> Event:
        """Append the word that a statement is over."""
        found, moment = self._statement(statement_id), self._clock.moment(at, "at")
        if moment < found.since:
            raise InvalidArgumentError(
                f"A statement must end after it starts: at is {moment.isoformat()}, and this one "
                f"starts at {found.since.isoformat()}. If it was never true, retract it."
            )
        return self._writer.amend("ending", {"at": moment.isoformat(), "of": found.places})

    def correct(self, statement_id: str, value: str) -> Event:
        """The right value is written first, so that a crash in between loses nothing."""
        found = self._statement(statement_id)
        said = found.statement
        if said.gives_value:
            claim = (said.op, said.subject, said.predicate, value)
            right = self._writer.state(*claim, found.since, found.until, said.pinned, None)
        else:
            speaker = None if said.speaker == "user" else said.speaker
            at = self._clock.local(said.said, said.offset)
            right = self._writer.add(value, "user", speaker, None, at, None, None, None)
        self._writer.amend("retraction", {"of": found.places})
        return right

    def withhold(self, id: str, unless_asked: bool) -> Event:
        """Append the word that a statement, or a whole message or fact, is not to be shown."""
        with self._store.known(self._scope) as known:
            found = find_statement(known, id) if known and "." in id else None
        event = None if found else self._store.journal(self._scope).get(id)
        if found is None and (event is None or event.kind not in ("message", "fact")):
            raise InvalidArgumentError(
                f"No statement, message or fact has the id or citation {id!r:.80}."
            )
        places = found.places if found else [(event.id, *WHOLE)] if event else []
        return self._writer.amend("withholding", withholding(places, unless_asked))

    def release(self, request_id: str) -> Event:
        """Append the word that a request to withhold does not hold."""
        return self._writer.amend("retraction", {"of": [self._request(request_id).place]})

    def forget(self, reference: str, with_replies: bool) -> Forgotten:
        """Erase an event, in one transaction with the replies that repeat it."""
        event = self._store.journal(self._scope).get(reference)
        replies, same = list[str](), list[str]()
        if event is not None and event.kind in ("message", "fact"):
            with self._store.known(self._scope) as known:
                replies = echoes_of(known, event.id) if known and with_replies else []
                same = saying_the_same(known, event.id) if known else []
        count = self._store.eraser(self._scope).events([reference, *replies])
        return Forgotten(count, map(cite, replies), map(cite, same))

    def forget_withheld(self, request_id: str) -> int:
        """Erase all that a request withholds, and the request."""
        request = self._request(request_id)
        return self._store.eraser(self._scope).events([*request.events, request.place[0]])

    def _statement(self, statement_id: str) -> Found:
        with self._store.known(self._scope) as known:
            found = known and find_statement(known, checks.text(statement_id, "id").strip())
        if not found:
            raise InvalidArgumentError(
                f"No statement has the id {statement_id!r:.80}. Give the `id` of one that "
                "statements() or history() lists."
            )
        return found

    def _request(self, request_id: str) -> Request:
        with self._store.known(self._scope) as known:
            found = known and find_request(known, checks.text(request_id, "id").strip())
        if not found:
            raise InvalidArgumentError(
                f"Nothing is withheld under the id {request_id!r:.80}. Give the `id` of one that "
                "withheld() lists."
            )
        return found
