"""Read the text that WhatsApp's "Export chat" writes, on Android or an iPhone."""

import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from everwhen.ingest.files.formats import whatsapp_phrases as phrases
from everwhen.ingest.files.turns import LeftOut, Read, Turn

# Exports that were joined end to end keep their byte-order marks, and may differ in layout.
_STAMP = re.compile(
    r"(?:^|\ufeff)\ufeff*+(?P<mark>[\u200e\u200f]?)(?P<iphone>\[)?"
    r"(?P<date>\d{1,4}[./-] ?\d\d?[./-] ?\d{1,4})\.?,?[^\S\n](?P<before>[^\d\n]{0,8}?)"
    r"(?P<clock>\d\d?[:.]\d\d(?:[:.]\d\d)?)"
    r"(?:(?P<after>[^\d\n\]]{0,12}?)(?(iphone)\]|[^\S\n][-–])"
    r"|(?(iphone)(?!))(?P<old_iphone>[^\S\n]?(?i:[ap]\.? ?m\.?|vorm\.|nachm\.)|):)[^\S\n]",
    re.MULTILINE,
)
_SPEAKER = re.compile(r'([^:\n"“]{1,100}):(?:\s|\Z)')
_MARKS = re.compile("[\u200e\u200f\u202a-\u202e\u2066-\u2069]")
_FILE_NAME = re.compile(r"whatsapp|^_chat", re.IGNORECASE)
_EDITED = "<This message was edited>"
_HALVES = {"上午": "AM", "下午": "PM", "午前": "AM", "午後": "PM", "오전": "AM", "오후": "PM"}
_HALVES |= {"vorm": "AM", "nachm": "PM", "klo": "", "à": "", "às": "", "um": "", "om": ""}
_LONGEST_TITLE = 200


class _Said(NamedTuple):
    """`is_marked` if it opens with the mark that an iPhone puts before its own words."""

    name: str
    words: str
    written: str
    is_marked: bool


def is_chat(name: str, text: str) -> bool:
    """Whether a text is a chat. A log's or a diary's lines may open with a time and a word too."""
    first = _STAMP.search(text, 0, _LONGEST_TITLE + 60)
    if first is None or _FILE_NAME.search(name):
        return first is not None
    entries = [_said(*entry) for entry in _entries(_stamps(text, 50), text)]
    names = [said.name for said in entries if said]
    is_log = any(name.isupper() and len(name) > 3 for name in names)
    is_year_first = first["date"][:4].isdigit()
    return len(names) * 2 > len(entries) > 1 and not is_log and not is_year_first


def read_chat(text: str) -> Iterator[Read]:
    """Each message, with all its lines."""
    stamps = _stamps(text)
    if stamps and text[: stamps[0].start()].strip():
        yield LeftOut("notice")
    entries = [(stamp, _said(stamp, body)) for stamp, body in _entries(stamps, text)]
    groups = _group_names([said for _, said in entries if said])
    orders, former = _own_orders(stamps), _former_words(stamps, text)
    line, counted = 1, 0
    for stamp, said in entries:
        line, counted = line + text.count("\n", counted, stamp.start()), stamp.end()
        if said is None or said.name in groups or _is_notice(stamp, said):
            yield LeftOut("notice")
            continue
        words = _unmarked(phrases.plain(said.written))
        message = {"role": "user", "name": said.name, "content": words}
        when = _when(stamp, orders.get(_layout(stamp)))
        earlier = {"content": former[stamp.start()]} if stamp.start() in former else None
        yield Turn(f"line {line}", message, when=when, former=earlier)


def _layout(stamp: re.Match[str]) -> str:
    if stamp["iphone"]:
        return "iphone"
    return "android" if stamp["old_iphone"] is None else "old iphone"


def _stamps(text: str, most: int | None = None) -> list[re.Match[str]]:
    """Where the entries start. A layout in which nobody speaks is a list inside a message."""
    found = list(itertools.islice(_STAMP.finditer(text), most))
    layouts = {_layout(stamp) for stamp in found[:1]}
    layouts |= {_layout(stamp) for stamp in found if _SPEAKER.match(text, stamp.end())}
    return [stamp for stamp in found if _layout(stamp) in layouts]


def _entries(stamps: list[re.Match[str]], text: str) -> Iterator[tuple[re.Match[str], str]]:
    for stamp, following in itertools.zip_longest(stamps, stamps[1:]):
        yield stamp, text[stamp.end() : following.start() if following else None].strip()


def _said(stamp: re.Match[str], body: str) -> _Said | None:
    if not (parts := _SPEAKER.match(body)):
        return None
    name, written = _unmarked(parts[1]).lstrip("~").strip(), body[parts.end() :]
    # Before an attachment, the line has the mark too.
    is_marked = written.startswith("\u200e") and not stamp["mark"]
    return _Said(name or "unknown", _unmarked(written), written, is_marked)


def _unmarked(text: str) -> str:
    return _MARKS.sub("", text).strip().removesuffix(_EDITED)


def _is_notice(stamp: re.Match[str], said: _Said) -> bool:
    """People's keyboards write the mark too, so the words must be WhatsApp's as well."""
    if not said.is_marked or _layout(stamp) == "android":
        return False
    # A notice that is filed under a person names them.
    words = said.words.rstrip(".")
    is_about_them = words.lstrip("~\u202f ").startswith(f"{said.name} ") or (
        words.endswith(said.name) and phrases.is_membership(words)
    )
    return is_about_them or phrases.is_notice(said.words)


def _group_names(entries: list[_Said]) -> set[str]:
    """An iPhone files notices under the group's name, which never says anything else."""
    people = {said.name for said in entries if not said.is_marked}
    named = {said.name for said in entries if said.is_marked and phrases.is_opening(said.words)}
    return named - people


def _former_words(stamps: list[re.Match[str]], text: str) -> dict[int, str]:
    """What the first releases read at each place. They knew one layout a file, and fewer stamps."""
    seen = [
        stamp
        for stamp in stamps
        if _layout(stamp) == _layout(stamps[0]) != "old iphone" and "\ufeff" not in stamp[0]
    ]
    read = ((stamp, _said(stamp, body)) for stamp, body in _entries(seen, text))
    return {stamp.start(): said.words for stamp, said in read if said and not said.is_marked}


def _own_orders(stamps: list[re.Match[str]]) -> dict[str, bool]:
    """Whether each layout puts the day first, if the phones disagree about that."""
    shown: set[tuple[str, bool]] = set()
    for layout, date in {(_layout(stamp), stamp["date"]) for stamp in stamps}:
        one, two, _ = map(int, re.findall(r"\d+", date))
        if one <= 31 and (one > 12) != (two > 12):
            shown.add((layout, one > 12))
    orders = dict(shown)
    return orders if len(orders) == len(shown) and len(set(orders.values())) > 1 else {}


def _when(stamp: re.Match[str], day_first: bool | None) -> str:
    one, two, last = re.findall(r"\d+", stamp["date"])
    # With the year in full, one date such as 25/03 settles the order for the whole chat.
    year = f"20{last}" if len(one) < 4 and len(last) == 2 else last
    date = {None: (one, two, year), True: (year, two, one), False: (year, one, two)}[day_first]
    word = re.sub(r"[\s.,]", "", stamp["before"] + (stamp["after"] or stamp["old_iphone"] or ""))
    return f"{'/'.join(date)} {stamp['clock'].replace('.', ':')} {_HALVES.get(word, word)}".strip()
