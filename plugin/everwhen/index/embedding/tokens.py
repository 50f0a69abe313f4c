"""Cut text into the word pieces of a vocabulary, and say where each came from."""

import re
from pathlib import Path
from typing import Any, NamedTuple

START, END = 101, 102

_CHARACTERS_A_TOKEN = 12  # Generous: it only keeps megabytes away from the tokenizer.
# The tokenizer cuts at white space and around each mark of punctuation.
_PUNCTUATION = r"!-/:-@\[-`{-~\u2010-\u2027«»¡¿"
_WORD = re.compile(rf"[{_PUNCTUATION}]|[^\s{_PUNCTUATION}]+")
_MOST_SPELLINGS, _LONGEST_WORD = 50_000, 254


class Tokens(NamedTuple):
    """A text's pieces, and for each the offsets of the word that it is part of."""

    pieces: list[int]
    spans: list[tuple[int, int]]


class Tokenizer:
    """Threads may share it."""

    def __init__(self, path: Path) -> None:
        import tokenizers

        loaded: Any = tokenizers.Tokenizer.from_file(str(path))
        if hasattr(loaded, "compile"):  # From tokenizers 1.0. transformers still requires 0.x.
            loaded.padding = loaded.truncation = None
            loaded = loaded.compile()
        else:
            loaded.no_padding()
            loaded.no_truncation()
        self._loaded = loaded
        self._spellings: dict[str, list[int]] = {}

    def pieces(self, text: str, most: int) -> list[int]:
        """A text's first pieces."""
        head = text[: most * _CHARACTERS_A_TOKEN].encode(errors="replace").decode()
        return list(self._loaded.encode(head, add_special_tokens=False).ids[:most])

    def tokens(self, text: str, most: int) -> Tokens:
        """The same with their places, which tokenizers 1.0 does not give."""
        found = Tokens([], [])
        if len(self._spellings) > _MOST_SPELLINGS:
            self._spellings = {}
        for word in _WORD.finditer(text, 0, most * _CHARACTERS_A_TOKEN):
            # Some vocabularies spell a word otherwise after a space.
            is_joined = found.spans and found.spans[-1][1] == word.start()
            spelt = word[0] if is_joined else f" {word[0]}"
            if (pieces := self._spellings.get(spelt)) is None:
                pieces = self._spellings[spelt] = self.pieces(spelt, _LONGEST_WORD)
            found.pieces.extend(pieces)
            found.spans.extend([word.span()] * len(pieces))
        return Tokens(found.pieces[:most], found.spans[:most])

    def spelling(self, piece: int) -> str:
        """A piece's letters, after "##" if it continues a word."""
        return str(self._loaded.id_to_token(piece))
