"""The code on the LangChain page runs, top to bottom."""

import re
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
