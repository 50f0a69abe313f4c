"""Long-term memory for agents: what was said, when it was true, and where it came from."""

from everwhen.conversation import Conversation
from everwhen.index.embedding.embedders import Embedder
from everwhen.index.embedding.local_embedder import LocalEmbedder
from everwhen.memory import Memory
from everwhen.model.errors import (
    DistillerError,
    EmbedderError,
    EverwhenError,
    InvalidArgumentError,
    MissingExtraError,
    StoreError,
)
from everwhen.model.events import Event
from everwhen.model.results import (
    Context,
    Fact,
    Forgotten,
    Hit,
    ImportReport,
    Plan,
    Session,
    Statement,
    Stats,
    Verification,
    Withheld,
)
from everwhen.reading.llm.distiller import Distiller
from everwhen.tools import MemoryTools
from everwhen.turns.prompt import Prompt

__version__ = "0.1.0"

__all__ = [
    "Context",
    "Conversation",
    "Distiller",
    "DistillerError",
    "Embedder",
    "EmbedderError",
    "Event",
    "EverwhenError",
    "Fact",
    "Forgotten",
    "Hit",
    "ImportReport",
    "InvalidArgumentError",
    "LocalEmbedder",
    "Memory",
    "MemoryTools",
    "MissingExtraError",
    "Plan",
    "Prompt",
    "Session",
    "Statement",
    "Stats",
    "StoreError",
    "Verification",
    "Withheld",
]
