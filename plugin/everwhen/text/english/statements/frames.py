"""The ways to say a fact about oneself: each is a verb phrase and a reader of what follows it."""

from functools import partial
from typing import NamedTuple

from everwhen.text.english.scanning import either, triggers
from everwhen.text.english.statements import attributes, phrases
from everwhen.text.english.statements import readers as read
from everwhen.text.english.statements import vocabulary as known
from everwhen.text.english.statements.predicates import ChangeReader


class Frame(NamedTuple):
    """A pattern that ends where the value begins, and the words without which it cannot match."""

    cues: frozenset[bytes]
    pattern: str
    read: ChangeReader
    also: frozenset[bytes] = frozenset()
    # "My role as a nurse" takes its fact for granted, wherever in a sentence it stands.
    anywhere: bool = False


_ADVERB = either(
    "really just also actually currently now still recently finally absolutely totally definitely "
    "truly simply do always generally usually particularly especially personally honestly "
    "officially already quite genuinely kinda"
)
_ADVERBS = rf"(?:{_ADVERB} ){{0,3}}"
_I = rf"i {_ADVERBS}"
_I_AM = rf"(?:i'?m|i {_ADVERBS}am) {_ADVERBS}"
_I_HAVE = rf"(?:i'?ve|i have) {_ADVERBS}"
_I_DID = rf"(?:i'?ve |i have |i |(?=just |got |started |quit )){_ADVERBS}"
_I_DONT = rf"{_I}(?:don'?t|do not) {_ADVERBS}"
_MOVED = r"(?:moved|relocated) (?:back |over |out |here )?(?:from (?:[\w.,-]{1,20} ){1,3})?to "
_LIKE = "(?:like|love|enjoy|adore)"
_DISLIKE = "(?:hate|dislike|detest|loathe|despise)"
_UNTIL_NOW = r"(?=[^.!?]{1,40} (?:since|all my life|for (?:the (?:past|last)|[^.!?]{1,20} now)))"
_FAN = r"an? (?:(?:big|huge|massive|great) )?fan of "


_LIVE, _MOVE = triggers("live living lived based located reside"), triggers("moved relocated")
_WORK = triggers("work working worked employed")
_OCCUPATIONS = triggers(" ".join(known.OCCUPATIONS))
_NOT = triggers("don dont not")
_FAVOURITE = triggers("favorite favourite fav fave")
_ALLERGIC = triggers("allergic")
_LIKING = triggers("like love adore prefer")
_ENJOYING = triggers(
    "enjoy enjoyed enjoying loved loving liked fan into fond passionate obsessed hooked crazy"
)

