"""Seeded chat, questions and documents, and an embedder that costs next to nothing."""

import hashlib
import random
from collections.abc import Iterator, Sequence
from itertools import count, cycle, islice, product

import numpy as np

from everwhen import Memory

_THINGS = (
    "bicycle camera kettle piano tent sofa laptop canoe guitar oven ladder printer telescope "
    "mattress scooter lamp rucksack fridge violin desk"
).split()
_PLACES = (
    "Lisbon Oslo Kyoto Dublin Quito Perth Turin Ghent Accra Denver Hanoi Leeds Malmo Porto Riga "
    "Seville Tallinn Utrecht Vienna Zagreb"
).split()
_PEOPLE = "Ana Bram Chidi Dara Emil Farah Goran Hana Ivo Jun Kofi Lena".split()
_SAID = (
    "I bought a {thing} in {place} for {number} euros.",
    "{person} lent me a {thing} when we were in {place}.",
    "The {thing} from {place} broke after {number} days, so I took it back.",
    "Can you help me compare prices for a {thing} in {place}? I can spend {number}.",
    "I showed {person} the {thing} that I found in {place}.",
)
_REPLIED = (
    "A good {thing} in {place} costs about {number} euros, and keep the receipt.",
    "You could ask {person} whether the shop in {place} repairs a {thing}.",
    "Most people keep a {thing} for {number} days before they sell it in {place}.",
)
_SESSION = 20
_BATCH = 10_000


def chat(messages: int, seed: int = 0) -> list[dict[str, str]]:
    """A user and an assistant in turn, with no ids."""
    rng = random.Random(seed)
    turns = islice(cycle((("user", _SAID), ("assistant", _REPLIED))), messages)
    return [{"role": role, "content": _sentence(forms, rng)} for role, forms in turns]


def lines(seed: int = 1) -> Iterator[str]:
    """What a user might say next, without end. No two are the same."""
    rng = random.Random(seed)
    return (f"{_sentence(_SAID, rng)} That is note {n}." for n in count())


def questions() -> Iterator[str]:
    """Questions of one shape about the chat. One comes again only after 400."""
    pairs = list(product(_THINGS, _PLACES))
    random.Random(0).shuffle(pairs)
    return (f"What did I tell you about the {thing} in {place}?" for thing, place in cycle(pairs))


def document(characters: int) -> list[str]:
    """The lines of a text of about this length, in paragraphs."""
    rng = random.Random(0)
    made: list[str] = []
    while characters > 0:
        paragraph = [_sentence(_REPLIED, rng) for _ in range(rng.randint(3, 8))]
        made += [*paragraph, ""]
        characters -= sum(map(len, paragraph)) + len(paragraph) + 1
    return made


def converse(memory: Memory, messages: int, seed: int = 0) -> list[str]:
    """Add a chat in sessions, unflushed. Return the ids of its events."""
    said = chat(messages, seed)
    return [
        event.id
        for at in range(0, messages, _SESSION)
        for event in memory.add_messages(said[at : at + _SESSION], session=f"chat {at}")
    ]


def fill(memory: Memory, messages: int, seed: int = 0) -> None:
    """Add a long chat in large batches, and wait for it to be indexed."""
    said = chat(messages, seed)
    for at in range(0, messages, _BATCH):
        memory.add_messages(said[at : at + _BATCH], session=f"batch {seed}.{at}")
    memory.flush()


class HashEmbedder:
    """Vectors as long as the default model's, which mean nothing."""

    name = "hash-384"

    def embed(self, texts: Sequence[str]) -> list[list[float]]:
        """The same vector for the same text."""
        digests = (hashlib.shake_128(text.encode()).digest(384) for text in texts)
        return [np.frombuffer(digest, np.int8).astype(float).tolist() for digest in digests]


def _sentence(forms: Sequence[str], rng: random.Random) -> str:
    return rng.choice(forms).format(
        thing=rng.choice(_THINGS),
        place=rng.choice(_PLACES),
        person=rng.choice(_PEOPLE),
        number=rng.randrange(2, 900),
    )
