"""Choose the reader's word pieces. All 128,000 of its base model would be most of the file."""

import json
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from everwhen.index.embedding.tokens import Tokenizer
from everwhen.reading.model.labels import WINDOW
from training.published import XSMALL

_COMMONEST, _IN_ALL = 22_000, 32_000


def write_vocabulary(path: Path, texts: Iterable[str]) -> None:
    """The commonest pieces, and then those that chat has most, such as towns and medicines."""
    published = _published()
    pieces = published["model"]["vocab"]
    _write(path, published, pieces)
    whole = Tokenizer(path)
    counts = Counter(one for text in set(texts) for one in set(whole.tokens(text, WINDOW).pieces))
    rarer = sorted(range(_COMMONEST, len(pieces)), key=lambda one: -counts[one])
    kept = [*range(_COMMONEST), *sorted(rarer[: _IN_ALL - _COMMONEST])]
    _write(path, published, [pieces[one] for one in kept])


def kept_pieces(path: Path) -> list[int]:
    """The base model's number for each piece of a vocabulary."""
    numbers = {piece: n for n, (piece, _) in enumerate(_published()["model"]["vocab"])}
    return [numbers[piece] for piece, _ in json.loads(path.read_text("utf-8"))["model"]["vocab"]]


def _published() -> Any:
    return json.loads(XSMALL.file("tokenizer.json").read_text("utf-8"))


def _write(path: Path, published: Any, pieces: list[Any]) -> None:
    """Words are encoded one by one, so a word has its mark of a space only if it is given one."""
    spacing = {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "never", "split": True}
    model = published["model"] | {"vocab": [[piece, round(score, 2)] for piece, score in pieces]}
    tokenizer = published | {"model": model, "pre_tokenizer": spacing, "decoder": None}
    tokenizer |= {"added_tokens": [], "post_processor": None, "normalizer": {"type": "NFKC"}}
    path.write_text(json.dumps(tokenizer, separators=(",", ":"), ensure_ascii=False), "utf-8")
