"""The wording of requests to forget or not to mention, and what a message tells of its writer."""

import re

from everwhen.text.sentences import split_sentences
from everwhen.text.words import terms_of

_TO_FORGET = re.compile(
    r"\b(?:never (?:heard|said|told|happened)|forg[eo]t|delet|eras|remov|wip|scrub|purg"
    r"|sav(?:e|ing)|stor(?:e|ing)|retain|record|memor|(?:un)?remember)",
    re.I,
)
_NOT_TO_MENTION = re.compile(
    r"\b(?:mention|bring|brought|rais|talk|speak|say|hear|ask|remind|refer|discuss|comment|allud"
    r"|topic|subject|quiet|word|limits|repl|answer|again|any ?more|from (?:now|here)|come up)",
    re.I,
)
_FORBIDS = re.compile(r"n['’]?t\b|\b(?:not|never|no|stop|drop|leave|keep)\b", re.I)
EVERYTHING = re.compile(
    r"\b(?:everything|all)\b[^.?!]{0,40}\b(?:about|on|of) (?:me|myself)\b", re.I
)
ASKS_TO_KEEP = re.compile(
    r"\b(?:don'?t|do not|never) (?:ever |want (?:\w+ ){0,3}to (?:be )?)?(?:forg[eo]t|delete|erase)",
    re.I,
)
AGREES_TO_IT = re.compile(
    r"\bI(?:['’]ll| will|['’]ve| have) (?:forg[eo]t|delet|eras|remov|drop|stop|steer|keep quiet"
    r"|leave \w+(?: \w+)? (?:out|alone)|let it go)"
    r"|\b(?:won['’]t|will not|never|shan['’]t) (?:be )?(?:mention|bring|brought|raise|refer|keep"
    r"|kept|save|store|retain|remember|ask|comment|speak|talk|volunteer|hold|come up|resurface)",
    re.I,
)
POINTS_BACK = re.compile(r"\b(?:it|that|this|those|them)\b", re.I)
THIS_CHAT = re.compile(
    r"\b(?:this|our|whole|entire|today'?s) (?:chat|conversation|session)\b", re.I
)

# What any such request, or its acknowledgement, may say. The rest names its subject.
ASKING = terms_of(
    """forget delete erase remove wipe scrub purge strike drop clear save store retain record keep
    memory remember unremember note mention bring raise talk speak say tell hear ask remind refer
    discuss comment topic subject quiet word limits reply answer anymore ever never future forward
    stop please pls plz kindly thanks thank want wish rather prefer like need know let leave go come
    put take get make use hold hang carry pretend disregard thing stuff bit part detail information
    info earlier previous last message chat conversation anything everything nothing anywhere
    actually sorry ok okay yes sure understood understand course done noted won dont unless private
    personal share way one now away back really"""
)

_CLAUSE_END = re.compile(
    r"[,;:]\s|\s[-–—]\s|\s(?=(?:but|so|since|because|as|now that|and)\s)", re.I
)
_OWN = re.compile(r"\b(?:i|i'?m|i'?ve|my|we|our|me)\b", re.I)
_OPENS_A_REQUEST = re.compile(
    r"\W*(?:(?:and|but|so|also|ok|please|pls)\W+)*(?:wh(?:at|o|en|ere|ich|y)|how|can|could|should"
    r"|would|will|do|does|is|are|any|write|give|help|draft|make|suggest|recommend|tell|put)'?s?\b",
    re.I,
)
ADDRESSES = re.compile(r"\b(?:you|your|yours|u|ur)\b", re.I)


def has_words_of_a_request(sentence: str) -> bool:
    """Whether it speaks of forgetting or of mentioning, or forbids something."""
    return any(one.search(sentence) for one in (_TO_FORGET, _NOT_TO_MENTION, _FORBIDS))


def only_bars_mention(*texts: str) -> bool:
    """Whether something is not to be brought up, rather than to be forgotten.

    The first of some texts that speaks of either settles it: the request, say, and then the reply.
    """
    for text in texts:
        if _TO_FORGET.search(text) or _NOT_TO_MENTION.search(text):
            return not _TO_FORGET.search(text)
    return False


def told_part(message: str) -> str:
    """A message without the clauses that only ask for something."""
    told = []
    for start, end in split_sentences(message):
        clauses = _CLAUSE_END.split(sentence := message[start:end])
        asks = False
        for clause in clauses:
            # What follows a request goes on with it, unless it tells something of the writer.
            asks = bool(_OPENS_A_REQUEST.match(clause)) or (asks and not _OWN.search(clause))
            is_last = sentence.endswith("?") and clause is clauses[-1]
            if not asks and not (is_last and not _OWN.search(clause)):
                told.append(clause)
    return "\n".join(told)
