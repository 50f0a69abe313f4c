"""Ask what is true now, what was true then, and what the memory knew at the time."""

from tempfile import TemporaryDirectory

from everwhen import Memory

with TemporaryDirectory() as folder, Memory(folder, embedder=None) as memory:
    memory.set_fact("ana", "lives_in", "Oslo", valid_from="2021-01-01")
    second = memory.set_fact("ana", "lives_in", "Porto", valid_from="2025-06-01")
    # A late report: it fills in the past, and doesn't replace the present.
    memory.set_fact("ana", "lives_in", "Turin", valid_from="2023-09-01")

    def city(**when):
        return memory.facts("ana", "lives_in", **when)[0].value

    print("Now:", city())
    print("In 2024:", city(as_of="2024-03-01"))
    print("In 2024, before the late report:", city(as_of="2024-03-01", known_at=second.recorded_at))

    for fact in memory.history("ana", "lives_in"):
        until = fact.valid_to.date() if fact.valid_to else "now"
        print(f"{fact.valid_from.date()} to {until}: {fact.value} [{fact.citation}]")

    print(memory.context("Where does Ana live?", as_of="2024-03-01").text)
