"""The adapter as an installed package, in a process of its own."""

import importlib
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from llama_index.core.agent.workflow import FunctionAgent

import everwhen_llamaindex
from everwhen import MissingExtraError
from everwhen_llamaindex import EverwhenMemory
from tests.llamaindex_adapter.scripted import MAKES_AGENTS, Script

ROOT = Path(__file__).parents[2]
ASK_IN_A_NEW_PROCESS = """
import asyncio, json, sys

for absent in ("langchain", "langchain_core", "langgraph", "openai"):
    sys.modules[absent] = None

from llama_index.core.agent.workflow import FunctionAgent
from llama_index.core.query_engine import RetrieverQueryEngine
from everwhen import Memory
from everwhen_llamaindex import EverwhenMemory, EverwhenRetriever
from tests.llamaindex_adapter.scripted import Script, text

async def prompts(user):
    script, question = Script(), "Which city did I move to?"
    engine = RetrieverQueryEngine.from_args(EverwhenRetriever(memory=user, k=5), llm=script.llm)
    await engine.aquery(question)
    chat = EverwhenMemory.from_memory(user, session="chat-2")
    await FunctionAgent(llm=script.llm).run(question, memory=chat)
    return [text(prompt) for prompt in script.prompts]

with Memory(sys.argv[1], embedder=None, extract="rules") as memory:
    print(json.dumps([asyncio.run(prompts(memory.scoped(name))) for name in ("alice", "ben")]))
"""


def python(code, *arguments, cwd):
    command = [sys.executable, "-c", code, *map(str, arguments)]
    done = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8", check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


@MAKES_AGENTS
async def test_a_new_process_knows_what_its_user_said_and_no_other_users_does(folder, alice):
    chat = EverwhenMemory.from_memory(alice, session="chat-1")
    await FunctionAgent(llm=Script().llm).run("I moved to Lisbon last week", memory=chat)

    hers, his = json.loads(python(ASK_IN_A_NEW_PROCESS, folder, cwd=ROOT))

    assert ["Lisbon" in prompt for prompt in hers + his] == [True, True, False, False]


def test_the_manuals_examples_run(model, tmp_path):
    page = (ROOT / "docs" / "llamaindex.md").read_text(encoding="utf-8")
    blocks = re.findall(r"```python\n(.*?)```", page, re.DOTALL)

    printed = python("\n".join(blocks), cwd=tmp_path)

    assert "I moved to Lisbon last week" in printed.split("\n\n")[1]
    assert "handbook.md" in printed


def test_the_assistant_recipe_minds_an_allergy_and_an_instruction(model, tmp_path):
    recipe = (ROOT / "cookbook" / "llamaindex_assistant.py").read_text(encoding="utf-8")

    standing, _ = python(recipe, cwd=tmp_path).split("[Today is Friday 2026-09-04.]")

    assert "peanuts" in standing and "metric" in standing


def test_the_public_names_are_pinned():
    assert everwhen_llamaindex.__all__ == [
        "EverwhenMemory",
        "EverwhenRetriever",
        "EverwhenToolSpec",
    ]


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.delitem(sys.modules, "everwhen_llamaindex")
    monkeypatch.setitem(sys.modules, "llama_index.core", None)

    with pytest.raises(MissingExtraError, match=r"\[llamaindex\]"):
        importlib.import_module("everwhen_llamaindex")
