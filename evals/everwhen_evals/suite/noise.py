"""Make a workload messy, without changing any right answer."""

import random
import re

from everwhen_evals.suite.workload import Document, Record, Statement

_KEY_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
# Letters that touch a digit may be part of a hash, where a slip names another thing.
_WORD = re.compile(r"(?<![A-Za-z0-9])[A-Za-z]{4,}(?![A-Za-z0-9])")


def respell(name: str, rng: random.Random) -> str:
    """Another way to write an identifier or a name. The digits stay as they are."""
    if "/" in name:
        ways = [name.replace("/", "\\"), f"./{name}", f"`{name}`", name.upper()]
    elif "_" in name:
        first, *rest = name.split("_")
        camel = first + "".join(part.title() for part in rest)
        ways = [camel, f"{name}()", f"`{name}`", name.replace("_", "-"), name.replace("_", " ")]
    elif re.fullmatch(r"v[\d.]+", name):
        ways = [name[1:], name.upper(), f"version {name[1:]}"]
    elif re.fullmatch(r"[0-9a-f]+", name):
        ways = [name[:7], name.upper(), f"`{name}`"]
    elif re.search(r"\d", name):
        ways = [re.sub(r"[- :]", mark, name).lower() for mark in " -_"]
        ways += [re.sub(r"(?<=[A-Za-z])[- ](?=\d)", "", name), name.upper(), name.lower()]
    else:
        ways = [name.lower()]
    return rng.choice(ways)


def mistype(text: str, rng: random.Random) -> str:
    """One slip inside one word: letters swapped, dropped, doubled, or a neighbouring key."""
    words = list(_WORD.finditer(text))
    if not words:
        return text
    word = rng.choice(words)
    at = rng.randrange(word.start() + 1, word.end() - 1)
    letter, following = text[at], text[at + 1]
    row = next(row for row in _KEY_ROWS if letter.lower() in row)
    place = row.index(letter.lower())
    key = row[place - 1 if place else 1]
    key = key.upper() if letter.isupper() else key
    slips = (following + letter, following, letter * 2 + following, key + following)
    return text[:at] + rng.choice(slips) + text[at + 2 :]


def disorder(records: list[Record], rng: random.Random) -> list[Record]:
    """Report a quarter of the facts late and in any order, then send a tenth of all again."""
    on_time: list[Record] = []
    late: list[Record] = []
    for record in records:
        (late if isinstance(record, Statement) and rng.random() < 0.25 else on_time).append(record)
    rng.shuffle(late)
    # Sending an old version of a document again would make it the current one.
    newest = {record.source: record for record in records if isinstance(record, Document)}
    repeatable = [r for r in records if not isinstance(r, Document) or newest[r.source] is r]
    return on_time + late + rng.sample(repeatable, len(records) // 10)
