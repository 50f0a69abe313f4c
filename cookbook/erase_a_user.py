"""Give a user a copy of their data, erase them, and check that nothing is left in the files."""

from pathlib import Path
from tempfile import TemporaryDirectory

from everwhen import Memory

with TemporaryDirectory() as folder:
    store = Path(folder, "store")
    with Memory(store) as memory:
        ana, ben = memory.scoped("ana@example.com"), memory.scoped("ben@example.com")
        ana.add("My parrot is called Quillon", session="chat-1")
        ana.set_fact("user", "lives_in", "Porto")
        ben.add("My cat is called Biscuit", session="chat-1")
        memory.flush()

        print("Exported:", ana.export(Path(folder, "ana.jsonl")))
        print("Erased:", ana.forget_scope())
        memory.compact()  # It also clears the digest of her name from the log's free pages.

        print("Scopes left:", memory.scopes())
        print("Ben still has:", ben.recall("What is my cat called?")[0].text)
        print("The log verifies:", memory.verify().ok)

    files = [path.read_bytes().lower() for path in store.rglob("*") if path.is_file()]
    print("Files that mention her:", sum(b"quillon" in f or b"ana@example" in f for f in files))
