"""Read a labelled life, whose form lives/FORMAT.md gives."""

import json
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path

KINDS = ("fact", "instruction", "plan", "news", "request")
TOPICS = (
    *("identity", "home", "work", "household", "people", "allergy", "health", "diet", "money"),
    *("things", "tastes", "routine", "project", "instruction", "plan", "other"),
)
LINKS = ("restates", "replaces", "corrects", "withholds")

_FLAGS = ("essential", "unclear", "passes", "when", "-", *LINKS)
_ROLES = {"U:": "user", "A:": "assistant"}


@dataclass(frozen=True)
class Said:
    """One turn."""

    session: str
    at: datetime
    role: str
    text: str


@dataclass(frozen=True)
class Label:
    """A statement of the turn with this number. `links` has the labels that it acts on."""

    number: int
    turn: int
    kind: str
    topic: str
    subject: str
    predicate: str
    value: str
    quote: str
    essential: bool
    unclear: bool
    passes: timedelta | None
    when: datetime | None
    links: dict[str, list[int]]


@dataclass(frozen=True)
class Essential:
    """A label that an assistant must know at the end. Any of `words` conveys it."""

    label: int
    words: list[str]


@dataclass(frozen=True)
class Prompt:
    """A system sees only `text` and `now`."""

    text: str
    now: datetime
    kind: str
    must: list[list[str]]
    stale: list[str]


@dataclass
class Life:
    """A person's turns, with all that is known to be true of them."""

    name: str
    turns: list[Said] = field(default_factory=list)
    labels: dict[int, Label] = field(default_factory=dict)
    essentials: list[Essential] = field(default_factory=list)
    prompts: list[Prompt] = field(default_factory=list)


def read_life(path: Path) -> Life:
    """Raise ValueError, with every line that is not as the format says."""
    reader, problems = _Reader(Life(path.stem)), []
    for number, line in enumerate(path.read_text("utf-8").split("\n"), 1):
        try:
            reader.read(line.strip())
        except (ValueError, TypeError, KeyError) as error:
            problems.append(f"{path.name}, line {number}: {error}")
    if problems:
        raise ValueError("\n".join(problems))
    return reader.life


class _Reader:
    def __init__(self, life: Life) -> None:
        self.life = life
        self._session = ""
        self._at: datetime | None = None

    def read(self, line: str) -> None:
        sign, _, rest = line.partition(" ")
        if sign == "@":
            self._session, _, time = rest.partition(" ")
            self._at = _moment(time)
        elif sign in _ROLES:
            self._turn(_ROLES[sign], rest)
        elif sign == "+":
            self._label(rest)
        elif sign == "!":
            number, words = rest.split(" | ")
            self.life.essentials.append(Essential(self._known(number), words.split(" ; ")))
        elif sign == "?":
            fields = json.loads(rest)
            self.life.prompts.append(Prompt(**fields | {"now": _moment(fields["now"])}))
        elif line and not line.startswith("#"):
            raise ValueError("a line opens with @, U:, A:, +, !, ? or #")

    def _turn(self, role: str, text: str) -> None:
        if self._at is None:
            raise ValueError("a turn comes before any conversation")
        self.life.turns.append(Said(self._session, self._at, role, _unescaped(text)))
        self._at += timedelta(minutes=1)

    def _label(self, line: str) -> None:
        fields = [_unescaped(one.strip()) for one in line.split(" | ", 7)]
        if len(fields) != 8:
            raise ValueError(f"a label has 8 fields, not {len(fields)}")
        number, kind, topic, subject, predicate, value, written, quote = fields
        flags = {name: given for name, _, given in (one.partition("=") for one in written.split())}
        self._check(kind, topic, value, quote, flags)
        if int(number) in self.life.labels:
            raise ValueError(f"the number {number} is taken")
        links = {
            name: [self._known(one) for one in flags[name].split(",")]
            for name in LINKS
            if name in flags
        }
        self.life.labels[int(number)] = Label(
            number=int(number),
            turn=len(self.life.turns) - 1,
            kind=kind,
            topic=topic,
            subject=subject,
            predicate=predicate,
            value=value,
            quote=quote,
            essential="essential" in flags,
            unclear="unclear" in flags,
            passes=timedelta(int(flags["passes"])) if "passes" in flags else None,
            when=datetime.fromisoformat(flags["when"]) if "when" in flags else None,
            links=links,
        )

    def _check(self, kind: str, topic: str, value: str, quote: str, flags: dict[str, str]) -> None:
        turns = self.life.turns
        unknown = [kind] * (kind not in KINDS) + [topic] * (topic not in TOPICS)
        if unknown := unknown + [name for name in flags if name not in _FLAGS]:
            raise ValueError(f"{unknown[0]!r} is no kind, topic or flag")
        if not turns or turns[-1].role != "user":
            raise ValueError("a label follows a turn of the user")
        if quote not in turns[-1].text:
            raise ValueError(f"the quote {quote!r} is not in its turn")
        if value != "-" and not any(value in turn.text for turn in turns[-3:]):
            raise ValueError(f"the value {value!r} is not in its turn, or the two before")

    def _known(self, number: str) -> int:
        if int(number) not in self.life.labels:
            raise ValueError(f"no earlier label has the number {number}")
        return int(number)


def _moment(written: str) -> datetime:
    moment = datetime.fromisoformat(written.strip())
    if moment.tzinfo is None:
        raise ValueError(f"the time {written} has no offset")
    return moment


def _unescaped(text: str) -> str:
    return text.replace("\\n", "\n")
