"""Decide which stored identifiers an asked one names, and which merely resemble it."""

from collections import Counter, defaultdict
from functools import lru_cache

from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from everwhen.text.keys import HEX, SERIES, exact_key, groups_of, split_groups

_SHORTEST_HASH = 7
_ALIKE = 75  # The ratio from which two paths, addresses or symbols are neighbours.


class IdentifierIndex:
    """The identifiers of one scope, and the rows that hold each."""

    def __init__(self) -> None:
        self.holders: dict[str, list[int]] = {}
        self._by_digits: defaultdict[str, list[str]] = defaultdict(list)
        self._families: Counter[str] = Counter()

    def add(self, row: int, keys: tuple[str, ...]) -> None:
        """Note the identifiers that a row holds."""
        for key in keys:
            if key in self.holders:
                self.holders[key].append(row)
            else:
                self.holders[key] = [row]
                self._by_digits[_bucket(key)].append(key)
                self._families[key.partition("|")[0]] += 1

    def remove(self, row: int, keys: tuple[str, ...]) -> None:
        """Forget that a row held these."""
        for key in keys:
            self.holders[key].remove(row)
            if not self.holders[key]:
                del self.holders[key]
                self._by_digits[_bucket(key)].remove(key)
                family = key.partition("|")[0]
                self._families[family] -= 1
                if not self._families[family]:
                    del self._families[family]

    def knows_family(self, key: str) -> bool:
        """Whether some identifier has the same letters."""
        return key.partition("|")[0] in self._families

    def knows_several(self, key: str) -> bool:
        """Whether more than one identifier has the same letters."""
        return self._families[key.partition("|")[0]] > 1

    def knows_series(self, letters: str) -> bool:
        """Whether these letters label short numbers here, as PROJ does in PROJ-12."""
        return f"{letters}|{SERIES}" in self.holders

    def resolve(self, asked: str, spelling: str) -> list[str]:
        """The stored keys that name the same thing. Letters may have a typo; digits must agree."""
        letters, _, digits = asked.partition("|")
        bucket = self._by_digits.get(_bucket(asked), [])
        if letters == HEX:
            return [key for key in bucket if key.startswith(asked) or asked.startswith(key)]
        for key in (exact_key(asked, spelling), asked):
            if key in self.holders:
                return [key]
        for prefix in (digits, letters + digits):  # A hash's prefix may look like something else.
            hashes = self._by_digits.get(_bucket(f"{HEX}|{prefix}"), [])
            if found := [key for key in hashes if key.startswith(f"{HEX}|{prefix}")]:
                return found
        agreeing = [key for key in bucket if _same_digits(asked, key)] if digits else bucket
        if same := [key for key in agreeing if key.partition("|")[0] == letters]:
            return same
        if letters and letters in self._families:  # It is spelt right; this one just doesn't exist.
            return [key for key in agreeing if key.startswith("|")]
        if digits:
            return self.misspelt(asked, spelling) or _loosely_labelled(letters, digits, agreeing)
        return self.misspelt(asked, spelling) if len(letters) > 5 else []

    def misspelt(self, asked: str, spelling: str) -> list[str]:
        """The one stored key, if there is just one, that differs by a typo in its letters."""
        letters = asked.partition("|")[0]
        bucket = self._by_digits.get(_bucket(asked))
        if not bucket or letters in self._families:
            return []
        close = process.extract(asked, bucket, scorer=OSA.distance, score_cutoff=2, limit=20)
        found = [
            key
            for key, _, _ in close
            if _same_digits(asked, key)
            and _is_typo(letters, key.partition("|")[0])
            and not _changes_meaning(spelling, asked, key.partition("|")[0])
        ]
        return found if len(found) == 1 else []


@lru_cache(maxsize=4096)
def are_neighbours(asked: str, stored: str) -> bool:
    """Whether one identifier could be mistaken for the other."""
    letters, _, digits = asked.partition("|")
    other_letters, _, other_digits = stored.partition("|")
    if bool(digits) != bool(other_digits):
        return False
    if not digits:
        return fuzz.ratio(letters, other_letters) >= _ALIKE or letters[:7] == other_letters[:7]
    if letters and (letters == other_letters or _is_typo(letters, other_letters)):
        return True
    if not letters and not other_letters and len(digits) == len(other_digits) < 4:
        return True
    return len(digits) == len(other_digits) > 3 and (
        OSA.distance(digits, other_digits) <= 2 or _abbreviates(letters, other_letters)
    )


def _bucket(key: str) -> str:
    letters, _, digits = key.partition("|")
    if letters == HEX:
        return HEX + digits[:_SHORTEST_HASH]
    return digits.replace(".", "").lstrip("0") or ("0" if digits else letters[:1])


def _same_digits(asked: str, stored: str) -> bool:
    """Separators may be left out, and leading zeros, but 1.23 is not 12.3."""
    ours, theirs = asked.partition("|")[2], stored.partition("|")[2]
    if ("." in ours and "." in theirs) or asked.startswith("v|") or len(ours + theirs) < 8:
        return ours.lstrip("0") == theirs.lstrip("0")
    return True


def _is_typo(letters: str, other: str) -> bool:
    slips = 0 if min(len(letters), len(other)) < 2 else 1 if len(letters) < 20 else 2
    return max(len(letters), len(other)) > 2 and OSA.distance(letters, other) <= slips


def _changes_meaning(spelling: str, asked: str, stored: str) -> bool:
    """Whether the slip is where one letter tells two apart: jon@ and jan@, main.c and main.h."""
    letters, _, digits = asked.partition("|")
    groups = split_groups(groups_of(spelling))[0]
    if "".join(groups) != letters:
        groups = [letters]
    mailbox = len("".join(split_groups(groups_of(spelling.rpartition("@")[0]))[0]))
    start = 0
    for group in groups:
        head, tail = letters[:start], letters[start + len(group) :]
        meant = stored[start : len(stored) - len(tail)]
        if stored.startswith(head) and stored.endswith(tail) and meant:
            is_swap = sorted(meant) == sorted(group)
            if start < mailbox:
                is_slip = is_swap and len(group) > 4
            else:  # Another letter in a short label is a slip only if many digits agree.
                is_label = len(group) != len(meant) or len(digits) > 3
                is_slip = is_swap or len(group) > 3 or (len(group + meant) > 4 and is_label)
            if is_slip:
                return False
        start += len(group)
    return bool(mailbox) or OSA.distance(letters, stored) < 2


def _abbreviates(letters: str, other: str) -> bool:
    """As in "invoice 2024-0042" for INV-2024-0042."""
    short, long = sorted((letters, other), key=len)
    return len(short) > 1 and long.startswith(short) and len(short) < 4


def _loosely_labelled(letters: str, digits: str, agreeing: list[str]) -> list[str]:
    """A label may be spelt out or left out, and a long number needs none."""
    if found := [key for key in agreeing if _abbreviates(letters, key.partition("|")[0])]:
        return found
    if not letters:
        return agreeing if len(digits) > 2 else []
    return [key for key in agreeing if key.startswith("|") and len(digits) > 4]
