"""Turn a `--system` value, such as `bm25` or `my.module:Class,depth=3`, into a system."""

import importlib
import inspect
import json
import sys
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from everwhen import Embedder, InvalidArgumentError, MissingExtraError
from everwhen_evals.systems.protocol import System

BUILT_IN = {
    "everwhen": "memory:Everwhen",
    "everwhen-words": "memory:EverwhenWords",
    "bm25": "bm25:BM25",
    "vector": "vector:Vector",
    "hybrid": "hybrid:Hybrid",
    "chroma": "chroma:Chroma",
    "langgraph": "langgraph:LangGraph",
    "llamaindex": "llamaindex:LlamaIndex",
    "mem0": "mem0:Mem0",
}
_EXTRAS = {"langgraph": "langchain", "llamaindex": "llamaindex"}


def open_system(spec: str, folder: Path, embedder: Embedder) -> System:
    """A new, empty system that keeps its files in `folder`."""
    make, options = resolve(spec)
    return make(folder, embedder, **options)


def resolve(spec: str) -> tuple[Callable[..., System], dict[str, Any]]:
    """The class and the options that `spec` names, checked as far as can be without making one."""
    name, *pairs = spec.split(",")
    make = _built_in(name) if name in BUILT_IN else _plugged_in(name)
    options = dict(_option(pair) for pair in pairs)
    try:
        inspect.signature(make).bind("folder", "embedder", **options)
    except TypeError as error:
        raise InvalidArgumentError(
            f"The system {spec!r} can't be made as Class(folder, embedder, **options): {error}."
        ) from error
    return make, options


def is_everwhen(spec: str) -> bool:
    """Whether `spec` is a configuration of everwhen."""
    return spec.partition(",")[0] in ("everwhen", "everwhen-words")


def needs_encoder(spec: str) -> bool:
    """Whether `spec` is a built-in system that runs the default encoder."""
    name = spec.partition(",")[0]
    return name in BUILT_IN and name not in ("bm25", "everwhen-words") and ",encoder=" not in spec


def import_named(name: str) -> Any:
    """The object that `module:Name` names. The current folder is searched too."""
    module, _, attribute = name.partition(":")
    if (here := str(Path.cwd())) not in sys.path:
        sys.path.append(here)
    try:
        return getattr(importlib.import_module(module), attribute)
    except (ImportError, AttributeError, ValueError, TypeError, SyntaxError) as error:
        raise InvalidArgumentError(
            f"{name!r} can't be imported: {error}. Write module:Class, for a module that is "
            "installed or in the current folder."
        ) from error


def _built_in(name: str) -> Callable[..., System]:
    module, _, attribute = BUILT_IN[name].partition(":")
    if name == "mem0" and not find_spec("mem0"):
        raise MissingExtraError("The mem0 system needs mem0. Run: pip install mem0ai")
    try:
        make: Callable[..., System] = getattr(
            importlib.import_module(f"everwhen_evals.systems.{module}"), attribute
        )
    except ModuleNotFoundError as error:
        if name in _EXTRAS:
            raise MissingExtraError.naming(_EXTRAS[name], f"The {name} system") from error
        raise
    return make


def _plugged_in(name: str) -> Callable[..., System]:
    if ":" not in name:
        raise InvalidArgumentError(
            f"There is no system {name!r}. Choose from {', '.join(BUILT_IN)}, "
            "or name your own as module:Class."
        )
    make: Callable[..., System] = import_named(name)
    if not all(callable(getattr(make, method, None)) for method in ("add", "search")):
        raise InvalidArgumentError(
            f"{name} must be a class with add(sessions) and search(query, k, now)."
        )
    return make


def _option(pair: str) -> tuple[str, Any]:
    key, equals, value = pair.partition("=")
    if not (key and equals):
        raise InvalidArgumentError(f"{pair!r} is not an option. Write system,name=value.")
    try:
        return key, json.loads(value)
    except ValueError:
        return key, value
