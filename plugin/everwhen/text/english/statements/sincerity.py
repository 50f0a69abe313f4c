"""Decide whether words in the first person are the speaker's own, plain assertion."""

import re

from everwhen.text.english.scanning import compiled, either

# People rarely type more than this about themselves; they paste it.
LONGEST_TYPED = 3000

ACTING = (
    r"role-?\s?play\w{0,3}|pretend\w{0,3}|in character|act(?:ing)? as|play the (?:role|part)"
    r"|(?:imagine|suppose|let's say|lets say) (?:that )?(?:i|you|we)|hypothetical(?:ly)?"
)
REWORKING = "translate|proofread|paraphrase|rephrase|rewrite|reword|summari[sz]e"
_BORROWED_VOICE = (
    rf"\b(?:{ACTING}|assume (?:that )?(?:i|you|we)|{REWORKING}|lyrics|transcript"
    r"|(?:fix|correct|check) (?:the |my )?(?:grammar|spelling)|forwarded message"
    r"|the following (?:text|e-?mail|message|sentences?|story|post|review|passage|letter)"
    r"|(?:reply|respond) to (?:this|the following)|(?:wrote|writes|said|says|reads) ?:"
    r"|write (?:me )?an? (?:\w{1,20} ){0,2}(?:story|poem|song|script|monologue|dialogue|scene))"
    r"(?!\w)|\A\s{0,9}dear\b|\n(?:from|subject): "
)
_NOT_ASSERTED = either(
    "if unless whether suppose supposing imagine assuming assume wish maybe perhaps someday "
    "one_day hopefully ideally said says saying say told tells wrote writes thinks thought claims "
    "claimed asked asks dream dreamt dreamed lied lie in_the_game in_my_story in_my_novel "
    r"example e\.g sentence phrase not_true back_then as_a_kid as_a_child"
)
_OWN_REPORT = (
    r"\b(?:as|like) i(?:'ve)? (?:said|told you|wrote)|\b(?:have to|must|gotta|i'd|can i) say"
)
_TAKEN_BACK = (
    r"\b(?:just kidding|jk|only joking|i wish|in my dreams|yeah right|said no one)\b|\s/s\b"
)
_OVER = (
    r"\b(?:when (?:i|we) (?:was|were)|as a (?:kid|child|teen\w{0,4})"
    r"|(?:but|then) (?:i |we )?(?:later )?(?:left|quit|came back))\b"
)
_CLAUSE_BREAK = (
    r"[,;:(—–]|\s-+\s|\b(?:and|but|so|because|since|as|cause|cuz|though|although|plus|considering"
    r"|(?:now|given|considering|remember|note|know|mention|mentioned|mind|add|realized|say"
    r"|found|noticed|discovered) that)\b"
)
# Where a clause can be cut off without changing what it says, as it can't at "if" or "unless".
CLAUSE_BREAK = re.compile(
    r"[,;] (?!(?:never|not|no|or|unless|if|except|only|always)\b)| (?:because|cos|since|so) "
)
_FILLERS = frozenset(
    "btw fyi actually well also oh ok okay yes yeah yep yup no nope hi hey hello anyway honestly "
    "personally now currently nowadays these days by the way just um hmm lol please remember note "
    "update correction sorry right thanks unfortunately luckily finally recently today guess what "
    "good big news for record context you know then plus omg wow haha ugh tbh "
    "lately so far matter fact of a i'd say yo ah yay lmao fwiw ngl anyways alright guys".split()
)
_LABELS = frozenset(
    "update correction fyi btw note ps news context background edit me remember".split()
)
_SENTENCE_END = r"(?<!\bdr)(?<!\bmr)(?<!\bmrs)(?<!\bst)(?<!\be\.g)[.!?…][\"”]?(?:\s|\Z)|\n"
_WITHOUT_SUBJECT = ("just", "moved", "relocated", "love", "enjoy", "got", "started", "quit")
_REACH = 300


def is_borrowed(folded: str) -> bool:
    """Whether the message is role-play, or carries text that somebody else may have written."""
    return compiled(_BORROWED_VOICE).search(folded) is not None


def sentence_before(folded: str, position: int) -> str:
    return compiled(_SENTENCE_END).split(folded[max(0, position - _REACH) : position])[-1]


def is_filler(words: str) -> bool:
    """Whether these words say nothing, however they are drawn out: "sooo", "omggg"."""
    found = compiled(r"[\w']+").findall(words)
    return all(w in _FILLERS or compiled(r"(\w)\1+").sub(r"\1", w) in _FILLERS for w in found)


def _implies_speaker(sentence: str) -> bool:
    """Whether a verb with no subject, after these words, is the speaker's: "just moved to"."""
    goes_on = compiled(
        r"\W{0,3}i\b(?:(?!\b(?:he|she|they|who|my|ll|d|will|would|can|could|(?<!moved\s)to)\b).)*"
        r"\b(?:and|but)(?: then)? \Z"
    )
    return is_filler(sentence) or goes_on.match(sentence) is not None


def is_asserted(verb: re.Match[str], sentence: str, *, anywhere: bool) -> bool:
    """Whether the verb, after those words of its sentence, states a fact about the speaker."""
    folded, (start, end) = verb.string, verb.span()
    if anywhere and compiled(r"\b(?:quit|left|leaving|lost|was|were|had|miss)\b").search(sentence):
        return False
    # "I wonder whether I like" and "when I moved" fail here: the subject must open its clause.
    if not anywhere and not is_filler(compiled(_CLAUSE_BREAK).split(sentence)[-1]):
        return False
    if verb[0].startswith(_WITHOUT_SUBJECT) and not _implies_speaker(sentence):
        return False
    if _is_quoted(folded, start, sentence):
        return False
    if compiled(rf"\b{_NOT_ASSERTED}\b").search(
        compiled(_OWN_REPORT).sub("", sentence.rpartition(" but ")[2])
    ):
        return False
    after = folded[end : end + _REACH]
    stop = compiled(_SENTENCE_END).search(after)
    rest = after[: stop.start()] if stop else after
    if compiled(_TAKEN_BACK).search(after, 0, len(rest) + 20) or compiled(_OVER).search(rest):
        return False
    own_clause, *later = compiled(r"[,;—–]|\s-\s|\b(?:so|and|but)\b").split(rest)
    if compiled(r"\b(?:if|unless|in (?:the|this) game|in minecraft)\b").search(own_clause):
        return False
    if stop and stop[0].startswith("?") and not anywhere:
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
