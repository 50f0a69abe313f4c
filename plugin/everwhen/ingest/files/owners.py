"""Find whose each turn is, so that two users' memories are never merged."""

from collections import defaultdict
from collections.abc import Sequence

from everwhen.ingest.files.fields import Fields
from everwhen.ingest.files.names import OWNER, plain, role_of
from everwhen.ingest.files.turns import BadFileError, Turn, shown


def check_one_owner(turns: Sequence[Turn]) -> None:
    """Refuse a file whose turns belong to several users."""
    for field in OWNER:
        named = ((owner, turn) for turn in turns if (owner := _owner(turn, field)))
        first, _ = next(named, (None, None))
        for owner, turn in named:
            if owner != first:
                name = turn.labels[field][0]
                raise BadFileError(
                    f"{shown(name)} names several users, such as {shown(first)} and "
                    f"{shown(owner)}. To give each a scope, pass --scope-by {shown(name)}. If "
                    'they speak in one chat, rename it to "speaker".',
                    turn.place,
                )


def owners(turns: Sequence[Turn], name: str) -> list[str]:
    """Each turn's value of a field. One that has none belongs to its conversation's only user."""
    given = [_owner(turn, plain(name)) for turn in turns]
    by_chat: dict[str | int, set[str]] = defaultdict(set)
    for turn, owner in zip(turns, given, strict=True):
        by_chat[turn.chat] |= {owner} if owner else set()
    found = []
    for turn, owner in zip(turns, given, strict=True):
        if not owner and len(by_chat[turn.chat]) != 1:
            raise BadFileError(
                f"the message has no {shown(name)}, so its scope is unclear. Give it one.",
                turn.place,
            )
        found.append(owner or next(iter(by_chat[turn.chat])))
    return found


def _owner(turn: Turn, field: str) -> str | None:
    if field not in turn.labels:
        return None
    owner = Fields({field: turn.labels[field][1]}, turn.place).label([field])
    # Some logs put "bot" there on a reply.
    return None if role_of(owner) == turn.message.get("role") == "assistant" else owner
