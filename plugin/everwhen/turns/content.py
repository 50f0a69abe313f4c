"""Read and replace the content of a message, be it a dict or a framework's object."""

import copy
from collections.abc import Mapping
from typing import Any

Content = str | list[Any]

_ROLES = {"human": "user", "ai": "assistant", "developer": "system"}


def own_fields(message: object) -> Mapping[str, Any]:
    """The fields of a message or of a block. Anything else has none."""
    return message if isinstance(message, dict) else getattr(message, "__dict__", {})


def field(message: object, name: str) -> Any:
    """A field of a message or of a block, or None."""
    return own_fields(message).get(name)


def sender(message: object) -> str:
    """The role under which a message is sent, whoever wrote what it holds."""
    role = str(field(message, "role") or field(message, "type"))
    role = role.lower().removesuffix("messagechunk")
    return _ROLES.get(role, role)


def content_of(message: object) -> Content:
    """A message's text, or its blocks."""
    content = field(message, "content") or ""
    return content if isinstance(content, str) else list(content)


def with_content(message: Any, content: Content) -> Any:
    """A copy of a message with other content."""
    if isinstance(message, dict):
        return {**message, "content": content}
    changed = copy.copy(message)
    changed.content = content
    return changed
