"""Write messages, documents, items and facts to one scope of the log."""

import secrets
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from itertools import islice
from typing import Any

from everwhen.ingest.batch import append_once
from everwhen.ingest.cleaning import Cleaner
from everwhen.ingest.messages import Stamp, is_blank, message_payload, message_payloads
from everwhen.ingest.tool_results import LOOK_BACK, mark_results
from everwhen.log import chain
from everwhen.log.chain import Payload, Scope
from everwhen.log.event_log import EventLog, Transaction
from everwhen.log.journal import Journal, current_document
from everwhen.log.merged_keys import MergedKeys
from everwhen.log.payloads import full_payload, to_event
from everwhen.model import checks, limits
from everwhen.model.errors import InvalidArgumentError
from everwhen.model.events import Event
from everwhen.model.results import Fact
from everwhen.model.times import Clock, When, iso_time, now_micros, to_micros
from everwhen.process.threads import politely
from everwhen.text.words import name_key


class Writer:
    """Checks, cleans and appends. `written` counts the events that it has appended."""

    def __init__(
        self,
        log: EventLog,
        scope: str,
        cleaner: Cleaner,
        clock: Clock,
        wrote: Callable[[Scope], None],
    ) -> None:
        self._log = log
        self._scope = scope
        self._cleaner = cleaner
        self._clock = clock
        self._wrote = wrote
        self.written = 0

    def add(
        self,
        text: str,
        role: str,
        speaker: str | None,
        session: str | None,
        at: When | None,
        key: str | None,
        metadata: Mapping[str, Any] | None,
        expires: When | None,
    ) -> Event:
        """Append one message."""
        message = {"role": role, "name": speaker, "id": key, "metadata": metadata}
        message["content"] = checks.text(text, "text")
        session = checks.optional_name(session, "session")
        payload = message_payload(message, self._cleaner, session, self._stamp(at))
        payload |= self._expiry(expires)
        return self._append_once("message", [payload])[0]

    def add_messages(
        self,
        messages: Iterable[object],
        *,
        session: str | None = None,
        at: When | None = None,
        expires: When | None = None,
    ) -> list[Event]:
        """Append messages, all or none."""
        payloads = self._payloads(messages, checks.optional_name(session, "session"), at)
        expiry = self._expiry(expires)
        payloads = [payload | expiry for payload in payloads] if expiry else payloads
        if not payloads:
            return []
        journal = Journal(self._log, self._scope)
        mark_results(payloads, lambda: journal.events("message", session, None, False, LOOK_BACK))
        events = self._append_once("message", payloads)
        return [event for event in events if event.kind == "message"]

    def add_document(
        self,
        text: str,
        *,
        source: str,
        at: When | None = None,
        metadata: Mapping[str, Any] | None = None,
        expires: When | None = None,
        renamed_from: str | None = None,
    ) -> Event:
        """Append a document's new version, unless it is unchanged."""
        payload: Payload = {
            "at": self._clock.moment(at, "at").isoformat(),
            "source": self.source(source),
            "text": self.cleaned(checks.text(text, "text")),
            "metadata": self._cleaner.metadata(metadata),
            **self._expiry(expires),
        }
        with self._transaction() as transaction:
            row = current_document(transaction, payload["source"])
            if row is None and renamed_from is not None:
                row = current_document(transaction, renamed_from)
            before = full_payload(transaction, row) if row else {}
            if row and all(
                before.get(name) == payload.get(name)
                for name in ("source", "text", "metadata", "expires")
            ):
                return to_event(row, before)
            stored = payload | {"document": before.get("document") or secrets.token_hex(8)}
            if row and before["text"] == payload["text"] and "expires" not in before:
                del stored["text"]
                stored["text_of"] = before.get("text_of", row.seq)
            return to_event(transaction.append("document", stored), payload)

    def add_item(
        self,
        key: str,
        value: Mapping[str, Any],
        session: str | None,
        text: str | None,
        expires: When | None,
    ) -> Event:
        """Append an item's new revision, unless it is unchanged."""
        payload: Payload = {
            "at": iso_time(now_micros()),
            "session": checks.optional_name(session, "session"),
            "key": checks.string(key, "key", limits.NAME_CHARACTERS),
            "value": checks.json_object(value, "value", limits.ITEM_CHARACTERS, exact=True),
            "text": self.cleaned(checks.string(text or "", "text")).strip(),
            **self._expiry(expires),
        }
        return self._append_once("item", [payload])[0]

    def state(
        self,
        op: str,
        subject: str,
        predicate: str,
        value: str,
        valid_from: When | None,
        valid_to: When | None,
        pinned: bool,
        expires: When | None,
    ) -> Event:
        """Append a fact."""
        start = self._clock.moment(valid_from, "valid_from")
        end = self._clock.micros(valid_to, "valid_to")
        if end is not None and end <= to_micros(start):
            default = " (the present, since it was not given)" if valid_from is None else ""
            raise InvalidArgumentError(
                f"A window must end after it starts: valid_to is {iso_time(end)}, and valid_from "
                f"is {start.isoformat()}{default}."
            )
        payload = self._claim(op, subject, predicate, checks.text(value, "value"), start)
        payload |= self._expiry(expires)
        valid_until = None if end is None else iso_time(end)
        return self._append("fact", payload | {"valid_to": valid_until, "pinned": bool(pinned)})

    def end(
        self,
        subject: str,
        predicate: str,
        value: str | None,
        at: When | None,
        known: Sequence[Fact],
    ) -> Event:
        """Append the end of a fact. `known` is the predicate's history."""
        moment = self._clock.moment(at, "at")
        payload, end = self._claim("end", subject, predicate, value, moment), to_micros(moment)
        starts = [
            to_micros(fact.valid_from)
            for fact in known
            if value is None or name_key(fact.value) == name_key(payload["value"])
        ]
        if starts and end < min(starts):
            raise InvalidArgumentError(
                f"A window must end after it starts: at is {iso_time(end)}, and this fact starts "
                f"at {iso_time(min(starts))}."
            )
        return self._append("fact", payload | {"valid_to": None, "pinned": False})

    def amend(self, kind: str, payload: Payload) -> Event:
        """Append a retraction, an ending or a withholding. It names places, and repeats no text."""
        return self._append(kind, payload | {"of": [list(place) for place in payload["of"]]})

    def documents(self) -> list[Event]:
        """The current version of every document."""
        return Journal(self._log, self._scope).events("document", None, None, True, None)

    def messages(self, session: str) -> list[Event]:
        """The current revision of every message of a session."""
        return Journal(self._log, self._scope).events("message", session, None, True, None)

    def last_key(self, session: str) -> str | None:
        """The key of a session's newest message."""
        newest = Journal(self._log, self._scope).events("message", session, None, False, 1)
        return newest[0].key if newest else None

    def has_key(self, session: str, key: str) -> bool:
        """Whether a message has this key, or had it and was forgotten."""
        with self._log.read(self._scope) as rows:
            if rows is None:
                return False
            tag = chain.key_tag(rows.scope.secret, "message", session, key)
            return bool(rows.latest([tag]) or MergedKeys.of(rows).erased_row(session, key))

    def check(self, message: Mapping[str, Any]) -> Payload:
        """A message as it would be stored. Nothing is written."""
        return message_payload(message, self._cleaner, None, self._stamp("1970-01-01T00:00Z"))

    def check_as_formerly(self, message: Mapping[str, Any]) -> Payload:
        """As `check`, with the redaction that the keys of earlier imports were made under."""
        stamp = self._stamp("1970-01-01T00:00Z")
        return message_payload(message, self._cleaner.former(), None, stamp)

    def cleaned(self, text: str) -> str:
        """Text as it would be stored."""
        return self._cleaner.text(text)

    def source(self, source: str) -> str:
        """A source as it would be stored: a URL may hold a password."""
        return self.cleaned(checks.name(source, "source"))

    def _payloads(self, messages: object, session: str | None, at: When | None) -> list[Payload]:
        if isinstance(messages, str | bytes | Mapping) or not isinstance(messages, Iterable):
            raise InvalidArgumentError(
                f"messages must be a list of dicts, not {type(messages).__name__}."
            )
        default_at, payloads, size = self._stamp(at), [], 0
        listed = list(islice(messages, limits.BATCH_MESSAGES + 1))
        # Plain text is measured first, so that a refusal does not wait for redaction.
        contents = (one.get("content") for one in listed if isinstance(one, Mapping))
        _check_batch(len(listed), sum(len(one) for one in contents if isinstance(one, str)))
        for number, message in enumerate(politely(listed)):
            try:
                found = message_payloads(message, self._cleaner, session, default_at)
            except InvalidArgumentError as error:
                raise InvalidArgumentError(f"messages[{number}]: {error}") from None
            for payload in found:
                size += len(payload["text"])
                size += sum(len(call["arguments"]) for call in payload.get("tool_calls", ()))
                if not is_blank(payload):
                    payloads.append(payload)
            _check_batch(len(listed), size)
        return payloads

    def _claim(
        self, op: str, subject: str, predicate: str, value: str | None, at: datetime
    ) -> Payload:
        subject, predicate = (
            self.cleaned(checks.text(part, label, limits.NAME_CHARACTERS)).strip()
            for part, label in ((subject, "subject"), (predicate, "predicate"))
        )
        if value is not None:
            value = checks.text(value, "value", limits.FACT_VALUE_CHARACTERS).strip()
            value = self._cleaner.fact_value(predicate, value)
        claim = {"op": op, "subject": subject, "predicate": predicate, "value": value}
        return {"at": at.isoformat(), **claim}

    def _stamp(self, default: When | None) -> Stamp:
        usual = self._clock.moment(default, "at").isoformat()
        return lambda own: usual if own is None else self._clock.moment(own, "at").isoformat()

    def _expiry(self, expires: When | None) -> Payload:
        moment = self._clock.micros(expires, "expires")
        return {} if moment is None else {"expires": iso_time(moment)}

    def _append_once(self, kind: str, payloads: list[Payload]) -> list[Event]:
        events, appended, scope = append_once(self._log, self._scope, kind, payloads)
        if appended:
            self.written += appended
            self._wrote(scope)
        return events

    def _append(self, kind: str, payload: Payload) -> Event:
        with self._transaction() as transaction:
            return to_event(transaction.append(kind, payload), payload)

    @contextmanager
    def _transaction(self) -> Iterator[Transaction]:
        with self._log.write(self._scope) as transaction:
            before = transaction.scope.seq
            yield transaction
        if appended := transaction.scope.seq - before:
            self.written += appended
            self._wrote(transaction.scope)


def _check_batch(messages: int, characters: int) -> None:
    if messages > limits.BATCH_MESSAGES or characters > limits.BATCH_CHARACTERS:
        raise InvalidArgumentError(
            f"A batch holds at most {limits.BATCH_MESSAGES:,} messages and "
            f"{limits.BATCH_CHARACTERS:,} characters. Split it; nothing was written."
        )
