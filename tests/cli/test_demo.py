"""The demo's story is true: each answer under a call is the one that its heading promises."""

import re


def test_every_scene_shows_what_it_claims(model, run, tmp_path):
    outcome = run("demo")
    told, *calls = outcome.out.split(">>> ")
    food, now, before, first, second, unknown, context, stranger = (
        call.partition("\n")[2].partition("\n\n")[0] for call in calls
    )

    assert outcome.status == 0
    assert re.search(r"(#\S+) +Peanuts", told)[1] in food
    assert "Lisbon" in now and "Porto" not in now
    assert "Porto" in before and "Lisbon" not in before
    assert "INV-2024-0042" in first
    assert "INV-2024-0043" in second
    assert unknown.strip() == stranger.strip() == "(nothing)"
    assert "Lisbon" in context and "INV" not in context
    assert not list(tmp_path.iterdir())
