"""Turn hits into LlamaIndex nodes, each with its citation."""

import re
from collections.abc import Callable, Mapping
from typing import Any
from zoneinfo import ZoneInfo

from llama_index.core.schema import NodeWithScore, TextNode

from everwhen import Hit, Memory
from everwhen_llamaindex.documents import PAGES

_SHOWN_TO_THE_LLM = ("citation", "date", "said_by", "source", "page_label", "outdated")
_LINES = re.compile(r":(\d+)-\d+(#\w+)?$")
_WORD = re.compile(r"\w+")


def best_nodes(
    hits: list[Hit], query: str, k: int, memory: Memory, passes: Callable[[Mapping[str, Any]], bool]
) -> list[NodeWithScore]:
    """At most `k`. A chunk that crosses pages gives a node for each, while there is room."""
    asked = _words(query)
    found = []
    for hit in hits:
        pages = sorted(_pages(hit), key=lambda page: -len(asked & _words(page.text)))
        nodes = (_node(page, memory) for page in pages)
        if passing := [node for node in nodes if passes(node.metadata)]:
            found.append(passing)
    spare, kept = max(k - len(found), 0), []
    for best, *others in found[:k]:
        kept += [best, *others[:spare]]
        spare -= len(others[:spare])
    return kept


def cited_nodes(hits: list[Hit], memory: Memory) -> list[NodeWithScore]:
    """A node for each hit, cited as it is in a context, with the page on which it starts."""
    return [
        _node(hit.model_copy(update={"metadata": _pages(hit)[0].metadata}), memory) for hit in hits
    ]


def placeholder_node(text: str) -> NodeWithScore:
    """The node that stands for nothing found."""
    return _scored("everwhen-placeholder", text, {"kind": "placeholder"}, 0.0)


def _pages(hit: Hit) -> list[Hit]:
    """The hit's part of each page, with that page's label and its own lines."""
    cited = _LINES.search(hit.citation)
    if PAGES not in hit.metadata or not cited:
        return [hit]
    shared = {key: value for key, value in hit.metadata.items() if key != PAGES}
    first, lines, pages = int(cited[1]), hit.text.split("\n"), hit.metadata[PAGES]
    ends = [start - 1 for start, _ in pages[1:]] + [first + len(lines)]
    parts = []
    for (start, label), end in zip(pages, ends, strict=True):
        reach = range(max(start, first), min(end, first + len(lines)))
        if own := [number for number in reach if lines[number - first].strip()]:
            part = {
                "id": f"{hit.id}{own[0]:07}" if own[0] > first else hit.id,
                "text": "\n".join(lines[own[0] - first : own[-1] - first + 1]),
                "citation": f"{hit.citation[: cited.start()]}:{own[0]}-{own[-1]}{cited[2] or ''}",
                "metadata": shared if label is None else shared | {"page_label": label},
            }
            parts.append(hit.model_copy(update=part))
    return parts or [hit.model_copy(update={"metadata": shared})]


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.casefold()))


def _node(hit: Hit, memory: Memory) -> NodeWithScore:
    # Nothing here may depend on the query: fusion knows a node by the hash of text and metadata.
    zone = ZoneInfo(memory.timezone) if memory.timezone else hit.at.tzinfo
    own = {
        "citation": hit.citation,
        "date": hit.at.astimezone(zone).date().isoformat(),
        "said_by": hit.speaker or hit.role,
        "source": hit.source,
        "outdated": hit.outdated or None,
        "kind": hit.kind,
        "event_id": hit.event_id,
        "scope": hit.scope,
        "session": hit.session,
        "at": hit.at.isoformat(),
    }
    given = {key: value for key, value in hit.metadata.items() if key not in own}
    known = {key: value for key, value in own.items() if value is not None}
    return _scored(hit.id, hit.text, known | given, hit.score)


def _scored(node_id: str, text: str, metadata: dict[str, Any], score: float) -> NodeWithScore:
    node = TextNode(
        id_=node_id,
        text=text,
        metadata=metadata,
        excluded_llm_metadata_keys=[key for key in metadata if key not in _SHOWN_TO_THE_LLM],
        excluded_embed_metadata_keys=list(metadata),
    )
    return NodeWithScore(node=node, score=score)
