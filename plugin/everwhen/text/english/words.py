"""The words that indexing treats apart: common ones, irregular forms and numbers' labels."""

import re

from everwhen.text.english import calendar

# Forms that no stemmer joins: people say "I bought", and later ask "did I buy".
_FORMS = """become became|begin began begun|break broke broken|bring brought|build built|buy bought
|catch caught|choose chose chosen|come came|dig dug|draw drew drawn|drink drank|drive drove driven
|eat ate eaten|fall fell fallen|feed fed|feel felt|fight fought|find found|fly flew flown
|forget forgot forgotten|freeze froze frozen|get got gotten|give gave given|go went gone goes
|grow grew grown|hang hung|hear heard|hide hid hidden|hold held|keep kept|know knew known|lead led
|learn learnt|leave left|lend lent|lose lost|make made|mean meant|meet met|pay paid|ride rode ridden
|run ran|say said|see saw seen|seek sought|sell sold|send sent|shoot shot|sing sang sung|sit sat
|sleep slept|speak spoke spoken|spend spent|stand stood|steal stole stolen|swim swam
|take took taken|teach taught|tear tore torn|tell told|think thought|throw threw thrown
|understand understood|wake woke|wear wore worn|win won|write wrote written
|child children|foot feet|man men|mouse mice|person people|tooth teeth|wife wives|woman women
|favorite favourite fav fave favourites|color colour colours|mother mom mum|father dad
|birthday bday|picture pic pics|doctor dr|appointment appt"""

BASE_FORMS = {form: base for base, *forms in map(str.split, _FORMS.split("|")) for form in forms}

COMMON = """a about after again all also am an and any are aren as at be because been before
    being both but by can could couldn d did didn do does doesn doing don during each for from
    had hadn has hasn have haven having he her here hers herself him himself his how i if im in
    into is isn it its itself ive just ll m me more most my myself no nor not of off on only or
    other our ours ourselves out over re s same she should shouldn so some such t than that the
    their theirs them themselves then there these they this those through to too u until up ur
    us ve very was wasn we were weren what whats when where which while who whom whose why will
    with would wouldn you your yours yourself"""
NEGATIONS = frozenset(("no", "not", "t", "never"))
LABELS = frozenset(
    """account batch booking bug build case change contract customer epic error flight gate goal id
    incident invoice issue item job milestone node order patch policy port pr project release
    request room route server shipment sku sprint story task ticket user version""".split()
)
NEVER_LABELS = frozenset(
    f"""{COMMON} {calendar.MONTHS} {calendar.SHORT_MONTHS} {calendar.WEEKDAYS} since around under
    top last past next first between than about nearly almost""".split()
)
UNIT = (
    r" (?:(?:sec|second|min|minute|hour|hr|day|week|month|year|time|item|unit|piece|step|point|mile"
    r"|euro|dollar|pound|buck)s|people|percent|k[gm]|eur|usd|gbp)\b"
)
ABBREVIATIONS = "mr mrs ms dr prof st vs approx".split()

_COMMON_WORDS = frozenset(COMMON.split())
_INFLECTED = re.compile(r".*(?:[^e]ed|[^bp]ly|[^su]s)")
_BEFORE_A_VERB = re.compile(r"(?i)(?:\b(?:i|we|you|they|will|can|should|please)|'(?:ll|d|t)) $")
_NEXT_WORD = re.compile(r"[ -]([^\W\d]+)")


def may_be_noun(word: str, before: str) -> bool:
    """Whether a word may be a singular noun, to judge by its ending and the text before it."""
    is_inflected = word in BASE_FORMS or (len(word) > 3 and _INFLECTED.fullmatch(word))
    return not (is_inflected or _BEFORE_A_VERB.search(before))


def may_count(after: str) -> bool:
    """Whether the text after a number may say what it counts, as in "15 eggs" and "15 of them"."""
    word = match[1].lower() if (match := _NEXT_WORD.match(after)) else "and"
    is_no_noun = word in _COMMON_WORDS or word.endswith(("ed", "ing"))
    return word in ("of", "or", "more") or not is_no_noun
