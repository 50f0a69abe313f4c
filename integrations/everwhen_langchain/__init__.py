"""everwhen for LangChain and LangGraph: a middleware, a retriever, tools and a store."""

from importlib import import_module
from typing import TYPE_CHECKING

from everwhen import MissingExtraError

if TYPE_CHECKING:
    from everwhen_langchain.middleware import EverwhenMiddleware
    from everwhen_langchain.retriever import EverwhenRetriever
    from everwhen_langchain.store import EverwhenStore
    from everwhen_langchain.tools import memory_tools

__all__ = ["EverwhenMiddleware", "EverwhenRetriever", "EverwhenStore", "memory_tools"]

# Each name loads on first use, so that the retriever needs langchain-core alone.
_MODULES = {
    "EverwhenMiddleware": "middleware",
    "EverwhenRetriever": "retriever",
    "EverwhenStore": "store",
    "memory_tools": "tools",
}
_EXTRA_PACKAGES = {"langchain", "langchain_core", "langgraph"}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    try:
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
    except ImportError as error:
        if (error.name or "").partition(".")[0] in _EXTRA_PACKAGES:
            raise MissingExtraError.naming("langchain", name) from error
        raise


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
