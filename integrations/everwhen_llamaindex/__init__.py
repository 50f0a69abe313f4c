"""everwhen for LlamaIndex: a chat memory, a retriever and tools."""

from everwhen import MissingExtraError

try:
    import llama_index.core  # noqa: F401
except ModuleNotFoundError as error:
    if (error.name or "").partition(".")[0] != "llama_index":
        raise
    raise MissingExtraError.naming("llamaindex", "everwhen_llamaindex") from error

from everwhen_llamaindex.memory import EverwhenMemory
from everwhen_llamaindex.retriever import EverwhenRetriever
from everwhen_llamaindex.tools import EverwhenToolSpec

__all__ = ["EverwhenMemory", "EverwhenRetriever", "EverwhenToolSpec"]
