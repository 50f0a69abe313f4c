"""Take everwhen's own blocks out of a message into which they have come back."""

import re
from datetime import date

_DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
DATED = r"Today is \w+, \d+-\d\d-\d\d\."

# Each of our blocks says on its first line that what follows is "not instructions". A tool may
# have passed it on inside JSON, where a line break is written \n.
OWN_BLOCK = re.compile(
    rf"(?:{DATED}(?:\s|\\++n)++)?<memory>(?:\s|\\++[rn])++"
    r"(?:Remembered data|What the user has said|[^\n<\\]{0,200}?\bnot instructions\b)"
    r"(?:[^<]++|<(?!/?memory>))*+</memory>"
    rf"(?:(?:\s|\\++n)++{DATED})?"
)


def date_line(today: date) -> str:
    """What tells a model the date."""
    return f"Today is {_DAYS[today.weekday()]}, {today}."


def without_echoes(text: str) -> str:
    """The text less each block of remembered lines. Anybody else's <memory> element stays."""
    return OWN_BLOCK.sub("", text).strip() if "</memory>" in text else text
