"""Write docs/api.md from the public names' signatures and docstrings: python docs/make_api.py"""

import ast
import importlib
import inspect
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

PAGE = Path(__file__).with_name("api.md")
PACKAGES = ("everwhen", "everwhen_langchain", "everwhen_llamaindex", "everwhen_mcp")

_WIDTH = 88
_SECTION = re.compile(r"^(\w+):\n((?: {4}.*\n?)+)", re.MULTILINE)
_OPENING = """# API reference

Made from the docstrings by `python docs/make_api.py`. [The guide](memory.md) shows these in use,
and the [command line](cli.md) has its own page."""


def reference() -> str:
    """The whole page."""
    packages = [importlib.import_module(name) for name in PACKAGES]
    blocks = [_OPENING, "\n".join(map(_contents, packages))]
    for package in packages:
        blocks += [f"## {package.__name__}", _prose(package.__doc__)]
        for name, value in _public(package):
            blocks.append(f"### {package.__name__}.{name}")
            blocks += _class(value) if inspect.isclass(value) else _function(name, value)
    return "\n\n".join(filter(None, blocks)) + "\n"


def _public(package: Any) -> list[tuple[str, Any]]:
    """`Memory` first, as a reader wants it."""
    names = sorted(package.__all__, key=lambda name: (name != "Memory", name))
    return [(name, getattr(package, name)) for name in names]


def _contents(package: Any) -> str:
    links = (f"[{name}](#{package.__name__}{name.lower()})" for name, _ in _public(package))
    return f"- `{package.__name__}`: {', '.join(links)}"


def _class(value: type) -> Iterator[str]:
    definition = _definition(value)
    bases = ", ".join(map(ast.unparse, _visible(definition.bases)))
    lines = [f"class {value.__name__}({bases})" if bases else f"class {value.__name__}"]
    fields = [one for one in definition.body if isinstance(one, ast.AnnAssign)]
    lines += [f"    {_field(one)}" for one in fields if not ast.unparse(one).startswith("_")]
    members = vars(value)
    if _is_ours(members.get("__init__")):
        lines += ["", _signature(value.__name__, members["__init__"])]
    yield _code("\n".join(lines))
    yield _prose(value.__doc__)
    for name, member in members.items():
        function = member.fget if isinstance(member, property) else member
        function = getattr(function, "__func__", function)
        is_twin = name.startswith("a") and name[1:] in members
        if name.startswith(("_", "model_")) or is_twin or not _is_ours(function):
            continue
        yield f"#### {value.__name__}.{name}"
        if isinstance(member, property):
            yield f"A property. {_prose(function.__doc__)}".strip()
        else:
            yield from _function(name, function)
        if f"a{name}" in members:
            yield f"Async: `a{name}`."


def _function(name: str, function: Any) -> list[str]:
    return [_code(_signature(name, function)), _prose(function.__doc__)]


def _signature(name: str, function: Any) -> str:
    """As the source has it, since annotations print differently from one Python to the next."""
    definition = _definition(function)
    arguments = definition.args
    arguments.args = [one for one in arguments.args if one.arg not in ("self", "cls")]
    for one in ast.walk(arguments):
        if isinstance(one, ast.arg) and one.annotation:
            one.annotation = ast.Name(_annotation(one.annotation))
    result = "" if definition.name == "__init__" else f" -> {_annotation(definition.returns)}"
    start = "async " * isinstance(definition, ast.AsyncFunctionDef) + name
    listed = re.sub(r"(\w+: [^=:]+)=", r"\1 = ", ast.unparse(arguments))
    if len(line := f"{start}({listed}){result}") <= _WIDTH:
        return line
    rows = re.split(r", (?=\*|\w+: )", listed)
    return "\n".join([f"{start}(", *(f"    {row}," for row in rows), f"){result}"])


def _annotation(node: ast.expr) -> str:
    is_quoted = isinstance(node, ast.Constant) and isinstance(node.value, str)
    return node.value if is_quoted else ast.unparse(node)


def _field(node: ast.AnnAssign) -> str:
    return f"{ast.unparse(node.target)}: {_annotation(node.annotation)}"


def _visible(bases: list[ast.expr]) -> list[ast.expr]:
    return [one for one in bases if not ast.unparse(one).startswith("_")]


def _definition(value: Any) -> Any:
    return ast.parse(textwrap.dedent(inspect.getsource(value))).body[0]


def _is_ours(member: object) -> bool:
    """Written in this project, and not generated as a dataclass's `__init__` is."""
    if not inspect.isfunction(member):
        return False
    original = inspect.unwrap(member)
    return original.__module__.startswith("everwhen") and original.__code__.co_filename[0] != "<"


def _prose(docstring: str | None) -> str:
    """A docstring, with each section such as `Args:` as a list."""

    def as_list(section: re.Match[str]) -> str:
        items = textwrap.dedent(section[2]).replace("\n    ", "\n  ")
        if section[1] != "Args":
            return f"{section[1]}:\n\n{section[2]}"
        return re.sub(r"^(\*{0,2}\w[\w, ]*):", r"- `\1`:", items, flags=re.MULTILINE)

    return _SECTION.sub(as_list, inspect.cleandoc(docstring or ""))


def _code(text: str) -> str:
    return f"```text\n{text}\n```"


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8", newline="\n")
