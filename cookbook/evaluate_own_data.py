"""Compare everwhen with BM25, and with a system of your own, on your own conversations."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

# A model-written example. Real conclusions need a few hundred questions.
HISTORY = {
    "id": "ana",
    "sessions": [
        {
            "id": "march",
            "at": "2025-03-01T10:00",
            "messages": [
                {"id": "bike", "role": "user", "content": "I bought a green bicycle today."},
                {"role": "assistant", "content": "Enjoy the ride!"},
            ],
        },
        {
            "id": "april",
            "at": "2025-04-12T18:30",
            "messages": [{"id": "cat", "role": "user", "content": "We named our kitten Pickle."}],
        },
    ],
    "questions": [
        {"question": "What colour is my bicycle?", "evidence": ["bike"], "answer": "Green"},
        {"question": "What is our cat called?", "evidence": ["cat"], "answer": "Pickle"},
    ],
}


class Newest:
    """The whole protocol, for a memory that only knows what was said last."""

    def __init__(self, folder, embedder):
        self.turns = []

    def add(self, sessions):
        self.turns += [(session.at, turn.id) for session in sessions for turn in session.turns]

    def search(self, query, k, now):
        return [turn for _, turn in sorted(self.turns, reverse=True)[:k]]


def main():
    with tempfile.TemporaryDirectory() as folder:
        data, out = Path(folder) / "mine.json", Path(folder) / "report.json"
        data.write_text(json.dumps([HISTORY]), encoding="utf-8")
        # This is `everwhen eval compare`. It finds `module:Class` in the current folder.
        command = [sys.executable, "-m", "everwhen_evals", "compare", "--data", data, "--out", out]
        for system in ("everwhen", "bm25", "evaluate_own_data:Newest"):
            command += ["--system", system]
        subprocess.run(command, cwd=Path(__file__).parent, check=True)
        misses = json.loads(out.read_text(encoding="utf-8"))["results"]["misses"]
    for system, questions in misses.items():
        print(f"{system} missed {len(questions)} of {len(HISTORY['questions'])}")


if __name__ == "__main__":
    main()
