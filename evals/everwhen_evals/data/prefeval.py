"""Read PrefEval's explicit preferences (Zhao et al., ICLR 2025)."""

import json
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from everwhen import InvalidArgumentError
from everwhen_evals.data.files import open_json, text_field


class Preference(NamedTuple):
    """What a person says once, and a later request that needs it."""

    text: str
    question: str


def read(path: Path) -> list[Preference]:
    """A file of one topic's items, or of lists by topic. Topics take turns in the result."""
    with open_json(path) as stream:
        written = json.load(stream)
    try:
        topics = written.values() if isinstance(written, dict) else [written]
        items = (item for turn in zip_longest(*topics) for item in turn if item is not None)
        found = [
            Preference(text_field(one, "preference"), text_field(one, "question")) for one in items
        ]
    except (KeyError, TypeError, ValueError):
        found = []
    if not found:
        raise InvalidArgumentError(
            f'{path} is not a PrefEval file: it must list objects with "preference" and "question".'
        )
    return found
