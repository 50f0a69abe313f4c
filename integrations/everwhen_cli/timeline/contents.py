"""Gather what the timeline page shows, from `history()` and `graph()`."""

import functools
from datetime import UTC, datetime
from typing import Any

from everwhen import Memory

_QUOTED_CHARACTERS = 240
_QUOTES_AN_ENTITY = 5


def page_contents(memory: Memory) -> dict[str, Any]:
    """Entities and the facts between them, which name entities by index. Times are in ms."""
    history, graph = memory.history(), memory.graph()
    names: dict[str, str] = {}
    for fact in history:
        for name in (fact.subject, fact.value):
            names.setdefault(name.casefold(), name)
    index = {folded: number for number, folded in enumerate(names)}

    mentions: dict[str, set[str]] = {folded: set() for folded in names}
    for record, entity, edge in graph.edges(data=True):
        if edge["predicate"] == "mentions" and graph.nodes[record]["kind"] != "entity":
            mentions.get(entity.casefold(), set()).add(record)

    @functools.cache
    def quote(citation: str) -> dict[str, Any] | None:
        if (event := memory.get(citation)) is None or event.kind == "fact":
            return None
        text = event.text[:_QUOTED_CHARACTERS] + "…" * (len(event.text) > _QUOTED_CHARACTERS)
        return {"citation": citation, "at": _milliseconds(event.at), "text": text}

    def newest(citations: set[str]) -> list[dict[str, Any]]:
        quotes = filter(None, map(quote, sorted(citations)))
        return sorted(quotes, key=lambda one: -one["at"])[:_QUOTES_AN_ENTITY]

    return {
        "scope": memory.scope,
        "now": _milliseconds(datetime.now(UTC)),
        "entities": [
            {"name": name, "mentions": len(mentions[folded]), "quotes": newest(mentions[folded])}
            for folded, name in names.items()
        ],
        "facts": [
            {
                "subject": index[fact.subject.casefold()],
                "predicate": fact.predicate,
                "object": index[fact.value.casefold()],
                "value": fact.value,
                "from": _milliseconds(fact.valid_from),
                "to": fact.valid_to and _milliseconds(fact.valid_to),
                "pinned": fact.pinned,
                "citation": fact.citation,
                "quote": quote(fact.citation),
            }
            for fact in history
        ],
    }


def _milliseconds(moment: datetime) -> int:
    return round(moment.timestamp() * 1000)
