"""Fit what a context weighs, given the ranking: the gate, and what a request needs."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from everwhen import Memory
from everwhen_evals.assistant.life import Life
from everwhen_evals.assistant.lives import tell
from everwhen_evals.data.cases import Case, remember
from everwhen_evals.encoder import embedders
from everwhen_evals.fit import gate, needs

Example = gate.Measured | needs.Weighed


def examples(numbered: tuple[int, Case | Life]) -> list[Example]:
    """What was weighed in one history, with each kind of embedder."""
    (number, told), turns = numbered, dict[str, str]()
    found: list[Example] = []
    with _folder() as folder:
        for step, (profile, embedder) in enumerate(embedders().items()):
            with Memory(folder, embedder=embedder) as memory:
                if not step and isinstance(told, Life):
                    tell(memory, told)
                elif isinstance(told, Case):
                    turns = turns or remember(memory, told.sessions)
                memory.flush()
                if isinstance(told, Life):
                    if told.name.startswith("dev"):  # More would outweigh the haystacks.
                        found += gate.of_life(memory, profile, told, number)
                    found += needs.of_life(memory, profile, told)
                else:
                    found += gate.of_haystack(memory, profile, told, number)
                    found += needs.of_haystack(memory, profile, told.questions[0], turns)
    return found


def of_new_users(limit: int | None) -> Iterator[Example]:
    """Scopes with a single memory."""
    with _folder() as folder:
        for profile, embedder in embedders().items():
            with Memory(folder, embedder=embedder) as memory:
                yield from gate.of_one_memory(memory, profile, limit)


def fit(found: Sequence[Example]) -> dict[str, dict[str, float]]:
    """The weights, as `context/weights.json` has them."""
    measured = [one for one in found if isinstance(one, gate.Measured)]
    return gate.fit(measured) | needs.fit([one for one in found if isinstance(one, needs.Weighed)])


@contextmanager
def _folder() -> Iterator[str]:
    with tempfile.TemporaryDirectory(prefix="everwhen-", ignore_cleanup_errors=True) as folder:
        yield folder
