"""Know the memory's own output when it comes back, since a copy would outlive a `forget`."""

import re
from datetime import date

from everwhen.text.echoes import without_echoes

_DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_BLOCK = r"<memory>\n(?:(?!</?memory>).)*+</memory>"
_DATED = r"Today is \w+, \d+-\d\d-\d\d\."
_ADDITION = re.compile(
    rf"(?:\n\n{_DATED}(?:\n{_BLOCK})*|\A{_DATED}(?:\n{_BLOCK})+)\Z", flags=re.DOTALL
)
_STANDING = re.compile(rf"(?:\A|\n\n){_BLOCK}(?:\n{_BLOCK})*\Z", flags=re.DOTALL)
# A line of the tool `upcoming`, which lists plans without a block around them.
_PLAN = re.compile(r"\[#[a-z2-7]{10}\] \w+ \d{4}-\d\d-\d\d(?: \d\d:\d\d)?: .*(?:\n  .*)*")


def date_line(today: date) -> str:
    """What opens the text that is added to a user's message."""
    return f"Today is {_DAYS[today.weekday()]}, {today}."


def without_additions(text: str) -> str:
    """A user's message as they wrote it. Whatever they typed or pasted stays."""
    while "Today is" in text and (added := _ADDITION.search(text)):
        text = text[: added.start()]
    return text


def without_standing(text: str) -> str:
    """A system prompt less the blocks at its end."""
    return _STANDING.sub("", text) if text.endswith("</memory>") else text


def without_memories(text: str) -> str:
    """What a model or a tool wrote, less the remembered text that it repeats."""
    return _PLAN.sub("", without_echoes(text)).strip()
