"""The one type for a thing said, which every reader emits."""

from typing import Literal, NamedTuple

from everwhen.model.results import Origin
from everwhen.model.times import FOREVER
from everwhen.text.english.statements.people import relation_of, same_person
from everwhen.text.english.statements.predicates import INSTRUCTION, Op
from everwhen.text.words import predicate_key

# Raise this when the same event would be read into other statements.
READING_VERSION = 7

Kind = Literal["fact", "instruction", "plan", "quotation", "correction", "request"]
Span = tuple[int, int]
Place = tuple[str, int, int]  # An event's id, and a span in it.

TOPICS = (
    *("identity", "home", "work", "household", "people", "allergy", "health", "diet", "money"),
    *("things", "tastes", "routine", "project", "instruction", "plan", "other"),
)

_TOPIC_OF = {
    **dict.fromkeys(("lives_in", "address"), "home"),
    **dict.fromkeys(("works_at", "works_as"), "work"),
    **dict.fromkeys(("likes", "dislikes"), "tastes"),
    "name": "identity",
    "allergic_to": "allergy",
    "health": "health",
    "diet": "diet",
    "owns": "things",
    INSTRUCTION: "instruction",
}
_ESSENTIAL = ("identity", "home", "work", "household", "allergy", "health", "diet", "instruction")
_HOUSEHOLD = ("partner", "son", "daughter", "dog", "cat")


class Statement(NamedTuple):
    """One lasting thing that an event says, as read from that event alone.

    A quotation is a sentence whose subject and value could not be read. A correction says that
    something is wrong or over, and gives no fact. A request asks that something not be used.
    """

    event: str
    seq: int
    part: int  # Its number within the event.
    origin: Origin
    said: int
    offset: int  # Seconds ahead of UTC.
    speaker: str | None  # None where it is nobody's own word, as for the application.
    session: str | None = None
    turn: str | None = None  # The message that it cites, if that is not its event.

    kind: Kind = "quotation"
    topic: str = "other"
    is_essential: bool = False
    importance: float | None = None  # The probability of that, if the local reader gives one.
    sureness: float = 1.0  # The probability that it is lasting or, of a request, that it is one.
    is_lasting: bool = True  # If not, it may be recalled but is never in a profile.

    text: str = ""  # Its sentence.
    text_start: int = 0
    clause: str = ""  # The shortest stretch of that which carries it.
    span: Span = (0, 1)  # Where its event has the value. A retraction names it by this.
    identifiers: tuple[str, ...] = ()  # Those of its sentence that have digits.

    op: Op = "add"  # "set" takes another value's place, "add" stands beside others.
    subject: str = ""
    relation: str = ""  # What the subject is to the speaker, where the message says so.
    is_named: bool = True  # False for "my wife", whose name another statement may give.
    predicate: str = ""
    value: str = ""  # An ending with none ends every value.
    start: int = 0
    end: int = FOREVER
    pinned: bool = False
    fades: int = FOREVER  # When a state that passes by itself can no longer be assumed.

    when: str = ""  # The words for a plan's time.
    is_booked: bool = False  # Whether it is a plan even if there is no earlier one to change.
    news: str = ""  # If it may tell of a change, as much of its message as the judge is given.
    newness: float = 0.0  # The probability that it does.
    corrects: bool = False
    wrong: str = ""  # The value that it puts right, if it names that.
    acts: tuple[tuple[str, str, int, int], ...] = ()  # What an LLM says that it does, and where.

    gist: bytes = b""  # Its sentence's vector, at one byte a dimension, if a model read it.

    @property
    def id(self) -> str:
        """As its hit and its fact have it."""
        return f"{self.event}.{self.part}" if self.part or self.turn else self.event

    @property
    def message(self) -> str:
        """The id of the event that it cites."""
        return self.turn or self.event

    @property
    def place(self) -> Place:
        """Where it was made. Unlike its id, this outlasts the reader that found it."""
        return self.message if self.text else self.event, *self.span

    @property
    def gives_value(self) -> bool:
        """Whether it may open a fact's window."""
        return self.kind in ("fact", "instruction") and self.op != "end"

    @property
    def names(self) -> str | None:
        """The relation to whom it gives a name, as "my wife is called Priya" does."""
        return relation_of(predicate_key(self.predicate)) if self.gives_value else None

    def saying(self, op: Op, subject: str, predicate: str, value: str) -> "Statement":
        """This as a fact or an instruction, under the topic that its predicate implies."""
        key = predicate_key(predicate)
        topic = topic_of(key)
        if relation := relation_of(key):
            topic = "household" if same_person(relation) in _HOUSEHOLD else "people"
        elif topic in ("identity", "home", "work") and subject not in ("user", self.speaker):
            topic = "people"
        return self._replace(
            kind="instruction" if key == INSTRUCTION else "fact",
            topic=topic,
            is_essential=topic in _ESSENTIAL or self.origin == "application",
            op=op,
            subject=subject,
            predicate=predicate,
            value=value,
        )


def topic_of(predicate: str) -> str:
    """The topic of what speakers say of themselves with a built-in predicate."""
    return _TOPIC_OF.get(predicate, "other")


def overlap(one: Span, other: Span) -> bool:
    """Whether two places share a character."""
    return one[0] < other[1] and other[0] < one[1]
