"""Tell the prompts that name no subject: small talk, and requests for a recap."""

from everwhen.recall.question import Question
from everwhen.recall.terms import Term

# Words, and not stems: "that works" is small talk, and "work" is a subject.
_SMALL_TALK = frozenset(
    """hi hello hey heya hiya yo sup howdy greetings morning afternoon evening night goodnight good
    great fine nice cool awesome perfect excellent amazing wonderful brilliant lovely thanks thank
    thx ty cheers appreciate appreciated welcome please pls sorry oops bad ok okay k alright right
    sure yes yeah yep yup nope nah bye goodbye cya see later soon talk take care day today much lot
    lots really sounds looks works worked going goes got get makes sense lol haha hmm wow oh ah well
    never mind help helps helped helpful need needed something question questions quick still anyone
    r""".split()
)
_SPEECH = frozenset(
    """tell told telling say said saying mention mentioned discuss discussed discussing talk talked
    talking speak spoke chat chatted chatting conversation conversations ask asked""".split()
)
_VAGUE = frozenset(
    """last first previous earlier ago recent recently lately now ever time times days weeks months
    years thing things anything go went remind remember recall know btw""".split()
)


def is_small_talk(question: Question, terms: list[Term]) -> bool:
    """Whether it has only the words of a greeting, a thank-you or the like."""
    return not question.is_inquiry and all(term.word in _SMALL_TALK for term in terms)


def is_recap(question: Question, terms: list[Term]) -> bool:
    """Whether it asks for whatever was said or done: "what did we discuss today?"."""
    words = {term.word for term in terms} - question.date_words
    is_open = bool(question.periods) or not words or not _SPEECH.isdisjoint(words)
    return question.is_inquiry and is_open and not words - _SMALL_TALK - _SPEECH - _VAGUE
