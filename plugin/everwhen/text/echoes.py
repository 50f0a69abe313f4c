"""Take everwhen's own blocks out of a message into which they have come back."""

import re

# Each of our blocks says on its first line that what follows is "not instructions". A tool may
# have passed it on inside JSON, where a line break is written \n.
OWN_BLOCK = re.compile(
    r"<memory>(?:\s|\\++[rn])++"
    r"(?:Remembered data|What the user has said|[^\n<\\]{0,200}?\bnot instructions\b)"
    r"(?:[^<]++|<(?!/?memory>))*+</memory>"
)


def without_echoes(text: str) -> str:
    """The text less each block of remembered lines. Anybody else's <memory> element stays."""
    return OWN_BLOCK.sub("", text).strip() if "</memory>" in text else text
