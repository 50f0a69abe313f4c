"""Every recipe runs without a key, leaves nothing behind, and shows what it says it shows."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

RECIPES = sorted((Path(__file__).parents[1] / "cookbook").glob("*.py"))

# Each phrase must be printed after the one before it.
PRINTS = {
    "anthropic_tools": ["Oslo", "Lisbon", "['Where have I lived?', 'Those are the places.']"],
    "distiller_in_both": ["LangChain", "lives in: Braga", "LlamaIndex", "shoe size: 39"],
    "erase_a_user": ["Erased: 2", "['ben@example.com']", "Biscuit", "verifies: True", "her: 0"],
    "llamaindex_agent": ["alice, friday", "Lisbon", "ben, friday\nuser: Where do I live?"],
    "llamaindex_citations": ["Source 1", "from handbook.md, cited as handbook.md:1-3"],
    "manage_memories": ["Put right", "Braga", "outdated", "hidden", "Braga", "peanuts: 0"],
    "openai_chat": ["alice, friday", "Lisbon", "ben, friday\nuser: Where do I live?"],
    "shared_by_both": ["LlamaIndex is sent", "Lisbon", "LangChain finds", "Brompton"],
    "time_travel": ["Now: Porto", "In 2024: Turin", "before the late report: Oslo"],
}


@pytest.mark.parametrize("recipe", RECIPES, ids=lambda path: path.stem)
def test_a_recipe_runs(recipe, model, tmp_path):
    keyless = {name: value for name, value in os.environ.items() if not name.endswith("API_KEY")}

    done = subprocess.run(
        [sys.executable, str(recipe)],
        cwd=tmp_path,
        env=keyless | {"PYTHONUTF8": "1"},
        capture_output=True,
        encoding="utf-8",
        check=False,
    )

    assert done.returncode == 0, done.stderr
    assert "Traceback" not in done.stderr
    assert list(tmp_path.iterdir()) == []
    rest = done.stdout
    assert rest.strip()
    for phrase in PRINTS.get(recipe.stem, []):
        assert phrase in rest, done.stdout
        rest = rest.partition(phrase)[2]


def test_every_recipe_with_expected_output_exists():
    assert set(PRINTS) <= {recipe.stem for recipe in RECIPES}
