"""Find what people tell an assistant and shouldn't: card numbers, US SSNs and their passwords."""

import re
from collections.abc import Iterator

from everwhen.text.languages import COMMON_WORDS

_NUMBER = re.compile(
    r"\d(?<![\w/+-]\d)(?<!\d[.,]\d)(?:"
    r"(?P<card>\d{12,18}|\d{3}(?P<gap>[ .\xa0-])"
    r"(?:\d{4}(?P=gap)\d{4}(?P=gap)\d{4}|\d{6}(?P=gap)\d{4,5}))"
    r"|\d\d(?P<dash>[ -]?)\d\d(?P=dash)\d{4}"
    r")(?![\w/]|[.,-]\d)",
    re.ASCII,
)
# Visa, Mastercard, American Express, Diners Club, JCB, Discover and UnionPay.
_ISSUED = re.compile(
    r"4(?:\d{12}|\d{15}|\d{18})|(?:5[1-5]|2[2-7])\d{14}|3[47]\d{13}|3[0689]\d{12}"
    r"|(?:35|6[0245])\d{14,17}"
)
_SSN = re.compile(r"(?!000|666|9)\d{3}(?!00)\d\d(?!0000)\d{4}")
# One number in ten passes the checksum, so what the number is called decides.
_CALLED_OTHERWISE = re.compile(
    r"(?:(?:(?<![a-z])(?:order|invoice|tracking|ticket|ref|reference|serial|imei|sku|ean|isbn|part"
    r"|barcode|booking|confirmation|transaction|case|parcel|shipment|receipt|id)s?|(?-i:[a-z]Id))"
    r"(?:[\W_]{0,3}(?:number|no|num|nr|id|code))?(?: is| was)?\W{0,8}|#)\Z",
    re.IGNORECASE,
)
_CALLED_CARD = re.compile(r"card[\W_]{0,3}(?:number|no|id|#)?\W{0,8}\Z", re.IGNORECASE)
_CALLED_SSN = re.compile(r"(?:(?<![a-z])ssn|social[ _]?security)\D{0,25}\Z", re.IGNORECASE)
_LABEL = 45

_TOLD = re.compile(
    r"\b(?:pass(?:word|phrase|code)|pin(?: code| number)?)"
    r"(?: (?:for|to|on|of|at)(?: [\w.@'’-]{1,40}+){1,4}?)?"
    r"(?: is| was|['’]s|(?P<change> to))(?: now| still| just)?:?[ \t]{1,4}+"
    r"(?:[\"“'‘`](?P<quoted>[^\"”'’`\n]{1,200}+)[\"”'’`]|(?P<bare>[^\s\"\\]{3,200}+))",
    re.IGNORECASE,
)
_OWNED = re.compile(r"\b(?:my|our|wi-?fi)(?: \w+)? \Z", re.IGNORECASE)
_CHANGED = re.compile(r"\b(?:changed?|set|reset|updated?)(?: [\w'’-]+){1,3} \Z", re.IGNORECASE)
_CLAUSE_END = re.compile(r"[ \t]*+(?:\Z|[\n\"\\(]|(?:and|but|so|if|btw)\b)")
# What is said about a password, rather than the password.
_STATE = re.compile(
    r"\w+(?:ed|ing|ble|ly|less)|(?:in|un)?(?:correct|valid|secure|safe|known|set)|wrong|right|weak"
    r"|strong|long|short|empty|blank|null|none|lost|gone|forgotten|stolen|hidden|broken|fine|good"
    r"|bad|okay|old|new|secret|private|different|easy|hard|simple|complex|unique|random|here|there"
    r"|what|this|that|mine|reset|something|optional|due|temporary|terrible|awful|rubbish|not",
    re.IGNORECASE,
)
_UNLIKE_A_WORD = re.compile(r"\d|[a-z][A-Z]|\w[!@#$%^&*+=?]+\w")
_MEASURE = re.compile(r"\d{1,3}\+?(?:-\w+)?|(?i:sha|md|aes|base|utf|argon|pbkdf)-?\d+\w*")

