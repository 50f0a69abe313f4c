"""Whatever is in public_api.txt is kept for good. A line may be added, and none changed.

To see the surface as it is now: python -m tests.test_public_api
"""

import importlib
import inspect
import subprocess
import sys
from pathlib import Path

import typer

import everwhen
import everwhen_cli.app
from everwhen_evals.cli import EVALS

PACKAGES = ("everwhen", "everwhen_langchain", "everwhen_llamaindex", "everwhen_mcp")


def parameters(function):
    bare = [
        one.replace(annotation=one.empty, default=plain(one.default))
        for one in inspect.signature(function).parameters.values()
        if one.name != "self"
    ]
    return str(inspect.Signature(bare))


def plain(default):
    simple = default is inspect.Parameter.empty or isinstance(default, str | int | tuple | None)
    return default if simple else ...


def members(name, value):
    if not inspect.isclass(value):
        yield name + parameters(value)
        return
    yield name
    inherited = {field for base in value.__bases__ for field in getattr(base, "model_fields", ())}
    for field in getattr(value, "model_fields", ()):
        if field not in inherited:
            yield f"{name}.{field}"
    for attribute, member in vars(value).items():
        if isinstance(member, property) and not attribute.startswith("_"):
            yield f"{name}.{attribute}"
        elif inspect.isfunction(member) or isinstance(member, classmethod):
            own_init = attribute == "__init__" and member.__module__.startswith("everwhen")
            if own_init or not attribute.startswith(("_", "model_")):
                yield f"{name}.{attribute}{parameters(getattr(value, attribute))}"


def flags(name, command):
    yield name
    for parameter in command.params:
        yield from (f"{name} {flag}" for flag in (*parameter.opts, *parameter.secondary_opts))


def surface():
    for package in map(importlib.import_module, PACKAGES):
        for name in package.__all__:
            yield from members(f"{package.__name__}.{name}", getattr(package, name))
    for name, command in typer.main.get_command(everwhen_cli.app.app).commands.items():
        yield from flags(f"$ everwhen {name}", command)
    for name in EVALS:
        single = typer.Typer(add_completion=False)
        single.command()(importlib.import_module(f"everwhen_evals.{name}").command)
        yield from flags(f"$ everwhen eval {name}", typer.main.get_command(single))


def test_the_public_surface_is_the_pinned_one():
    pinned = Path(__file__).with_name("public_api.txt").read_text("utf-8").splitlines()

    assert sorted(surface()) == pinned


def test_no_error_is_a_runtime_error():
    errors = [getattr(everwhen, name) for name in everwhen.__all__ if name.endswith("Error")]

    assert all(issubclass(error, everwhen.EverwhenError) for error in errors)
    assert not any(issubclass(error, RuntimeError) for error in errors)
    assert issubclass(everwhen.InvalidArgumentError, ValueError)


def test_importing_loads_no_engine_and_no_framework():
    heavy = "chromadb onnxruntime tokenizers networkx huggingface_hub langchain_core llama_index"
    code = f"import sys, everwhen; print(*set(sys.modules) & set({heavy.split()}))"

    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == []


if __name__ == "__main__":
    print(*sorted(surface()), sep="\n")
