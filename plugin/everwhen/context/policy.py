"""How each kind of request spends the room of the recalled part."""

from collections.abc import Mapping
from typing import Literal

from everwhen.context.intent import Kind

Source = Literal[
    "pinned", "plans", "recap", "best", "latest", "matches", "needs", "profile", "rest", "replies"
]

REASONS: Mapping[Source, str] = {
    "pinned": "it is pinned",
    "plans": "it is a plan that was asked for",
    "recap": "it was said in the time asked about",
    "best": "it matches best",
    "latest": "it is the latest word on what was asked",
    "matches": "it matches",
    "needs": "the request is likely to need it",
    "profile": "it is in the profile",
    "rest": "the gate is off, and there was room",
    "replies": "it is a reply that matches",
}

# The sources take their turns in this order, each within its share. What is then left goes to them
# in the same order, so a share of nothing means "only if there is room to spare".
_FIRST: Mapping[Source, float] = {"pinned": 1, "plans": 0.6, "best": 1, "latest": 0.3}
_LAST: Mapping[Source, float] = {"replies": 0, "rest": 0}
SHARES: Mapping[Kind, Mapping[Source, float]] = {
    "briefing": {"pinned": 1, "profile": 1},
    "recap": {"pinned": 1, "recap": 1},
    "profile": {"pinned": 1, "plans": 0.3, "needs": 1, "profile": 1, "best": 0, "matches": 0},
    "list": {**_FIRST, "matches": 0.15, "needs": 1, **_LAST},
    "advice": {**_FIRST, "needs": 0.7, "matches": 0.3, **_LAST},
    "recall": {**_FIRST, "matches": 0.4, "needs": 1, **_LAST},
}
