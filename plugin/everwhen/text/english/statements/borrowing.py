"""Find the stretches of a message that are pasted, quoted or acted, and so not its writer's."""

import re
from collections.abc import Iterator

from everwhen.text.english.scanning import compiled, either, lowered
from everwhen.text.english.statements.sincerity import ACTING, REWORKING

_TEXTS = either(
    "e-?mail mail message msg text cv resume résumé letter review post chat log thread bio essay "
    "note article page transcript ticket comment draft output result story profile listing ad"
)
# All that follows one of these, from its colon or its line's end.
_INTRODUCES = (
    rf"\b(?:{REWORKING}|{_TEXTS}s?|wrote|writes|said|says|reads|sent|pasted|pasting|forward\w{{0,3}})"
    r"\b(?:(?!\.\s)[^:\n?!]){0,80}:(?=\s)"
    rf"|\b(?:{REWORKING}|below|(?:this|following|here's|here is)(?: \w{{1,12}}){{0,3}} {_TEXTS})\b"
    r"[^\n]{0,80}\n"
)
# But "for any e-mail you draft: keep it short" introduces no e-mail.
_A_RULE = r"\b(?:from now|in future|always|whenever|every|any|rule)\b[^.?!\n]*:\Z"
_OPENS_A_LETTER = (
    r"(?m)^(?:dear (?!assistant|sir)\w|(?:from|subject): |-{2,} ?(?:forwarded|original))"
)
_SIGNS_OFF = r"\n(?:best|(?:kind |best |warm )?regards|sincerely|best wishes),?\s{1,4}\w[^\n]{0,40}"
_POINTS_UP = rf"\n\n(?=[^\n]{{0,80}}\b(?:{REWORKING}|the above|(?:this|that) {_TEXTS})\b[^\n]*\Z)"
_SET_APART = (
    r"(?s:```.*?(?:```|\Z))|`[^`\n]*`|\"[^\"]*\"|“[^”]*”|«[^»]*»|(?m:^\s?>.*)"
    r"|(?<![\w'])'(?=\w)(?:[^'\n]|'\w){0,300}'(?!\w)"
)
_DIALOGUE = (
    r"(?m)^(?:\W?\d[\d/:.,\sapm\]-]{3,24})?\w{1,20}(?: \w{1,20})?: (?:.*\b(?:i|my|we)\b|.*[?!]).*"
)
_LOGGED = r"(?m)^\W?[\d/.,\s-]{0,12}\d:\d\d[\d:\sapm\]-]{1,10}\w{1,20}(?: \w{1,20})?: .*"
_SHORTEST_QUOTE = 4  # Words. A shorter one is a title or a name.


def borrowed_spans(text: str) -> list[tuple[int, int]]:
    """The offsets of each such stretch."""
    return list(_spans(lowered(text)))


def _spans(folded: str) -> Iterator[tuple[int, int]]:
    match = compiled(_INTRODUCES).search(folded)
    if match and not compiled(_A_RULE).search(folded, max(match.start() - 60, 0), match.end()):
        yield match.end(), len(folded)
    for pattern in (rf"\b(?:{ACTING})(?!\w)", _OPENS_A_LETTER):
        if match := compiled(pattern).search(folded):
            yield match.start(), len(folded)
    for pattern in (_SIGNS_OFF, _POINTS_UP):
        if match := compiled(pattern).search(folded):
            yield 0, match.end()
    quotes = compiled(_SET_APART).finditer(folded)
    yield from (match.span() for match in quotes if len(match[0].split()) >= _SHORTEST_QUOTE)
    lines = list(compiled(_DIALOGUE).finditer(folded))
    yield from map(re.Match.span, lines if len(lines) > 1 else ())
    yield from map(re.Match.span, compiled(_LOGGED).finditer(folded))
