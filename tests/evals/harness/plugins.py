"""Systems to plug in as `--system module:Class`."""

from typing import ClassVar

MODULE = "tests.evals.harness.plugins"


class Newest:
    def __init__(self, folder, embedder, repeat=1):
        self.turns, self.repeat = [], repeat

    def add(self, sessions):
        self.turns += [turn.id for session in sessions for turn in session.turns]

    def search(self, query, k, now):
        return [turn for turn in reversed(self.turns) for _ in range(self.repeat)][:k]


class Spy(Newest):
    seen: ClassVar[list] = []

    def add(self, sessions):
        self.seen.append(sessions)
        super().add(sessions)

    def search(self, query, k, now):
        self.seen.append((query, now))
        return super().search(query, k, now)


class BetterWhenDeep(Newest):
    def search(self, query, k, now):
        return super().search(query, k, now) if k <= 10 else self.turns[:k]


class Inventive(Newest):
    def search(self, query, k, now):
        return ["made-up"]
