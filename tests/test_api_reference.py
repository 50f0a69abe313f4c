"""docs/api.md is what the docstrings say today."""

from docs.make_api import PAGE, reference


def test_the_reference_is_current():
    is_current = PAGE.read_text("utf-8") == reference()

    assert is_current, "Run `python docs/make_api.py`, and commit docs/api.md."
