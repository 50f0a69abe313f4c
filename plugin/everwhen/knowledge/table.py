"""All the statements of one scope, with the numbers by which they are found and compared."""

import hashlib
from collections.abc import Sequence
from typing import Generic, NamedTuple, Self, TypeVar, get_args

import numpy as np
from numpy.typing import NDArray

from everwhen.index.analysis.postings import Postings
from everwhen.index.blocks import Block, Rows, packed_json, unpacked_json
from everwhen.index.columns import Column, Ints
from everwhen.index.embedding.encoding import Floats
from everwhen.index.scope.word_index import WordIndex
from everwhen.index.vectors.vector_table import VectorColumn
from everwhen.knowledge.links import NEVER, Window
from everwhen.knowledge.plans import own_window
from everwhen.model.times import DAY
from everwhen.reading.statement import TOPICS, Kind, Statement
from everwhen.text.english.statements.predicates import OPPOSITE
from everwhen.text.words import name_key, predicate_key, terms_of

Number = TypeVar("Number")

FACT, INSTRUCTION, PLAN, QUOTATION, CORRECTION, REQUEST = range(6)
GIST_SIZE = 384

_KINDS = get_args(Kind)
_STORED = Statement._fields[:-1]  # Gists are kept apart, as one matrix.


class Keys(NamedTuple, Generic[Number]):
    """One statement as numbers, or every statement as columns. Text is hashed, and none gives 0."""

    identity: Number  # Of all that it says.
    seq: Number
    part: Number
    said: Number
    kind: Number
    topic: Number
    is_essential: Number
    is_lasting: Number
    fades: Number
    sureness: Number  # In hundredths, as is the next.
    importance: Number
    is_read: Number  # By the local reader.
    is_noted: Number  # By the assistant.
    gives_value: Number
    corrects: Number
    is_news: Number
    speaker: Number
    conversation: Number
    kin: Number  # The speaker, if it names one of their people or is about one.
    subject: Number
    predicate: Number
    family: Number  # What the predicates that can end each other's values share.
    value: Number
    wrong: Number
    start: Number  # From here on, its own window.
    end: Number
    pinned: Number
    due: Number
    due_end: Number


def hashed(text: str) -> int:
    """A number that stands for a text."""
    digest = hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=8).digest()
    return int.from_bytes(digest, signed=True) if text else 0


def keys_of(one: Statement) -> Keys[int]:
    """The numbers of a statement."""
    predicate, speaker = predicate_key(one.predicate), hashed(name_key(one.speaker or ""))
    subject = hashed(name_key(one.subject))
    family = min(predicate, OPPOSITE.get(predicate, predicate))
    if one.kind == "quotation" and not predicate:  # Only the same words can say it again.
        subject, family = speaker, name_key(one.clause)
    if one.kind == "plan":
        window = own_window(one)
    else:
        window = NEVER if one.op == "end" else Window(one.start, one.end, one.pinned)
    return Keys(
        hashed(repr(one[:-1])),
        one.seq,
        one.part,
        one.said,
        _KINDS.index(one.kind),
        TOPICS.index(one.topic),
        one.is_essential,
        one.is_lasting,
        one.fades,
        round(100 * one.sureness),
        round(100 * (one.is_essential if one.importance is None else one.importance)),
        one.origin in ("reader", "assistant"),
        one.origin == "assistant",
        one.gives_value,
        one.corrects and one.kind != "plan",
        bool(one.news),
        speaker,
        hashed(f"{one.speaker}\0{one.session}\0{(one.said + one.offset * 10**6) // DAY}"),
        speaker if one.relation else subject if one.names else 0,
        subject,
        hashed(predicate),
        hashed(family),
        hashed(name_key(one.value)),
        hashed(name_key(one.wrong)),
        *window,
    )


class Batch(NamedTuple):
    """Some statements as they are stored and loaded. `postings` has their sentences' terms.

    `read_by_llm` pairs the sequence number of each of a distiller's answers with the turns it read.
    """

    statements: Block
    keys: Ints
    gists: NDArray[np.int8]
    postings: Postings
    read_by_llm: Sequence[tuple[int, list[str]]] = ()

    @classmethod
    def of(cls, statements: Sequence[Statement]) -> Self:
        """Work out all that loading them needs."""
        keys = np.array(list(map(keys_of, statements)), np.int64).reshape(-1, len(Keys._fields))
        gists = b"".join(one.gist or bytes(GIST_SIZE) for one in statements)
        return cls(
            Block.of(_STORED, statements),
            keys.T,
            np.frombuffer(gists, np.int8).reshape(-1, GIST_SIZE),
            Postings.of(dict.fromkeys(sorted(terms_of(one.text)), 1) for one in statements),
        )

    def pack(self) -> list[bytes]:
        """As blobs."""
        keys = self.keys.astype("<i8").tobytes()
        rest = [self.gists.tobytes(), self.postings.pack(), packed_json(self.read_by_llm)]
        return [self.statements.pack(), keys, *rest]

    @classmethod
    def unpack(cls, parts: Sequence[memoryview]) -> Self:
        """The reverse of `pack`."""
        statements, keys, gists, postings, read_by_llm = parts
        return cls(
            Block.unpack(_STORED, statements),
            np.frombuffer(keys, "<i8").reshape(len(Keys._fields), -1),
            np.frombuffer(gists, np.int8).reshape(-1, GIST_SIZE),
            Postings.unpack(postings),
            unpacked_json(read_by_llm),
        )


class StatementTable:
    """A statement's number is its place here. It keeps that when it is erased."""

    def __init__(self) -> None:
        self._columns = [Column() for _ in Keys._fields]
        self._gists = VectorColumn(GIST_SIZE)
        self._statements = Rows(lambda fields: Statement(*fields))
        self.keys: Keys[Ints] = Keys._make(column.values for column in self._columns)
        self.words = WordIndex()

    def __len__(self) -> int:
        return len(self._statements)

    def __getitem__(self, number: int) -> Statement:
        return self._statements[number]

    def gist(self, number: int) -> Floats:
        """A statement's unit vector."""
        vector: Floats = self._gists.units(np.array([number]))[0]
        return vector

    def cosines(self, vector: Floats, numbers: Ints) -> Floats:
        """The nearness of some statements to a unit vector. It is zero where no model read one."""
        return self._gists.cosines(vector, numbers)

    @property
    def blocks(self) -> list[Block]:
        """The statements, as they were added."""
        return self._statements.blocks

    def add(self, batch: Batch) -> None:
        """Append statements."""
        self.words.add(batch.postings, len(self))
        self._statements.add(batch.statements)
        self._gists.extend(batch.gists)
        for column, values in zip(self._columns, batch.keys, strict=True):
            column.extend(values)
        self.keys = Keys._make(column.values for column in self._columns)
