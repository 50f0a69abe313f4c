"""Split text into the folded, stemmed terms that the word index holds."""

import re
import threading
import unicodedata
from collections import Counter

import Stemmer

from everwhen.text.english.words import BASE_FORMS
from everwhen.text.languages import COMMON_WORDS, latin_language, script_language
from everwhen.text.prefixes import JOINING_LANGUAGES, other_readings, without_article

LONGEST_WORD = 40  # Anything longer is a key or base64, which the identifier index covers.
_MOST_CACHED = 300_000

_HAN = "\u3400-\u4dbf\u4e00-\u9fff\U00020000-\U0002ffff"
# Han, kana, Thai, Lao, Myanmar, Khmer, and Hangul, whose particles join their word.
UNSPACED = f"{_HAN}\u3040-\u30fa\u30fc\u0e01-\u0eff\u1000-\u109f\u1780-\u17d3\uac00-\ud7af"
_INDIC = "\u0900-\u0963\u0966-\u0dff"  # Their vowel signs are marks, which \w does not match.

_ASCII_GAPS = bytes(code if chr(code).isalnum() and code < 128 else 32 for code in range(256))
_WORD = re.compile(rf"[\w{_INDIC}]+")
_UNSPACED_RUN = re.compile(f"[{UNSPACED}]+")
_IS_HAN = re.compile(f"[{_HAN}]")
_TYPOGRAPHY = re.compile("[\u2010-\u2027\u00a0\u05be]")
_ACCENTS = re.compile(
    "(?<!и)[\u0300-\u036f]+|[\u0591-\u05c7\u0640\u064b-\u065f\u00ad\u200b-\u200d]+"
)
_UNACCENTED = str.maketrans("łøđı_", "lodi ")

_stemmers = threading.local()  # A Snowball stemmer must not be shared between threads.


def fold(text: str) -> str:
    """Text without its case, accents and compatibility forms."""
    if text.isascii():
        return text.lower()
    decomposed = unicodedata.normalize("NFKD", text).casefold()
    return unicodedata.normalize("NFC", _ACCENTS.sub("", decomposed))


def split_words(text: str) -> list[str]:
    """The folded words of a text. A script without spaces gives each pair of characters."""
    if not text.isascii():
        text = _TYPOGRAPHY.sub(" ", text)
    if text.isascii():
        return text.lower().encode().translate(_ASCII_GAPS).decode().split()
    folded = fold(text).translate(_UNACCENTED)
    words = _WORD.findall(_UNSPACED_RUN.sub(" ", folded))
    for run in _UNSPACED_RUN.findall(folded):
        words += [run[at : at + 2] for at in range(len(run) - 1)]
        words += _IS_HAN.findall(run) if len(run) > 1 else [run]
    return words


class _Terms(dict[str, str]):
    """Word to term for one language, filled on demand. A word that is not indexed gives ""."""

    def __init__(self, language: str) -> None:
        super().__init__()
        self._language = language

    def __missing__(self, word: str) -> str:
        if len(self) > _MOST_CACHED:
            self.clear()
        term = self[word] = self._term(word)
        return term

    def _term(self, word: str) -> str:
        language = script_language(word[0])
        if language == "latin":
            language = self._language
        if len(word) > LONGEST_WORD or word in COMMON_WORDS.get(language or "", ()):
            return ""
        if language is None or word[0].isdigit():
            return word
        if language == "english":
            word = BASE_FORMS.get(word, word)
        elif language in JOINING_LANGUAGES:
            word = without_article(word, language)
        stemmers = vars(_stemmers)
        if language not in stemmers:
            known = language in Stemmer.algorithms()
            stemmers[language] = Stemmer.Stemmer(language, 0).stemWord if known else str
        return str(stemmers[language](word)) or word


_terms = {language: _Terms(language) for language in COMMON_WORDS}


def term_of(word: str, language: str = "english") -> str:
    """The term for a folded word, or "" for one too common to index."""
    return _terms[language][word]


def count_terms(text: str) -> tuple[Counter[str], str]:
    """How often each term occurs, and the language that Latin-script words were read in."""
    words = split_words(text)
    language = latin_language(words[:80])
    counts = Counter(map(_terms[language].__getitem__, words))
    if not text.isascii():
        counts.update(term for word in words for term in _terms_behind_prefixes(word))
    counts.pop("", None)
    return counts, language


def _terms_behind_prefixes(word: str) -> list[str]:
    language = script_language(word[0])
    if language not in JOINING_LANGUAGES or not (own := term_of(word)):
        return []
    terms = dict.fromkeys(map(term_of, other_readings(word, language)))
    return [term for term in terms if term != own]


def terms_of(text: str) -> frozenset[str]:
    """The distinct terms of a text."""
    return frozenset(count_terms(text)[0])


def name_key(name: str) -> str:
    """What the spellings of one subject or value share: case and spacing don't matter.

    Accents and punctuation do: Rene and René, or jo-lee and jo_lee, may be two people.
    """
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def predicate_key(predicate: str) -> str:
    """What the spellings of one predicate share, such as "Lives in" and "lives_in"."""
    return name_key(predicate).replace(" ", "_").replace("-", "_")
