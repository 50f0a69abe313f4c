"""Turn LlamaIndex documents into the sources that a memory keeps."""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

from llama_index.core.schema import BaseNode, MetadataMode

from everwhen import InvalidArgumentError

_NAMING_KEYS = ("source", "file_path", "url", "file_name")


class Source(NamedTuple):
    """The arguments of one `Memory.add_document`."""

    name: str
    text: str
    metadata: dict[str, Any]


def sources(documents: Iterable[BaseNode]) -> list[Source]:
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
        Source(name, "\n\n".join(map(_text, pages)), _shared_metadata(pages))
        for name, pages in parts.items()
    ]


def _text(document: BaseNode) -> str:
    return document.get_content(MetadataMode.NONE)


def _name(document: BaseNode) -> str:
    # Readers make up a new id on every load, so a path names a file better than its id does.
    named = (document.metadata.get(key) for key in _NAMING_KEYS)
    return str(next(filter(None, named), document.ref_doc_id or document.node_id))


def _shared_metadata(pages: list[BaseNode]) -> dict[str, Any]:
    first, *rest = (json.loads(json.dumps(page.metadata, default=str)) for page in pages)
    return {key: value for key, value in first.items() if all(m.get(key) == value for m in rest)}
