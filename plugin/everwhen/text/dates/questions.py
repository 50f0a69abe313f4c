"""Tell whether a question asks for a time, or about an earlier state."""

from everwhen.text.scanning import compiled, either, fold

_UNITS = "(?:minutes|hours|days|weeks|months|years)"
_ASKS_WHEN = (
    # "When did I move?" asks for a time; "what did I eat when I was ill?" does not.
    r"\bwhen(?:'s|'d|s)\b|\bwhen(?: exactly| abouts?)? "
    + either("did do does was were is are am will would has have had should can shall")
    + r"\b|\bwhen ?(?:\?|\Z)|\b(?:since|until|till|by) when\b"
    r"|(?:\A|[.!?]\s)\W{0,3}when\b(?! i\b| we\b)[^,.!?]{0,200}\?"
    r"|\b(?:tell me|remind me|remember|recall|know) when\b"
    r"|\b(?:what|which) (?:(?:is|was) the )?(?:exact )?(?:date|day|time|week|month|year)\b"
    rf"|\bhow long\b(?! (?:is|are)\b)|\bhow (?:recently|soon)\b|\bhow much time (?:has )?passed\b"
    rf"|\bhow many {_UNITS}\b[^.?!]{{0,120}}?\b(?:ago|since|before|after|between|until|passed)\b"
)
_ASKS_ABOUT_PAST = (
    # "Our previous chat" says where to look, not that anything has changed.
    r"\b(?:previous|earlier(?<!much\searlier)|prior)\b(?! "
    + either("chat conversation discussion session message today this in to than")
    + r"s?\b)|\b(?:previously|former|formerly|originally|initially|at first|back then)\b"
    r"|\bin the past\b(?! \w)|(?:\b(?:my|our|his|her|their|the)|'s) (?:old|original|initial)\b"
    # "What is it used to make?" and "I'm used to it" are about the present.
    r"|(?<!\bis\s)(?<!\bbe\s)(?<!\bare\s)(?<!\bget\s)(?<!'m\s)(?<!\bam\s)\bused to\b(?! make)"
    r"|\bdid(?:n't)? (?:\w{1,30} ){1,3}use to (?:live|work|be|have|go|do|like|love|own|drive)\b"
    r"|\bbefore ?(?:[?.!,]|\Z)|\bbefore (?:that|this|then|now)\b"
    r"|\b(?:live|work|was|were)\b[^.?!]{0,60}?\bbefore\b"
)


def asks_when(text: str) -> bool:
    """Whether the answer is a date, or the time between two."""
    return compiled(_ASKS_WHEN).search(fold(text)) is not None


def asks_about_past(text: str) -> bool:
    """Whether the question is about how things were before they changed."""
    folded = fold(text)
    return "currently" not in folded and compiled(_ASKS_ABOUT_PAST).search(folded) is not None
