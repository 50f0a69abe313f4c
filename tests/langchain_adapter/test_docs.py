"""The code on the LangChain page runs, top to bottom."""

import re
import runpy
from pathlib import Path

import pytest

PAGE = Path(__file__).parents[2] / "docs" / "langchain.md"


@pytest.mark.usefixtures("model")
def test_the_page_s_code_runs_and_prints_what_its_comments_say(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    code = "\n".join(re.findall(r"```python\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.S))
    exec(compile(code, str(PAGE), "exec"), {})

    promised = re.findall(r"^print\(.*\)  # (.*)$", code, re.M)
    assert promised and capsys.readouterr().out.splitlines() == promised


@pytest.mark.usefixtures("model")
def test_the_assistant_recipe_minds_an_allergy_and_an_instruction_months_later(capsys):
    runpy.run_path(str(PAGE.parents[1] / "cookbook" / "langchain_assistant.py"))

    system, _, request = capsys.readouterr().out.partition("human: ")
    assert "peanuts" in system and "metric" in system
    assert "Today is Friday, 2025-09-05." in request
