"""Leave out the reasoning and the media that a message's text has written into it."""

import re
from collections import Counter

from everwhen.ingest.shapes.values import Message

_THOUGHTS = (
    # Open models reason first. A reply that ran out of tokens never closes the tag.
    re.compile(
        r"\A(?:\s*+(?:<(think|thinking|reasoning)>(?:.*?</\1>|\n.*)|\[THINK\].*?\[/THINK\]))++",
        re.DOTALL,
    ),
    # Some prompts end with the opening tag, so the reply has only the closing one.
    re.compile(r"\A(?:(?!<think>|```).)*?^</think>$", re.DOTALL | re.MULTILINE),
    # Claude's app wrote these between paragraphs.
    re.compile(r"<antThinking>(?:(?!</?antThinking>).)*+</antThinking>\s*+", re.DOTALL | re.I),
)
_THOUGHT_HINT = re.compile(r"[<\[]/?(?:think|antthink|reasoning)", re.IGNORECASE)
# How MCP writes a resource's bytes and an image's, in a result that was turned into JSON.
_BASE64 = re.compile(r'("(?:blob|data)": ?")[A-Za-z0-9+/]{64,}+={0,2}(?=")')
_MEDIA_HINT = re.compile(r'"(?:blob|mimeType|mime_type)":')


def without_inline(message: Message, left_out: Counter[str]) -> Message:
    """The message less an assistant's reasoning, or the base64 in a tool's result."""
    text = message["content"]
    if message["role"] == "assistant" and _THOUGHT_HINT.search(text):
        for pattern in _THOUGHTS:
            text, count = pattern.subn("", text)
            left_out.update(["reasoning"] * count)
    elif message["role"] == "tool" and _MEDIA_HINT.search(text):
        text, count = _BASE64.subn(r"\1[media]", text)
        left_out.update(["media"] * count)
    return message | {"content": text}
