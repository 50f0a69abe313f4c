"""The projection that has the model read what people said."""

from everwhen.index.embedding.output_cache import OutputCache
from everwhen.index.jobs.runner import Job, Step
from everwhen.log import derived
from everwhen.log.chain import Row, Scope
from everwhen.log.derived import Reading
from everwhen.log.event_log import EventLog, ScopeRows
from everwhen.reading import stored
from everwhen.reading.merging import merged
from everwhen.reading.message import Message
from everwhen.reading.model import tagger
from everwhen.reading.model.network import weights_version
from everwhen.reading.model.sentences import read_by_model
from everwhen.reading.notes import as_noted
from everwhen.reading.rules import read_by_rules
from everwhen.reading.statement import READING_VERSION
from everwhen.reading.threads import in_threads
from everwhen.text.english.statements.sincerity import LONGEST_TYPED
from everwhen.text.languages import is_english
from everwhen.text.words import split_words

_EVENTS_A_STEP = 128


class ReadingJob(Job):
    """A message is read again when a turn that it may lean on arrives late, is edited or erased."""

    lease, reads_documents = "read", False

    def __init__(self, log: EventLog, cache: OutputCache | None) -> None:
        super().__init__(log)
        self._cache = cache

    @property
    def projection(self) -> str:
        weights = weights_version("skimmer.onnx", "reader.onnx", "odds.json", "bars.json")
        return f"reading {READING_VERSION} {weights}"

    def work(self, scope: Scope, after: int, head: int) -> Step:
        through = min(head, after + _EVENTS_A_STEP)
        with self._log.rows_of(scope) as rows:
            found = rows.between(after, through)
            has_erased = any(row.kind == "tombstone" for row in found)
            orphans = rows.at(derived.orphaned_readings(rows, after)) if has_erased else []
            runs = [found, *([row] for row in orphans)]
            messages = {one.event.seq: one for run in runs for one in in_threads(rows, run)}
        readings = self._read(list(messages.values()))

        def save(rows: ScopeRows) -> bool:
            if rows.scope.epoch != scope.epoch:  # What was leant on may be gone.
                self._evict([messages[seq] for seq in derived.among_erased(rows, readings)])
                return False
            derived.save_readings(rows, after, through, readings)
            return True

        return Step(through, save)

    def evict(self, rows: ScopeRows, doomed: list[Row]) -> None:
        """Destroy what the cache holds of these events, and of the messages that lean on them."""
        if self._cache is not None:
            leaning = rows.at(derived.leaning_on(rows, [row.seq for row in doomed]))
            self._evict([one for row in (*doomed, *leaning) for one in in_threads(rows, [row])])

    def _read(self, messages: list[Message]) -> list[Reading]:
        readable = [one for one in messages if _is_readable(one)]
        tags = dict(zip(readable, tagger.tags(readable, self._cache), strict=True))
        readings = []
        for message in messages:
            proposed = read_by_rules(message) if tags.get(message) else []
            by_model = read_by_model(message, tags.get(message, []), proposed)
            found = message.as_typed(merged(proposed, by_model))
            if message.is_note:
                gists = [(sentence.span, gist) for sentence, gist in tags.get(message, [])]
                found = as_noted(message.event, found, gists)
            body = stored.pack(found) if found else None
            readings.append(Reading(message.event.seq, body, message.leans_on))
        return readings

    def _evict(self, messages: list[Message]) -> None:
        if self._cache is not None:
            tagger.evict(messages, self._cache)


def _is_readable(message: Message) -> bool:
    """A longer message was pasted, and the model would only guess at another language."""
    return 0 < len(message.text) - message.own <= LONGEST_TYPED and is_english(
        split_words(message.text)
    )
