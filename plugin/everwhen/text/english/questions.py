"""The words and phrases that show what kind of answer a question wants."""

import re

from rapidfuzz import process
from rapidfuzz.distance import OSA

from everwhen.text.english import calendar
from everwhen.text.english.scanning import compiled, either, lowered

ABOUT_REPLY = re.compile(
    r"\b(?:you|u|assistant)(?:'ve|'d)? (?:\w+ )?(?:said|say|told|tell me (?:earlier|before|last)|"
    r"mention(?:ed)?|suggested|recommended|gave|provided|wrote|listed|explained|shared|made|"
    r"created|came up|described|proposed|showed|sent|generated|answered)\b"
    r"|\bdid (?:you|u|the assistant)\b|\byour (?:last |earlier |previous )?"
    r"(?:answer|suggestion|recommendation|advice|list|reply|response)"
    r"|\b(?:our|that) (?:\w+ )?(?:previous|last|earlier) (?:\w+ )?(?:chat|conversation|discussion)"
    r"|\bwe (?:discussed|talked|spoke|went over)\b|\bremind me (?:of )?what you\b",
    re.I,
)
ABOUT_SELF = re.compile(r"\b(?:who am i|(?:know|remember|me) about (?:me|myself))\W*$", re.I)
INQUIRY = re.compile(
    r"\b(?:who|where|when|which|what (?:did|was|were|do|have|am))\b.*\b(?:i|we|my)\b", re.I
)
# Of the words before a thing: it is asked about, and so taken to exist.
ASKS_AFTER = re.compile(r"^\W*(?:wh(?:at|o|en|ere|ich|y)|how)s?\b|\b(?:of|is|was|did|has) $", re.I)
ASKS_AMOUNT = re.compile(r"\bhow (?:many|much|long|old|often|far)\b|\btotal\b", re.I)
ASKS_A_LIST = re.compile(
    r"\bhow many\b(?! (?:days|weeks|months|years) (?:ago|since))|\b(?:in|the) total\b"
    r"|^\W*(?:list|name) (?:all|every)|\baltogether\b",
    re.I,
)
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth".split()
_PLACE = re.compile(
    rf"\b(?:({'|'.join(_ORDINALS)})|(\d{{1,3}})(?:st|nd|rd|th)"
    r"|(?:number|item|step|option) (\d{1,3}))\b",
    re.I,
)
_TIME_WORDS = f"weeks months years {calendar.MONTHS}".split()
_BESIDE_NUMBER = re.compile(
    r"(?<=\d )[A-Za-z]{4,7}(?= ago)|\b(?:[A-Z][a-z]{4,9}|[a-z]{6,10})(?= (?:\d\d?\w*,? )?20\d\d\b)"
)
PAST_TENSE = re.compile(r"\b(?:did|was|were|had)(?:n['’]?t)?\b[^.?!\n]*+\W*+$", re.I)
ABOUT_PRESENT = re.compile(r"(?<!from )\b(?:now(?:adays)?|current(?:ly)?|these days)\b", re.I)
FIRST_PERSON = frozenset(("i", "me", "my", "mine", "myself", "im", "ive"))
ADVICE = frozenset("suggest suggestions recommend recommendations ideas advice tips".split())
POINTS_BACK = frozenset(
    "it its that those these them they their he him his she her one ones there else other".split()
)
CONTINUES = re.compile(r"\W*(?:and|but|or|also|then|what about|how about|why|which one)\b", re.I)
# Words that shape a question, and that its answer seldom repeats.
ASKING = """many much long often ago total number kind type times days weeks months years passed
    mention mentioned tell told say said know remember recall remind think wondering please suggest
    recommend suggestions recommendations tips advice ideas help give previous conversation chat
    discussed earlier currently current recently recent lately now still likely might between since
    first last order name thing things something anything get got going want need one ever hey hi
    hello thanks thank ok okay pls btw second third""".split()
# Words, and not stems: "that works" is small talk, and "work" is a subject.
SMALL_TALK = frozenset(
    """hi hello hey heya hiya yo sup howdy greetings morning afternoon evening night goodnight good
    great fine nice cool awesome perfect excellent amazing wonderful brilliant lovely thanks thank
    thx ty cheers appreciate appreciated welcome please pls sorry oops bad ok okay k alright right
    sure yes yeah yep yup nope nah bye goodbye cya see later soon talk take care day today much lot
    lots really sounds looks works worked going goes got get makes sense lol haha hmm wow oh ah well
    never mind help helps helped helpful need needed something question questions quick still anyone
    r""".split()
)
SPEECH = frozenset(
    """tell told telling say said saying mention mentioned discuss discussed discussing talk talked
    talking speak spoke chat chatted chatting conversation conversations ask asked""".split()
)
VAGUE = frozenset(
    """last first previous earlier ago recent recently lately now ever time times days weeks months
    years thing things anything go went remind remember recall know btw""".split()
)
RECAP = frozenset(
    """recap summary summarise summarize sum rundown digest overview review tldr gist cover covered
    topics topic subjects came catch convo convos chats session sessions
    discussion discussions""".split()
)
ASKS_UPCOMING = re.compile(
    r"\b(?:coming up|upcoming|(?:my|our|the) (?:next (?!step)|schedule|agenda|calendar|diary)"
    r"|(?:have|got|anything|what'?s) (?:\w+ )?(?:booked|planned|scheduled|lined up))\b",
    re.I,
)
ASKS_THE_REST = re.compile(r"\bwhat else\b", re.I)
# "What did I contact you about in May?" has an "about", and nothing that it is about.
ASKS_THE_TOPIC = re.compile(r"^\W*what\b.*\b(?:i|we)\b.*\babout\W*$", re.I)
# "Where did I live last month?" names a time, and wants one thing from it.
ASKS_A_DETAIL = re.compile(
    r"\W*(?:where(?! (?:did|had) we)|when|who|why|how (?:many|much))\b", re.I
)
NAMES_A_RANGE = re.compile(
    r"^(?!.*\band\b)|\b(?:between|btwn?|from|since|after|before|until|till|through"
    r"|(?:start|begin|end|span|rang)\w*|period|window|stretch)\b",
    re.I | re.S,
)
EARLIER_TODAY = re.compile(
    r"\b(?:todays|tdy|2day|earlier(?: on)?(?=\W*\Z)"
    r"|a (?:little|short) while (?:ago|back))\b",
    re.I,
)
TROUBLE = re.compile(
    r"\b(?:again|fix(?:ed)?|(?:re)?solved?|keeps|is back|won'?t|stuck|hangs|no such)\b", re.I
)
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
    return compiled(_ASKS_WHEN).search(lowered(text)) is not None


def asks_about_past(text: str) -> bool:
    """Whether the question is about how things were before they changed."""
    folded = lowered(text)
    return "currently" not in folded and compiled(_ASKS_ABOUT_PAST).search(folded) is not None


def asked_places(text: str) -> list[int]:
    """The places in a list that it names: "the third", "the 27th", "number 4"."""
    found = (one[1] or one[2] or one[3] for one in _PLACE.finditer(text[:3000]))
    return [int(one) if one.isdigit() else _ORDINALS.index(one.lower()) + 1 for one in found][:3]


def mend_times(text: str) -> str:
    """Mend a typo such as "22 monnths ago", which would lose the whole date."""
    return _BESIDE_NUMBER.sub(_time_word, text)


def _time_word(found: re.Match[str]) -> str:
    close = process.extractOne(found[0].lower(), _TIME_WORDS, scorer=OSA.distance, score_cutoff=1)
    return close[0] if close and close[1] and found[0].lower() + "s" != close[0] else found[0]
