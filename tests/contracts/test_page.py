"""The code on the page for plain SDKs runs, top to bottom, against the mocks."""

import re
from pathlib import Path

import pytest

PAGE = Path(__file__).parents[2] / "docs" / "conversation.md"


@pytest.mark.usefixtures("model")
def test_what_one_sdk_was_told_reaches_the_other(openai, anthropic, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name, mock in {"OPENAI": openai, "ANTHROPIC": anthropic}.items():
        monkeypatch.setenv(f"{name}_BASE_URL", mock.url)
        monkeypatch.setenv(f"{name}_API_KEY", "none")

    exec("\n".join(re.findall(r"```python\n(.*?)```", PAGE.read_text("utf-8"), re.S)), {})

    assert "Lisbon" in anthropic.requests[0].text
    assert capsys.readouterr().out == "True\n"
