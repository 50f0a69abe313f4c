"""Tell what a person typed from what their coding agent wrote under the user's role."""

import re
from collections.abc import Iterator
from typing import Any

from everwhen.ingest.files.turns import LeftOut, objects

# HTML's own tags have no - or _, so a pasted page stays the user's.
_OPENING = re.compile(r"\s*+<([a-z]++(?:[-_][a-z]++)++|skill|goal|tick|image)(?: [^<>\n]*+)?>")
_REMINDER = re.compile(r"<system-reminder>(?:(?!</?system-reminder>).)*+</system-reminder>", re.S)
_AGENTS_OWN = re.compile(r"ide_|command-|local-|system|user[-_]|environment_")
_WORD = re.compile(r"\s*+[^<]")
_TYPED = ("command-name", "command-args")
_RESULTS = (
    "bash-input bash-stdout bash-stderr local-command-stdout local-command-stderr "
    "task-notification user_shell_command subagent_notification"
).split()
_NOTICES = (
    "[Request interrupted by user",
    "# AGENTS.md instructions",
    "Warning: apply_patch was requested",
    "Warning: The maximum number of unified exec",
    "</image>",
)
_AFTER_EDITOR_CONTEXT = "## My request for Codex:"


def user_blocks(content: object) -> Iterator[dict[str, Any] | LeftOut]:
    """The blocks of a user's message, with a command's output as a tool's."""
    if isinstance(content, str):
        content = [{"type": "text", "text": content}]
    for block in objects(content):
        if block.get("type") in ("text", "input_text") and isinstance(block.get("text"), str):
            yield from _split(block["text"])
        else:
            yield block


def without_reminders(text: str) -> str:
    """Text without the notes that the agent adds to it for its model."""
    return _REMINDER.sub("", text) if "<system-reminder>" in text else text


def _split(whole: str) -> Iterator[dict[str, Any] | LeftOut]:
    text, start, typed = without_reminders(whole), 0, []
    if text != whole:
        yield LeftOut("injected context")
    while (tag := _OPENING.match(text, start)) and (end := text.find(f"</{tag[1]}>", start)) > 0:
        inner, after = text[tag.end() : end], end + len(tag[1]) + 3
        # Somebody who asks about <my-button>...</my-button> goes on in words.
        if not _AGENTS_OWN.match(tag[1]) and tag[1] not in _RESULTS and _WORD.match(text, after):
            break
        start = after
        if tag[1] in _TYPED:
            typed.append(inner)
        elif tag[1] in _RESULTS:
            yield {"type": "tool_result", "name": tag[1], "content": inner}
        else:
            yield LeftOut("injected context")
    rest = text[start:].strip()
    if rest.startswith(_NOTICES) or _OPENING.fullmatch(rest):
        yield LeftOut("injected context")
        rest = ""
    elif _AFTER_EDITOR_CONTEXT in rest:
        yield LeftOut("injected context")
        rest = rest.partition(_AFTER_EDITOR_CONTEXT)[2]
    if words := " ".join([*typed, rest]).strip():
        yield {"type": "text", "text": words}
