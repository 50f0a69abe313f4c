"""The package's public names, and what each needs installed."""

import subprocess
import sys

import pytest

import everwhen_langchain

WITHOUT = """
import sys

class Uninstalled:
    def find_spec(self, name, path=None, target=None):
        if name in sys.argv[1:]:
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)

sys.meta_path.insert(0, Uninstalled())
import everwhen, everwhen_langchain

for name in everwhen_langchain.__all__:
    try:
        exec(f"from everwhen_langchain import {name}")
        print(name)
    except everwhen.MissingExtraError as error:
        assert '".[langchain]"' in str(error) and name in str(error)
"""


def test_the_public_names_are_pinned():
    assert everwhen_langchain.__all__ == [
        "EverwhenMiddleware",
        "EverwhenRetriever",
        "EverwhenStore",
        "memory_tools",
    ]
    assert set(everwhen_langchain.__all__) <= set(dir(everwhen_langchain))
    assert not hasattr(everwhen_langchain, "EverwhenHistory")


@pytest.mark.parametrize(
    ("missing", "usable"),
    [
        (["langchain", "langgraph", "llama_index"], ["EverwhenRetriever", "memory_tools"]),
        (["langchain", "langgraph", "langchain_core"], []),
    ],
)
def test_a_name_imports_or_else_names_the_missing_extra(missing, usable):
    printed = subprocess.check_output([sys.executable, "-c", WITHOUT, *missing], encoding="utf-8")

    assert printed.split() == usable
