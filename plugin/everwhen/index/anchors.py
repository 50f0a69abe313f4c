"""Decide which stored identifiers an asked one names, and which merely resemble it."""

from collections import defaultdict

from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from everwhen.text.identifiers import HEX

_SHORTEST_HASH = 7
_ALIKE = 75  # The ratio from which two paths, addresses or symbols are neighbours.


class AnchorIndex:
    """The identifiers of one scope, and the rows that hold each."""

    def __init__(self) -> None:
        self.holders: dict[str, list[int]] = {}
        self._by_digits: defaultdict[str, list[str]] = defaultdict(list)
        self._families: set[str] = set()

    def add(self, row: int, keys: tuple[str, ...]) -> None:
        """Note the identifiers that a row holds."""
        for key in keys:
            if key in self.holders:
                self.holders[key].append(row)
            else:
                self.holders[key] = [row]
                self._by_digits[_bucket(key)].append(key)
                self._families.add(key.partition("|")[0])

    def knows_family(self, key: str) -> bool:
        """Whether some identifier has the same letters."""
        return key.partition("|")[0] in self._families

    def resolve(self, asked: str) -> list[str]:
        """The stored keys that name the same thing. Letters may have a typo; digits must agree."""
        letters, _, digits = asked.partition("|")
        bucket = self._by_digits.get(_bucket(asked), [])
        if letters == HEX:
            return [key for key in bucket if key.startswith(asked) or asked.startswith(key)]
        if asked in self.holders:
            return [asked]
        if not letters and len(digits) >= _SHORTEST_HASH:  # A hash's prefix may be all digits.
            bucket = self._by_digits.get(_bucket(f"{HEX}|{digits}"), [])
            if hashes := [key for key in bucket if key.startswith(f"{HEX}|{digits}")]:
                return hashes
            bucket = self._by_digits.get(_bucket(asked), [])
        agreeing = [key for key in bucket if _same_digits(asked, key)] if digits else bucket
        if same := [key for key in agreeing if key.partition("|")[0] == letters]:
            return same
        if letters and letters in self._families:  # It is spelt right; this one just doesn't exist.
            return [key for key in agreeing if key.startswith("|")]
        return _misspelt(letters, digits, agreeing)


def are_neighbours(asked: str, stored: str) -> bool:
    """Whether one identifier could be mistaken for the other."""
    letters, _, digits = asked.partition("|")
    other_letters, _, other_digits = stored.partition("|")
    if bool(digits) != bool(other_digits):
        return False
    if not digits:
        return fuzz.ratio(letters, other_letters) >= _ALIKE
    if letters and (letters == other_letters or _is_typo(letters, other_letters)):
        return True
    return len(digits) == len(other_digits) > 3 and (
        OSA.distance(digits, other_digits) <= 2 or _abbreviates(letters, other_letters)
    )


def _bucket(key: str) -> str:
    letters, _, digits = key.partition("|")
    if letters == HEX:
        return HEX + digits[:_SHORTEST_HASH]
    return digits.replace(".", "").lstrip("0") or f"{letters[:1]}{bool(digits)}"


def _same_digits(asked: str, stored: str) -> bool:
    """Separators may be left out, and leading zeros, but 1.23 is not 12.3."""
    ours, theirs = asked.partition("|")[2], stored.partition("|")[2]
    if ("." in ours and "." in theirs) or asked.startswith("v|") or len(ours + theirs) < 8:
        return ours.lstrip("0") == theirs.lstrip("0")
    return True


def _is_typo(letters: str, other: str) -> bool:
    slips = 0 if min(len(letters), len(other)) < 2 else 1 if len(letters) < 20 else 2
    return max(len(letters), len(other)) > 2 and OSA.distance(letters, other) <= slips


def _abbreviates(letters: str, other: str) -> bool:
    """ "invoice 2024-0042" names INV-2024-0042."""
    short, long = sorted((letters, other), key=len)
    return len(short) > 1 and long.startswith(short)


def _misspelt(letters: str, digits: str, agreeing: list[str]) -> list[str]:
    if not digits:  # Only a single best guess will do: two would mix up two things.
        close = process.extract(f"{letters}|", agreeing, scorer=OSA.distance, score_cutoff=2)
        found = [key for key, _, _ in close if _is_typo(letters, key[:-1])]
        return found if len(found) == 1 and len(letters) > 5 else []
    for fits in (_is_typo, _abbreviates):
        if found := [key for key in agreeing if fits(letters, key.partition("|")[0])]:
            return found if len(found) == 1 else []
    # A long number names its thing whatever word stands before it.
    if len(digits) > 4 or (not letters and len(digits) > 2):
        return [key for key in agreeing if not letters or len(digits) > 6 or key.startswith("|")]
    return []
