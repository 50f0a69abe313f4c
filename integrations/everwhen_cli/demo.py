"""Tell a memory a short story, and show what it answers."""

import tempfile

from everwhen import Memory
from everwhen_cli import terminal
from everwhen_cli.listing import print_facts, print_hits
from everwhen_cli.store import WordsOnly

_SPRING = (
    "I live in Porto.",
    "Peanuts put me in hospital once, so I never eat them.",
    "I'm training for a half marathon in October.",
    "Invoice INV-2024-0042 from the print shop was paid on Friday.",
    "Invoice INV-2024-0043 from the print shop is still unpaid.",
)
_AUTUMN = ("I moved to Lisbon.",)
_FOOD = "Is there any food I can't eat?"
_NOTHING = ("    (nothing)", "dim")


def demo(words_only: WordsOnly = False) -> None:
    """Run a short story against a temporary store. Every answer comes from a real call."""
    with (
        tempfile.TemporaryDirectory(prefix="everwhen-demo-", ignore_cleanup_errors=True) as folder,
        Memory(folder, embedder=None) if words_only else Memory(folder) as memory,
    ):
        alice = memory.scoped("alice")

        _scene("In March, Alice talks to her agent")
        _tell(alice, _SPRING, session="march", at="2025-03-03")

        _scene("In another conversation, it recalls what she said, and cites it")
        _recall(alice, _FOOD)

        _scene("In September a fact changes, and both values keep their dates")
        _tell(alice, _AUTUMN, session="september", at="2025-09-15")
        _call('alice.facts("user", "lives_in")')
        print_facts(alice.facts("user", "lives_in"))
        _call('alice.facts("user", "lives_in", as_of="2025-06-01")')
        print_facts(alice.facts("user", "lives_in", as_of="2025-06-01"))

        _scene("Neighbouring identifiers are never confused, however they are spelled")
        _recall(alice, "inv 2024 0042")
        _recall(alice, "inv 2024 0043")
        _context(alice, "Was INV-2024-0044 paid?")

        _scene("A model is handed only what the question needs")
        _context(alice, "Where do I live?")

        _scene("Bob uses the same store, and sees none of it")
        _recall(memory.scoped("bob"), _FOOD)


def _scene(title: str) -> None:
    terminal.result("\n", (title, "bold"))


def _call(code: str) -> None:
    terminal.result((f">>> {code}", "green"))


def _tell(memory: Memory, texts: tuple[str, ...], session: str, at: str) -> None:
    for text in texts:
        event = memory.add(text, session=session, at=at)
        terminal.result("    ", (event.citation, "cyan"), f"  {text}")
    memory.flush()


def _recall(memory: Memory, query: str) -> None:
    _call(f'{memory.scope}.recall("{query}", k=1)')
    if hits := memory.recall(query, k=1):
        print_hits(hits)
    else:
        terminal.result(_NOTHING)


def _context(memory: Memory, query: str) -> None:
    _call(f'{memory.scope}.context("{query}")')
    terminal.result(memory.context(query).text or _NOTHING)
