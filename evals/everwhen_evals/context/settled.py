"""Ask for the decision of each chain, with all the chains in one scope."""

from collections.abc import Collection, Iterator

from everwhen import Memory
from everwhen_evals.context.chains import NOW, generate
from everwhen_evals.context.history import History
from everwhen_evals.context.measures import Outcome
from everwhen_evals.context.off_topic import OFF_TOPIC, in_rotation


def measure(memory: Memory, seed: int, splits: Collection[str]) -> Iterator[Outcome]:
    """Whether each context holds the settling turn, and whether off-topic prompts get none."""
    chains = generate(seed)
    history = History(memory.scoped("chains"))
    history.add(sorted((s for chain in chains for s in chain.sessions), key=lambda s: s.at))
    for chain in chains:
        if chain.split in splits:
            for answer in history.ask(chain.question, NOW):
                holds = chain.decision in answer.whole
                yield answer.outcome("settled", chain.split, chain.id, holds)
    for split in splits:
        for label, prompt in in_rotation(split, 0, len(OFF_TOPIC[split])):
            for answer in history.ask(prompt, NOW):
                yield answer.outcome("chains_silent_off_topic", split, label, not answer.text)
