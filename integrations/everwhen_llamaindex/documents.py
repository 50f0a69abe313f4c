"""Turn LlamaIndex documents into the sources that a memory keeps."""

import json
from collections.abc import Iterable
from itertools import accumulate
from typing import Any, NamedTuple

from llama_index.core.schema import BaseNode, MetadataMode

from everwhen import InvalidArgumentError, Memory

# In a document's metadata: the first line and the label of each page.
PAGES = "everwhen_pages"

_NAMING_KEYS = ("source", "file_path", "url", "file_name")


class Source(NamedTuple):
    """The arguments of one `Memory.add_document`."""

    name: str
    text: str
    metadata: dict[str, Any]


def sources(documents: Iterable[BaseNode], memory: Memory) -> list[Source]:
    """One source for each file, leaving out documents that have no text.

    Readers give a document for each page. Added one by one, each would replace the page before.
    """
    if isinstance(documents, BaseNode | str):
        raise InvalidArgumentError("documents must be a list. Pass [Document(text=...)].")
    parts: dict[str, list[BaseNode]] = {}
    for number, document in enumerate(documents):
        if not isinstance(document, BaseNode):
            raise InvalidArgumentError(
                f"documents[{number}] is a {type(document).__name__}. Pass Document(text=...)."
            )
        if _text(document).strip():
            parts.setdefault(_name(document), []).append(document)
    return [
        Source(
            name, "\n\n".join(map(_text, pages)), _shared_metadata(pages) | _pages(pages, memory)
        )
        for name, pages in parts.items()
    ]


def _text(document: BaseNode) -> str:
    return document.get_content(MetadataMode.NONE)


def _name(document: BaseNode) -> str:
    # Readers make up a new id on every load, so a path names a file better than its id does.
    named = (document.metadata.get(key) for key in _NAMING_KEYS)
    return str(next(filter(None, named), document.ref_doc_id or document.node_id))


def _pages(pages: list[BaseNode], memory: Memory) -> dict[str, Any]:
    labels = [_as_json(page.metadata.get("page_label")) for page in pages]
    if all(label == labels[0] for label in labels):
        return {}
    # Counted as the text will be stored: a redacted key is one line.
    heights = (memory.redact(_text(page)).count("\n") + 2 for page in pages[:-1])
    return {PAGES: list(map(list, zip(accumulate(heights, initial=1), labels, strict=True)))}


def _as_json(value: object) -> Any:
    return json.loads(json.dumps(value, default=str))


def _shared_metadata(pages: list[BaseNode]) -> dict[str, Any]:
    first, *rest = (_as_json(page.metadata) for page in pages)
    return {key: value for key, value in first.items() if all(m.get(key) == value for m in rest)}
