"""The usual names of a message's parts and roles."""

import functools
import re
import unicodedata
from collections.abc import Collection

# Each list is in order of preference, and spelled as `plain` leaves it.
_TEXT = "content text message messagetext messagecontent body msg utterance parts".split()
ROLE = "role authorrole senderrole messagerole".split()
SPEAKER = (
    "speaker speakername name sender sendername author authorname from who person user username"
).split()
TIME = (
    "at timestamp datetime createdat createtime created sentat sent ts when date time createdon "
    "createddate creationdate senttime sentdate datesent timestampms timestamputc unixtime epoch "
    "postedat insertedat updatedat"
).split()
SESSION = (
    "session sessionid conversationid threadid chatid conversation thread chat convid dialogueid "
    "channel channelid"
).split()
ID = "messageid msgid id uuid key".split()
OWNER = "userid customerid".split()
_PAIRS = [
    pair.split("/")
    for pair in (
        "user/assistant human/ai human/assistant user/bot prompt/response prompt/completion "
        "question/answer query/response input/output usermessage/assistantmessage"
    ).split()
]
_ASKED = re.compile(
    r"(?:user|human|customer)(?:input|message|msg|text|query|prompt|question|request|utterance)"
    r"|(?:prompt|question|query|input|instruction|request)(?:text)?"
)
_ANSWERED = re.compile(
    r"(?:ai|assistant|bot|chatbot|model|agent|llm|gpt|chatgpt)"
    r"(?:output|response|reply|answer|completion|message|msg|text|utterance)"
    r"|(?:response|completion|answer|output|reply)(?:text)?"
)

_ROLES = {
    word: role
    for role, words in {
        "user": "user human customer client",
        "assistant": "assistant ai bot chatbot agent model gpt chatgpt",
        "system": "system developer",
        "tool": "tool function observation functionresponse toolresult",
        "function_call": "functioncall",
    }.items()
    for word in words.split()
}
_NOT_A_NAME = re.compile(r"\((?i:utc|gmt)\)|[\W_]")


@functools.lru_cache(maxsize=1024)
def plain(name: str) -> str:
    """A field's name without case, spaces or punctuation."""
    return _NOT_A_NAME.sub("", unicodedata.normalize("NFKC", name)).lower()


def role_of(word: object) -> str | None:
    """The role that a word such as "Human" or "bot:" stands for."""
    return _ROLES.get(plain(word)) if isinstance(word, str) and len(word) < 20 else None


def text_names(names: Collection[str]) -> list[str]:
    """Those of the plain names that hold a message's text, best first."""
    # ShareGPT has "from" and "value". Beside anything else, a value is a setting or a figure.
    known = [*_TEXT, "value", "blocks"] if "from" in names or "role" in names else _TEXT
    return [name for name in known if name in names]


def pair_names(names: Collection[str]) -> list[str] | None:
    """The names of a prompt and its response, if both are there."""
    if texts := text_names(names):
        # "message" beside "response" is a prompt, unless something says who wrote it.
        has_author = any(name in names for name in (*ROLE, "from", "sender", "author", "speaker"))
        asked = [] if has_author or "type" in names else texts
    elif pair := next((pair for pair in _PAIRS if pair[0] in names and pair[1] in names), None):
        return pair
    else:
        asked = list(filter(_ASKED.fullmatch, names))
    answered = next(filter(_ANSWERED.fullmatch, names), None) if asked else None
    return [asked[0], answered] if answered else None


def header_score(names: Collection[str]) -> int:
    """How many parts of a message these plain names give, or 0 if none is its text."""
    text = 2 if pair_names(names) else int(bool(text_names(names)))
    rest = (ROLE, SPEAKER, TIME, SESSION, ID)
    return text and text + sum(any(name in names for name in kind) for kind in rest)
