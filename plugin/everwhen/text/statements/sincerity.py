"""Decide whether words in the first person are the speaker's own, plain assertion."""

from everwhen.text.dates.scanning import compiled, either

# People rarely type more than this about themselves; they paste it.
LONGEST_TYPED = 3000

_BORROWED_VOICE = (
    r"\b(?:role-?\s?play\w{0,3}|pretend\w{0,3}|in character|act(?:ing)? as|play the (?:role|part)"
    r"|(?:imagine|suppose|assume|let's say|lets say) (?:that )?(?:i|you|we)|hypothetical(?:ly)?"
    r"|translate|proofread|paraphrase|rephrase|rewrite|reword|summari[sz]e|lyrics|transcript"
    r"|(?:fix|correct|check) (?:the |my )?(?:grammar|spelling)|forwarded message"
    r"|the following (?:text|e-?mail|message|sentences?|story|post|review|passage|letter)"
    r"|(?:reply|respond) to (?:this|the following)|(?:wrote|writes|said|says|reads) ?:"
    r"|write (?:me )?an? (?:\w{1,20} ){0,2}(?:story|poem|song|script|monologue|dialogue|scene))"
    r"(?!\w)|\A\s{0,9}dear\b|\n(?:from|subject): "
)
_NOT_ASSERTED = (
    r"\b"
    + either(
        "if unless whether suppose supposing imagine assuming assume wish maybe perhaps someday "
        "one_day hopefully ideally said says saying say told tells wrote writes thinks thought claims "
        "claimed asked asks dream dreamt dreamed lied lie in_the_game in_my_story in_my_novel "
        "for_example e\\.g example sentence phrase not_true back_then as_a_kid as_a_child used_to"
    )
    + r"\b"
)
_OWN_REPORT = r"\b(?:as|like) i(?:'ve)? (?:said|told you|wrote)|\b(?:have to|must|gotta|i'd) say"
_TAKEN_BACK = r"\b(?:just kidding|jk|only joking|i wish|in my dreams|yeah right|said no one)\b|/s\b"
_CLAUSE_BREAK = (
    r"[,;:(—–]|\s-+\s|\b(?:and|but|so|because|since|as|cause|cuz|though|although|plus"
    r"|(?:now|given|considering|remember|note|know|mention|mentioned|mind|add|realized|say) that)\b"
)
_FILLERS = frozenset(
    "btw fyi actually well also oh ok okay yes yeah yep yup no nope hi hey hello anyway honestly "
    "personally now currently nowadays these days by the way just um hmm lol please remember note "
    "update correction sorry right thanks unfortunately luckily finally recently today guess what "
    "good big news for record context you know then plus omg wow haha ugh tbh".split()
)
_LABELS = frozenset(
    "update correction fyi btw note ps news context background edit me remember".split()
)
_SENTENCE_END = r"(?<!\bdr)(?<!\bmr)(?<!\bmrs)(?<!\bst)(?<!\be\.g)[.!?…](?:\s|\Z)|\n"
_REACH = 300


def is_borrowed(folded: str) -> bool:
    """Whether the message is role-play, or carries text that somebody else may have written."""
    return compiled(_BORROWED_VOICE).search(folded) is not None


def sentence_before(folded: str, position: int) -> str:
    return compiled(_SENTENCE_END).split(folded[max(0, position - _REACH) : position])[-1]


def clause_before(sentence: str) -> str:
    return compiled(_CLAUSE_BREAK).split(sentence)[-1]


def is_filler(words: str) -> bool:
    return _FILLERS.issuperset(compiled(r"\w+").findall(words))


def is_asserted(folded: str, start: int, end: int) -> bool:
    """Whether the verb between the offsets is outside any quotation, condition or question."""
    sentence = sentence_before(folded, start)
    if _is_quoted(folded, start, sentence):
        return False
    if compiled(_NOT_ASSERTED).search(compiled(_OWN_REPORT).sub("", sentence)):
        return False
    after = folded[end : end + _REACH]
    stop = compiled(_SENTENCE_END).search(after)
    rest = after[: stop.start()] if stop else after
    if compiled(_TAKEN_BACK).search(after, 0, len(rest) + 20):
        return False
    own_clause, *later = compiled(r"[,;—–]|\s-\s|\b(?:so|and|but)\b").split(rest)
    if compiled(r"\b(?:if|unless|in (?:the|this) game|in minecraft)\b").search(own_clause):
        return False
    if stop and stop[0].startswith("?"):
        # "I live in Porto, any tips?" and "Any tips, since I live in Porto?" still assert it.
        tag = later and later[-1].strip() in ("right", "no", "correct", "don't i", "do i")
        gives_reason = compiled(r"\b(?:since|because|as|given that) \Z").search(sentence)
        return bool(gives_reason or (later and not tag))
    return True


def _is_quoted(folded: str, start: int, sentence: str) -> bool:
    before = folded[:start]
    line = before[before.rfind("\n") + 1 :]
    if before.count('"') % 2 or before.count("`") % 2 or line.lstrip().startswith(">"):
        return True
    if any(before.rfind(opens) > before.rfind(closes) for opens, closes in ("“”", "«»")):
        return True
    if compiled(r"(?:\A|\s)['‘](?=\w)(?:[^']|'\w)*+\Z").search(sentence):
        return True
    # "Ana: I live in Oslo" is a line of somebody's dialogue.
    label = compiled(r"\W{0,4}(?:\w{1,20}\s)?(\w{1,20}):\s").match(line)
    return label is not None and label[1] not in _LABELS
