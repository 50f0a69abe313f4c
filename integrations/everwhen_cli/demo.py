"""Tell a memory a short story, and show what it answers."""

import tempfile

from everwhen import Memory
from everwhen_cli import terminal
from everwhen_cli.listing import print_facts
from everwhen_cli.store import WordsOnly

# Each conversation's day, and what Alice says in it.
_STORY = {
    "2025-03-03": (
        "I live in Leeds and need a running route that isn't all hills.",
        "I work at Norvik, so it has to be done before eight.",
        "Oh, and always give me measurements in metric.",
    ),
    "2025-04-12": ("What can I bake for a picnic? My sister Maya is allergic to sesame.",),
    "2025-09-15": (
        "I finally moved to Sheffield. Still living out of boxes.",
        "I started a new job at Kestrel today and I'm shattered.",
    ),
    "2025-11-03": (
        "I've booked the dentist for 18 November.",
        "Ugh, the dentist has been moved to 25 November.",
    ),
}
_TODAY = "2025-11-10"
_DINNER = "Maya's coming for dinner on Friday. What should I cook?"
_NOTHING = ("    (nothing)", "dim")


def demo(words_only: WordsOnly = False) -> None:
    """Run a short story against a temporary store. Every answer comes from a real call."""
    with (
        tempfile.TemporaryDirectory(prefix="everwhen-demo-", ignore_cleanup_errors=True) as folder,
        Memory(folder, embedder=None) if words_only else Memory(folder) as memory,
    ):
        alice = memory.scoped("alice")

        _scene("Over a year, Alice mentions things to her assistant in passing")
        _tell(alice, _STORY)

        _scene("Her move and her new job replaced the old ones, which keep their dates")
        _call('alice.history("user", "lives_in") + alice.history("user", "works_at")')
        print_facts(alice.history("user", "lives_in") + alice.history("user", "works_at"))

        _scene("The appointment was moved, so only its new date is still to come")
        _call(f'alice.upcoming(now="{_TODAY}")')
        plans = [f"    {one.when:%a %d %b}  {one.text}" for one in alice.upcoming(now=_TODAY)]
        terminal.result("\n".join(plans) or _NOTHING)

        _scene("Seven months after the picnic she asks about dinner, and her assistant is told")
        _call(f'alice.context("{_DINNER}", profile=True)')
        terminal.result(alice.context(_DINNER, profile=True, now=_TODAY).text or _NOTHING)

        _scene("A question that needs no memory recalls none")
        _call('alice.context("Why is the sky blue?")')
        terminal.result(alice.context("Why is the sky blue?", now=_TODAY).text or _NOTHING)

        _scene("Bob uses the same store, and sees none of it")
        _call(f'bob.context("{_DINNER}", profile=True)')
        terminal.result(memory.scoped("bob").context(_DINNER, profile=True).text or _NOTHING)


def _scene(title: str) -> None:
    terminal.result("\n", (title, "bold"))


def _call(code: str) -> None:
    terminal.result((f">>> {code}", "green"))


def _tell(memory: Memory, conversations: dict[str, tuple[str, ...]]) -> None:
    for day, texts in conversations.items():
        for text in texts:
            event = memory.add(text, session=day, at=day)
            terminal.result((f"    {day}  ", "dim"), (event.citation, "cyan"), f"  {text}")
    memory.flush()
