"""Read the text that WhatsApp's "Export chat" writes, on Android or an iPhone."""

import itertools
import re
from collections.abc import Iterator

from everwhen.ingest.files.turns import LeftOut, Read, Turn

_STAMP = (
    r"(?P<date>\d{1,4}[./-] ?\d\d?[./-] ?\d{1,4})\.?,?[^\S\n](?P<before>[^\d\n]{0,8}?)"
    r"(?P<clock>\d\d?[:.]\d\d(?:[:.]\d\d)?)(?P<after>[^\d\n\]]{0,12}?)"
)
_LAYOUTS = [
    re.compile(rf"^(?P<mark>[\u200e\u200f]?){layout}[^\S\n]", re.MULTILINE)
    for layout in (rf"\[{_STAMP}\]", rf"{_STAMP}[^\S\n][-–]")
]
_SAID = re.compile(r'([^:\n"“]{1,100}):(?:\s(.*))?', re.DOTALL)
_MARKS = re.compile("[\u200e\u200f\u202a-\u202e\u2066-\u2069]")
_FILE_NAME = re.compile(r"whatsapp|^_chat", re.IGNORECASE)
_EDITED = "<This message was edited>"
_HALVES = {"上午": "AM", "下午": "PM", "午前": "AM", "午後": "PM", "오전": "AM", "오후": "PM"}
_HALVES |= {"vorm": "AM", "nachm": "PM", "klo": "", "à": "", "às": "", "um": "", "om": ""}
_LONGEST_TITLE = 200


def is_chat(name: str, text: str) -> bool:
    """Whether a text is a chat. A log's or a diary's lines may open with a time and a word too."""
    layout = _layout(text)
    if layout is None or _FILE_NAME.search(name):
        return layout is not None
    entries = list(itertools.islice(_entries(layout, text), 50))
    names = [said[1] for _, body in entries if (said := _SAID.fullmatch(body))]
    is_log = any(name.isupper() and len(name) > 3 for name in names)
    is_year_first = entries[0][0]["date"][:4].isdigit()
    return len(names) * 2 > len(entries) > 1 and not is_log and not is_year_first


def read_chat(text: str) -> Iterator[Read]:
    """Each message, with all its lines."""
    layout, line, counted = _layout(text), 1, 0
    for stamp, body in _entries(layout, text) if layout else ():
        if not counted and text[: stamp.start()].strip():
            yield LeftOut("notice")
        line, counted = line + text.count("\n", counted, stamp.start()), stamp.end()
        said = _SAID.fullmatch(body)
        # An iPhone puts a mark before its own words, and before the line too for an attachment.
        if not said or ((said[2] or "").startswith("\u200e") and not stamp["mark"]):
            yield LeftOut("notice")
            continue
        name, words = (_MARKS.sub("", part or "").strip() for part in said.groups())
        message = {"role": "user", "name": name.lstrip("~").strip() or "unknown"}
        message["content"] = words.removesuffix(_EDITED)
        yield Turn(f"line {line}", message, when=_when(stamp))


def _layout(text: str) -> re.Pattern[str] | None:
    """The layout of the first message. A line in the other one was pasted into a message."""
    found = [first for layout in _LAYOUTS if (first := layout.search(text, 0, _LONGEST_TITLE + 60))]
    return min(found, key=re.Match.start).re if found else None


def _entries(layout: re.Pattern[str], text: str) -> Iterator[tuple[re.Match[str], str]]:
    stamps = itertools.chain(layout.finditer(text), [None])
    for stamp, following in itertools.pairwise(stamps):
        if stamp:
            yield stamp, text[stamp.end() : following.start() if following else None].strip()


def _when(stamp: re.Match[str]) -> str:
    one, two, last = re.findall(r"\d+", stamp["date"])
    # With the year in full, one date such as 25/03 settles the order for the whole chat.
    year = f"20{last}" if len(one) < 4 and len(last) == 2 else last
    word = re.sub(r"[\s.,]", "", stamp["before"] + stamp["after"])
    return (
        f"{one}/{two}/{year} {stamp['clock'].replace('.', ':')} {_HALVES.get(word, word)}".strip()
    )
