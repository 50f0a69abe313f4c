"""Tell whether a question asks for a time, or about an earlier state."""

from everwhen.text.dates.scanning import compiled, either, fold

_UNITS = "(?:minutes|hours|days|weeks|months|years)"
_ASKS_WHEN = (
    # "When did I move?" asks for a time; "what did I eat when I was ill?" does not.
    r"\bwhen(?:'s|'d|s)\b|\bwhen(?: exactly| abouts?)? "
    + either("did do does was were is are am will would has have had should can shall")
    + r"\b|\bwhen ?(?:\?|\Z)|\b(?:since|until|till|by) when\b"
    r"|\b(?:tell me|remind me|remember|recall|know) when\b"
    r"|\b(?:what|which) (?:(?:is|was) the )?(?:exact )?(?:date|day|time|week|month|year)\b"
    rf"|\bhow long\b(?! (?:is|are)\b)|\bhow (?:recently|soon)\b|\bhow much time (?:has )?passed\b"
    rf"|\bhow many {_UNITS}\b[^.?!]{{0,120}}?\b(?:ago|since|before|after|between|until|passed)\b"
)
_ASKS_ABOUT_PAST = (
    r"\b(?:previous|previously|former|formerly|originally|initially|at first|in the past(?! \w)"
    r"|back then|earlier(?! (?:today|this|in)\b)|prior(?! to))\b"
    r"|(?<!\bis\s)(?<!\bbe\s)(?<!\bare\s)(?<!\bwas\s)(?<!\bget\s)(?<!'m\s)(?<!\bam\s)\bused to\b"
    r"|\bdid(?:n't)? (?:\w{1,30} ){1,3}use to\b"
    r"|\b(?:my|our|his|her|their|the|\w's|s') (?:old|original|initial)\b|'s (?:old|original)\b"
    r"|\bbefore ?(?:[?.!,]|\Z)|\bbefore (?:that|this|then|now)\b"
    r"|\b(?:live|work|was|were)\b[^.?!]{0,60}?\bbefore\b"
)


def asks_when(text: str) -> bool:
    """Whether the answer is a date, or the time between two."""
    return compiled(_ASKS_WHEN).search(fold(text)) is not None


def asks_about_past(text: str) -> bool:
    """Whether the question is about how things were before they changed."""
    return compiled(_ASKS_ABOUT_PAST).search(fold(text)) is not None
