"""Know the memory's own output when it comes back, since a copy would outlive a `forget`."""

import re

from everwhen.text.echoes import DATED, without_echoes

_BLOCK = r"<memory>\n(?:(?!</?memory>).)*+</memory>"
_ADDITION = re.compile(
    rf"(?:\n\n{DATED}(?:\n{_BLOCK})*|\A{DATED}(?:\n{_BLOCK})+)\Z", flags=re.DOTALL
)
_STANDING = re.compile(
    rf"(?:\A|\n\n)(?:{DATED}\n)?{_BLOCK}(?:\n{DATED}|\n{_BLOCK})*\Z", flags=re.DOTALL
)
# A line of the tool `upcoming`, which lists plans without a block around them.
_PLAN = re.compile(r"\[#[a-z2-7]{10}\] \w+ \d{4}-\d\d-\d\d(?: \d\d:\d\d)?: .*(?:\n  .*)*")


def without_additions(text: str) -> str:
    """A user's message as they wrote it. Whatever they typed or pasted stays."""
    while "Today is" in text and (added := _ADDITION.search(text)):
        text = text[: added.start()]
    return text


def without_standing(text: str) -> str:
    """A system prompt less the blocks at its end."""
    return _STANDING.sub("", text) if "</memory>" in text else text


def without_memories(text: str) -> str:
    """What a model or a tool wrote, less the remembered text that it repeats."""
    return _PLAN.sub("", without_echoes(text)).strip()
