"""Turn hits into LlamaIndex nodes, each with its citation."""

import re
from typing import Any

from llama_index.core.schema import NodeWithScore, TextNode

from everwhen import Hit
from everwhen_llamaindex.documents import PAGES
from everwhen_llamaindex.run import Run

_SHOWN_TO_THE_LLM = ("citation", "date", "said_by", "source", "page_label", "outdated")
_LINES = re.compile(r":(\d+)-\d+(#\w+)?$")
_WORD = re.compile(r"\w+")


def best_nodes(hits: list[Hit], query: str, k: int, run: Run) -> list[NodeWithScore]:
    """At most `k`. A chunk that crosses pages gives a node for each, while there is room."""
    asked = _words(query)
    pages = [sorted(_pages(hit), key=lambda page: -len(asked & _words(page.text))) for hit in hits]
    spare, kept = k - len(hits), []
    for best, *others in pages:
        kept += [best, *others[:spare]]
        spare -= len(others[:spare])
    return [_node(hit, run) for hit in kept]


def cited_nodes(hits: list[Hit], run: Run) -> list[NodeWithScore]:
    """A node for each hit, cited as it is in a context, with the page on which it starts."""
    return [
        _node(hit.model_copy(update={"metadata": _pages(hit)[0].metadata}), run) for hit in hits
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


def _node(hit: Hit, run: Run) -> NodeWithScore:
    # Nothing here may depend on the query: fusion knows a node by the hash of text and metadata.
    own = {
        "citation": hit.citation,
        "date": run.day_of(hit.at).isoformat(),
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
