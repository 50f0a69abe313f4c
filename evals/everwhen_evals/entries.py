"""Read one of everwhen's contexts as its reader would: entry by entry, each with any mark."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

_CITATION = re.compile(r"(?<!\S)#[a-z2-7]{3,10}\b")
_TOKENS_A_CITATION = 3  # What a short one takes in cl100k, rounded up.
_MARK = re.compile(r" \((?:outdated|may have changed)\)")
_ITEM = re.compile(r"(.+?) #(\w+)( \(may have changed\))?(?:; |, later (?=\")|$)")
_PLAN = re.compile(r"coming up, (?:\w+ )?([\d-]+)[^:]*(?::\d\d)?: (.*)", re.S)
_TURN = re.compile(r"([^:(]+?)( \([a-z ]+\))?: (.*)", re.S)
_FACT = re.compile(r"(.+?): (.*) \((?:since [\d-]+|[\d-]+ to [\d-]+)\)", re.S)
_QUOTED = re.compile(r'(?:([^":]+) said )?"(.*)"', re.S)
_MONTH = re.compile(r" \(\d+-\d\d\)$")
_LEAD = 24  # Characters before a mark within a line, which are what it is about.


class Entry(NamedTuple):
    """`words` are a fact's value, or what was said. `about` is its subject and predicate, who
    spoke, or a plan's day. `marked` has the stretches of `words` that carry a warning. `event` is
    the start of an id.
    """

    kind: Literal["fact", "instruction", "quotation", "plan", "turn"]
    event: str
    about: str
    words: str
    marked: tuple[str, ...] = ()

    @property
    def plain(self) -> str:
        """All that it shows without a warning."""
        if self.words in self.marked:
            return ""
        words = self.words
        for stretch in self.marked:
            words = words.replace(stretch, " ")
        return f"{self.about}: {words}" if self.kind in ("fact", "plan") else words


def unmarked(context: str) -> str:
    """Without its warnings, which may stand within a line."""
    return _MARK.sub("", context)


def entries(context: str) -> list[Entry]:
    """Those that have a citation."""
    found: list[Entry] = []
    for line in re.split(r"\n(?! )", context):
        if line.startswith("#"):
            found.append(_own_line(*line[1:].split(" ", 1)))
        elif line.startswith("["):  # A document's lines.
            bare = unmarked(line)
            found.append(Entry("turn", "", "", bare, (bare,) * (bare != line)))
        else:
            found += _shared_line(line)
    return found


def citation_tokens(context: str) -> int:
    """How many of its tokens are citations."""
    return _TOKENS_A_CITATION * len(_CITATION.findall(context))


def _own_line(event: str, line: str) -> Entry:
    bare = unmarked(line)
    if plan := _PLAN.fullmatch(bare):
        return Entry("plan", event, plan[1], plan[2], (plan[2],) * (bare != line))
    if fact := _FACT.fullmatch(bare):
        return Entry("fact", event, fact[1], fact[2], (fact[2],) * (bare != line))
    if turn := _TURN.fullmatch(line):
        *before, _ = _MARK.split(turn[3])
        words = _MARK.sub("", turn[3])
        within = tuple(_last_clause(one) for one in before)
        return Entry("turn", event, turn[1], words, (words,) if turn[2] else within)
    return Entry("turn", event, "", bare, (bare,) * (bare != line))


def _last_clause(text: str) -> str:
    clause = re.split(r"[.!?;,] | and | but ", text)[-1]
    return clause if len(clause) > _LEAD // 2 else text[-_LEAD:]


def _shared_line(line: str) -> Iterator[Entry]:
    """A line of the profile, whose entries share a topic or an origin."""
    head, _, rest = line.partition(": ")
    for dated, event, mark in _ITEM.findall(rest):
        text = _MONTH.sub("", dated)
        if (quoted := _QUOTED.fullmatch(text)) is None:
            about, _, value = text.partition(": ")
            if not value:  # One of the user's people, as in "wife Priya".
                about, value = f"user {text.split()[0]}", text
            yield Entry("fact", event, about, value, (value,) * bool(mark))
            continue
        is_order = head.endswith(("asked earlier", "has the instruction"))
        kind: Literal["quotation", "instruction"] = "instruction" if is_order else "quotation"
        yield Entry(kind, event, quoted[1] or "user", quoted[2], (quoted[2],) * bool(mark))
