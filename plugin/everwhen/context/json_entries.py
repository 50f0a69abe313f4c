"""Cut a long JSON value down to the entries that a question asks about, each whole."""

import json
from collections import Counter
from collections.abc import Iterator

from everwhen.text.identifiers import held_keys
from everwhen.text.words import count_terms

_LONGEST = 2_000_000  # Characters. A longer text is cut as prose is.
_MOST_ENTRIES = 3
_NEARLY = 0.9


def json_entries(text: str, query: str, characters: int) -> str | None:
    """The best entries, each after the keys that lead to it. None if there are none that fit."""
    if text[:1] not in "{[" or len(text) > _LONGEST:
        return None
    try:
        entries = list(_entries(json.loads(text), "", characters))
    except (ValueError, RecursionError):
        return None
    asked = _marks(query[:3000])
    held = [asked & _marks(entry) for entry in entries]
    spread = Counter(mark for marks in held for mark in marks)
    scores = [sum(1 / spread[mark] for mark in sorted(marks)) for marks in held]
    best = sorted(range(len(entries)), key=lambda n: -scores[n])[:_MOST_ENTRIES]
    shown: list[str] = []
    for n in best:
        if (
            scores[n] >= _NEARLY * scores[best[0]] > 0
            and len(" … ".join([*shown, entries[n]])) <= characters
        ):
            shown.append(entries[n])
    return " … ".join(shown) or None


def _marks(text: str) -> set[str]:
    return {*count_terms(text)[0], *held_keys(text)}


def _entries(value: object, path: str, characters: int) -> Iterator[str]:
    """The largest parts that fit. An object's plain fields stay together, as they name it."""
    written = f"{path}{json.dumps(value, ensure_ascii=False)}"
    if (path and len(written) <= characters) or not isinstance(value, dict | list):
        yield written
    elif isinstance(value, list):
        for item in value:
            yield from _entries(item, path or "… ", characters)
    else:
        plain = {key: one for key, one in value.items() if not isinstance(one, dict | list)}
        together = f"{path}{json.dumps(plain, ensure_ascii=False)}"
        if is_together := bool(plain) and len(together) <= characters:
            yield together
        name = "".join(f"{one} " for one in list(plain.values())[:1] if path and len(str(one)) < 60)
        for key, one in value.items():
            if not (is_together and key in plain):
                yield from _entries(
                    one, f"{path}{name}{json.dumps(key, ensure_ascii=False)}: ", characters
                )
