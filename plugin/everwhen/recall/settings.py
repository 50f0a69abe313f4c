"""Check and hold the settings that a Memory reads with."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Self

from everwhen.model.errors import InvalidArgumentError
from everwhen.recall.rules import RULES
from everwhen.recall.signals import FITTED
from everwhen.text.tokens import estimate_tokens


@dataclass(frozen=True)
class Settings:
    """A Memory's settings for reading."""

    weights: Mapping[str, float]
    count_tokens: Callable[[str], int]

    @classmethod
    def checked(cls, weights: object, count_tokens: Callable[[str], int] | None) -> Self:
        """Refuse what can't be used."""
        if count_tokens is not None and not callable(count_tokens):
            raise InvalidArgumentError("count_tokens must be a function from text to a number.")
        if weights is not None and not isinstance(weights, Mapping):
            raise InvalidArgumentError("weights must be a dict from signal names to numbers.")
        known = [*FITTED, *RULES]
        for name, weight in (weights or {}).items():
            if name not in known and name != "*":
                raise InvalidArgumentError(
                    f"No signal is named {name!r}. There are: {', '.join(known)}."
                )
            if not isinstance(weight, Real) or not math.isfinite(weight):
                raise InvalidArgumentError(
                    f"The weight of {name} must be a number, not {weight!r}."
                )
        chosen = {name: float(weight) for name, weight in (weights or {}).items()}
        if "*" in chosen:
            chosen = dict.fromkeys(FITTED, chosen.pop("*")) | chosen
        return cls(chosen, count_tokens or estimate_tokens)