FRAMES = (
    Frame(
        triggers("changed"),
        rf"{_I_DID}(?:legally )?changed my name to ",
        read.one("set", "name", read.introduced),
    ),
    Frame(
        _LIVE,
        rf"(?:(?:i|we) {_ADVERBS}(?:live|reside)|{_I_AM}(?:living|based|located)"
        rf"|{_I_HAVE}been living) (?:here |alone )?in ",
        read.lives,
    ),
    Frame(
        _LIVE,
        rf"{_I_HAVE}lived in {_UNTIL_NOW}",
        read.lives,
    ),
    Frame(_MOVE, _I_DID + _MOVED, read.one("set", "lives_in", partial(phrases.place, moved=True))),
    Frame(
        _MOVE,
        rf"(?:we(?:'ve| have)? {_ADVERBS})?{_MOVED}",
        read.one("set", "lives_in", partial(phrases.place, doubtful=True)),
    ),
    Frame(
        _LIVE | _MOVE, rf"{_I}(?:no longer live in|moved (?:out of|away from)) ", read.leaves_home
    ),
    Frame(_LIVE, rf"{_I_DONT}live in ", read.if_no_longer(read.leaves_home), _NOT),
    Frame(
        _WORK | triggers("job started"),
        rf"(?:{_I}work|{_I_AM}(?:working|employed)|{_I_HAVE}been working|{_I_DID}"
        r"(?:started working|(?:started|got|took|landed) (?:a|my) (?:new )?job)) (?:at|for) ",
        read.employer_then_role,
    ),
    Frame(_WORK, rf"{_I_HAVE}worked (?:at|for) {_UNTIL_NOW}", read.employer_then_role),
    Frame(_WORK, rf"{_I}work (?:in|on) (?:[\w-]{{1,20}} ){{1,3}}?at ", read.employer_then_role),
    Frame(
        triggers("role job position work career life growth"),
        r"my (?:(?:current|new|own) )?"
        r"(?:role|job|position|work|career|life|growth(?: and \w{1,12})?) as an? ",
        partial(read.role_then_employer, listed=True),
        anywhere=True,
    ),
    Frame(
        _OCCUPATIONS,
        r"as an? (?=[^,.!?]{3,60}, i\b(?!'d| would| want| was))",
        partial(read.role_then_employer, listed=True),
    ),
    Frame(
        triggers("quit"),
        rf"{_I_DID}quit (?:[\w&.-]{{1,20}}(?<!ing),? ){{1,4}}?(?:and )?(?:i )?started at ",
        read.employer_then_role,
    ),
    Frame(
        triggers("joined started"),
        rf"{_I_DID}(?:joined|started at) ",
        partial(read.employer_then_role, needs_role=True),
    ),
    Frame(
        _WORK | triggers("job role position promoted"),
        rf"(?:{_I}work|{_I_AM}(?:working|employed)|{_I_HAVE}been working|{_I_DID}(?:started working"
        r"|(?:started|got|took|landed) (?:a|my) (?:new )?(?:job|role|position))) as (?:an?|the) ",
        read.role_then_employer,
    ),
    Frame(
        _OCCUPATIONS,
        rf"{_I_AM}an? ",
        partial(read.role_then_employer, listed=True),
    ),
    Frame(
        _WORK,
        rf"(?:{_I}no longer work|{_I_AM}no longer working"
        rf"|{_I_DID}(?:stopped|quit) working) (?:at|for) ",
        read.leaves_job,
    ),
    Frame(_WORK, rf"{_I_DONT}work (?:at|for) ", read.if_no_longer(read.leaves_job), _NOT),
    Frame(triggers("job"), rf"{_I_DID}(?:quit|left|lost) my job\b ?", read.quit_job),
    Frame(triggers("left quit resigned"), rf"{_I_DID}(?:left|quit|resigned from) ", read.left),
    Frame(
        triggers("laid fired"), rf"{_I}(?:was|got) (?:laid off|fired) (?:from|by) ", read.leaves_job
    ),
    Frame(
        triggers("m im am"),
        r"\A(?:i'?m|i am) (?=[\w-]{2,20}(?: [\w-]{2,20})?(?:[,.!]|\Z| and\b))",
        read.one("set", "name", read.introduced_curtly),
    ),
    Frame(
        triggers("my"),
        r"my (?=[\w'\s-]{0,60}?(?:\s(?:is|are|changed)|name's)\b)",
        attributes.my_something,
        triggers("is are name changed"),
    ),
    Frame(
        _FAVOURITE,
        r"(?:\A|(?<=[.!?,]\s))(?=[^.!?,]{2,60} (?:is|are) (?:\w{1,10} )?my (?:all-time )?fav)",
        attributes.is_my_favourite,
    ),
    Frame(
        _FAVOURITE | attributes.NAMED_IN_PASSING,
        r"my (?<!one\sof\smy\s)(?=(?:\w{2,20} ){0,2}\w{2,20}, )",
        attributes.named_in_passing,
        anywhere=True,
    ),
    Frame(
        triggers("promoted promotion"),
        rf"{_I_DID}(?:got |was |been )(?:promoted|a promotion) to ",
        partial(read.role_then_employer, listed=True),
    ),
    Frame(triggers("weakness spot"), rf"{_I}have a (?:weakness|soft spot) for ", read.likes),
    Frame(
        triggers("fan enthusiast lover buff"),
        rf"{_I_AM}an? (?:(?:big|huge|massive|total|bit of an?) )?"
        r"(?!(?:big|huge|massive|total|great|real|bit|avid|casual|lifelong|die-?hard|new) )"
        r"(?=(?:[\w-]{2,20} ){1,3}(?:fan|enthusiast|lover|buff)\b(?! of))",
        read.fan,
    ),
    Frame(
        triggers("call go"),
        r"(?:(?:you can )?call me|i go by) ",
        read.one("set", "name", read.introduced),
    ),
    Frame(
        triggers("hi hello hey"),
        r"(?:hi|hello|hey)(?: there)?[,.!]? (?:i'?m|i am) ",
        read.one("set", "name", read.introduced),
    ),
    Frame(_LIKING, rf"{_I}(?:like|love|adore|prefer) ", read.likes),
    Frame(triggers("love enjoy"), rf"we {_ADVERBS}(?:love|enjoy) ", read.likes, triggers("we")),
    Frame(triggers("love enjoy"), r"(?<=\sand\s)(?:love|enjoy) (?=\w{2,20}ing )", read.likes),
    Frame(
        _ENJOYING,
        rf"(?:{_I}enjoy |{_I_HAVE}(?:always (?:loved|liked|enjoyed) |enjoyed (?=\w{{2,20}}ing ))"
        rf"|(?:{_I_AM}|{_I_HAVE}been {_ADVERBS})"
        rf"(?:{_FAN}|(?:getting {_ADVERBS})?(?:more )?into |enjoying |loving "
        r"|(?:fond of|passionate about|obsessed with|hooked on|crazy about) ))",
        read.likes_lastingly,
    ),
    Frame(
        triggers("love passion"),
        r"my (?:love|passion) (?:for|of) ",
        lambda text: read.likes(phrases.until(text, r"\s(?:with|to|is|has|began|started|and)\s")),
        triggers("my"),
        anywhere=True,
    ),
    Frame(
        _FAVOURITE | triggers("favorites favourites"),
        r"one of my (?:all-time )?favou?rite",
        read.among_favourites,
        anywhere=True,
    ),
    Frame(
        triggers("hate dislike detest loathe despise stand fan hated into fond"),
        rf"(?:{_I}(?:{_DISLIKE}|(?:can'?t|cannot) stand) |{_I_HAVE}always hated "
        rf"|{_I_AM}not {_ADVERBS}(?:(?:much of )?{_FAN}|into |fond of ))",
        read.dislikes,
    ),
    Frame(
        triggers("like enjoy"),
        rf"{_I_DONT}(?:like|enjoy) ",
        read.if_no_longer(read.stops_liking, read.dislikes),
        _NOT,
    ),
    Frame(_LIKING, rf"{_I_DONT}love ", read.if_no_longer(read.stops_liking), _NOT),
    Frame(triggers("longer"), rf"{_I}no longer {_LIKE} ", read.stops_liking),
    Frame(triggers("longer"), rf"{_I}no longer {_DISLIKE} ", read.each(("end", "dislikes"))),
    Frame(
        triggers("hate dislike"),
        rf"{_I_DONT}{_DISLIKE} ",
        read.if_no_longer(read.each(("end", "dislikes"))),
    ),
    Frame(
        _ALLERGIC | triggers("allergy"),
        rf"(?:{_I_AM}(?:(?:very|severely|highly|mildly|slightly|deathly) )?allergic"
        rf"|{_I}have an? (?:\w{{3,8}} )?allergy) to ",
        read.each(("add", "allergic_to")),
    ),
    Frame(triggers("allergy"), rf"{_I}have an? ", read.allergy),
    Frame(_ALLERGIC, rf"{_I_AM}no longer allergic to ", read.outgrows),
    Frame(_ALLERGIC, rf"{_I_AM}not allergic to ", read.if_no_longer(read.outgrows)),
)
