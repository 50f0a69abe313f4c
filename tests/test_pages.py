"""The code in the README and the guide runs as written, and their links lead somewhere."""

import re
from pathlib import Path

import pytest
from langchain_core.language_models import FakeListChatModel
from llama_index.core.llms import MockLLM

ROOT = Path(__file__).parents[1]


def run(page, names):
    code = "\n".join(re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.S))
    try:
        exec(compile(code, page, "exec"), names)
    finally:
        names["memory"].close()
    return code


@pytest.mark.usefixtures("model")
def test_the_readme_reaches_both_frameworks_prompts(tmp_path, monkeypatch, capsys):
    prompts = []

    class Recording(FakeListChatModel):
        def _call(self, messages, *args, **kwargs):
            prompts.append(str(messages))
            return "Lisbon."

    monkeypatch.chdir(tmp_path)
    run(
        "README.md", {"model": Recording(responses=[""]), "llm": MockLLM()}
    )  # It echoes its prompt.

    context, after = capsys.readouterr().out.split("</memory>\nOslo\n")
    assert "lives in: Lisbon" in context
    assert "(outdated): I live in Oslo" in context
    assert "I moved to Lisbon" in prompts[0]
    assert "I moved to Lisbon" in after


@pytest.mark.usefixtures("model")
def test_the_guide_prints_what_its_comments_say(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    code = run("docs/memory.md", {})

    printed = re.sub(r"Today is .*</memory>\n", "", capsys.readouterr().out, flags=re.S)
    assert printed.splitlines() == re.findall(r"^ *print\(.*\)  # (.*)$", code, re.M)


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda p: p.name
)
def test_every_link_leads_to_a_file_and_a_heading(page):
    for target, anchor in re.findall(
        r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")
    ):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)$", linked.read_text("utf-8"), re.M)
            slugs = [re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings]
            assert anchor in slugs, f"{target}#{anchor}"
