"""Choose the newest part of a history that fits a prompt, never half of a tool call."""

from collections.abc import Callable
from itertools import pairwise

from llama_index.core.base.llms.types import ChatMessage

from everwhen_llamaindex.messages import answered_call, calls_of, role_of, text_of
from everwhen_llamaindex.transcript import Entry

Tokenizer = Callable[[str], list[object]]

_MESSAGE_TOKENS = 4
# The estimates of LlamaIndex's own Memory.
_MEDIA_TOKENS = {"image": 256, "audio": 256, "video": 256, "document": 2048}


def size(message: ChatMessage, tokenizer: Tokenizer) -> int:
    """About how many tokens a message takes."""
    calls = "".join(f" {call.name} {call.arguments}" for call in calls_of(message))
    media = sum(_MEDIA_TOKENS.get(block.block_type, 0) for block in message.blocks)
    return _MESSAGE_TOKENS + media + len(tokenizer(text_of(message) + calls))


def whole_groups(entries: list[Entry]) -> list[Entry]:
    """Leave out calls that lack a result and results that lack a call, which providers refuse."""
    groups: list[list[Entry]] = []
    for entry in entries:
        if role_of(entry.message) != "tool":
            groups.append([entry])
        elif groups and _answers(entry.message, groups[-1][0].message):
            groups[-1].append(entry)
    return [e for group in groups if len(group) > len(calls_of(group[0].message)) for e in group]


def newest_turns(entries: list[Entry], room: int, tokenizer: Tokenizer, keep: int) -> list[Entry]:
    """The newest whole turns that fit in `room` tokens, and always those from `keep` on."""
    starts = [keep]
    for place in reversed(range(len(entries))):
        message = entries[place].message
        room -= size(message, tokenizer)
        if room < 0:
            return entries[_steady_start(entries, starts[::-1]) :]
        if place < keep and (place == 0 or role_of(message) == "user"):
            starts.append(place)
    return entries[starts[-1] :]


def _steady_start(entries: list[Entry], starts: list[int]) -> int:
    """Give up to a quarter of what fits for a start that the next turns will choose too.

    A window that moved on every turn would never be in a provider's cache.
    """
    turns = [place for place, entry in enumerate(entries) if role_of(entry.message) == "user"]
    # A turn's rank is the roundest number that `seq` passed since the turn before. It is fixed.
    ranks = {
        place: (entries[before].seq ^ entries[place].seq).bit_length()
        for before, place in pairwise(turns)
    }
    return max(starts[: len(starts) // 4 + 1], key=lambda place: ranks.get(place, 0))


def _answers(result: ChatMessage, asking: ChatMessage) -> bool:
    answered = answered_call(result)
    return any(not call.id or not answered or call.id == answered for call in calls_of(asking))