_PASSWORD = r"(?:pass(?:word|phrase|code)|pwd?|wi-?fi (?:key|code))"
_PURPOSE = r"(?: (?:for|to|on|of|at)(?: [\w.@'’-]{1,40}+){1,4}?)?"
# With no "is" to mark it, only a word that has a digit in it can be told from the sentence.
_ODD_WORD = (
    r"(?<![\w./@-])(?=[^\s\d]{0,60}+\d)(?P<secret>[^\W_](?:[^\W_]|[!@#$%^&*+?]){5,60}+)"
    r"(?![\w(/=]|[.:-]\w)"
)
_WORD_ENDS = r"(?=[ \t]*+(?:\Z|[\n,;!]|\.(?!\w)))"
_AFTER_ITS_NAME = re.compile(
    rf"\b{_PASSWORD}(?:{_PURPOSE}(?::| is| was| will be| would be| should be)|,| [-–—])?"
    rf"[ \t]{{1,4}}+[(\"“'‘`]?{_ODD_WORD}",
    re.IGNORECASE,
)
_BEFORE_ITS_NAME = re.compile(
    rf"{_ODD_WORD}[\"”'’`]? (?:is|was|as) (?:my|our|the|his|her|their|your|a)(?: [\w-]{{1,20}}+)?? "
    rf"{_PASSWORD}(?={_WORD_ENDS}| (?:for|to|on|at|and|but|so|now|if|when)\b)",
    re.IGNORECASE,
)
_PIN = re.compile(
    r"\b(?:PIN|(?i:(?:my|our|card|bank|sim|phone) pin|passcode))(?i: number)?:? {1,4}+"
    r"(?P<secret>\d{4,8}+)(?!\w|[.,/-]\d)"
)
_IN_PLAIN_WORDS = re.compile(
    rf"\b(?:my|our|the|his|her|their)(?: [\w-]{{1,20}}+)?? {_PASSWORD}{_PURPOSE} is:? "
    rf"(?P<secret>[^\W\d_]{{3,30}}+(?:(?: [^\W\d_]{{2,30}}+){{2,7}}+)?){_WORD_ENDS}",
    re.IGNORECASE,
)
_QUALITY = re.compile(
    r"\w+(?:ory|ary|ive|ous|ent|ant|ful|ic|al)|pretty|quite|very|still|way|also|always|never"
    r"|plaintext|lowercase|uppercase|default|stale|unset",
    re.IGNORECASE,
)


def private_numbers(text: str, label: str = "") -> Iterator[tuple[int, int]]:
    """Where the card numbers and SSNs are. `label` is the JSON key whose value the text is."""
    for match in _NUMBER.finditer(text):
        start, digits = match.start(), re.sub(r"\D", "", match[0])
        before = f"{label} {text[max(0, start - _LABEL) : start]}"[-_LABEL:]
        if match["card"]:
            is_private = bool(_ISSUED.fullmatch(digits)) and _passes_luhn(digits)
            is_named = is_private and _CALLED_CARD.search(before)
        else:
            is_named = _CALLED_SSN.search(before)
            is_private = match["dash"] == "-" and bool(_SSN.fullmatch(digits))
        if is_named or (is_private and not _CALLED_OTHERWISE.search(before)):
            yield match.span()


def told_passwords(text: str) -> Iterator[tuple[int, int]]:
    """Where the passwords are in words such as "my password is ..."."""
    for match in _TOLD.finditer(text):
        before = text[max(0, match.start() - _LABEL) : match.start()]
        if match["change"] and not _CHANGED.search(before):
            continue
        part = "quoted" if match["quoted"] else "bare"
        value = match[part] if match["quoted"] else match[part].rstrip(".,;:?)")
        if match[0][:3].lower() == "pin":
            is_secret = value.rstrip("!").isdigit() and len(value) >= 4
        elif match["quoted"] or _UNLIKE_A_WORD.search(value):
            is_secret = not _MEASURE.fullmatch(value)
        else:
            ends = value != match[part] or _CLAUSE_END.match(text, match.end())
            word = value.rstrip("!")
            is_word = word.isalpha() and not _STATE.fullmatch(word)
            is_secret = bool(ends and is_word and _OWNED.search(before))
        if is_secret:
            yield match.start(part), match.start(part) + len(value)


def mentioned_passwords(text: str) -> list[tuple[int, int]]:
    """Where the passwords are in looser words, such as "log in with password ..."."""
    found = [*_PIN.finditer(text)]
    for pattern in (_AFTER_ITS_NAME, _BEFORE_ITS_NAME):
        found += [one for one in pattern.finditer(text) if not _MEASURE.fullmatch(one["secret"])]
    found += [one for one in _IN_PLAIN_WORDS.finditer(text) if not _describes(one["secret"])]
    return sorted(match.span("secret") for match in found)


def _describes(phrase: str) -> bool:
    """Whether these words say something about a password. One odd adjective may be part of it."""
    words = phrase.lower().split()
    if not COMMON_WORDS["english"].isdisjoint(words) or words[0].endswith(("ed", "ing", "ly")):
        return True
    adjectives = sum(bool(_STATE.fullmatch(word) or _QUALITY.fullmatch(word)) for word in words)
    return adjectives > (len(words) > 3)


def _passes_luhn(digits: str) -> bool:
    doubled = (sum(divmod(int(digit) * 2, 10)) for digit in digits[-2::-2])
    return (sum(map(int, digits[::-2])) + sum(doubled)) % 10 == 0
