"""The demo's story is true: each answer under a call is the one that its heading promises."""


def answers(outcome):
    assert outcome.status == 0
    return [call.partition("\n")[2].partition("\n\n")[0] for call in outcome.out.split(">>> ")[1:]]


def windows(table):
    return [row.split()[2:5] for row in table.splitlines()[1:]]


CHANGES = [
    ["Leeds", "2025-03-03", "2025-09-15"],
    ["Sheffield", "2025-09-15", "-"],
    ["Norvik", "2025-03-03", "2025-09-15"],
    ["Kestrel", "2025-09-15", "-"],
]


def test_every_scene_shows_what_it_claims(model, run, tmp_path):
    history, plans, dinner, general, stranger = answers(run("demo"))
    standing = dinner.partition("</memory>")[0]

    assert windows(history) == CHANGES
    assert [line.split()[:3] for line in plans.splitlines()] == [["Tue", "25", "Nov"]]
    assert all(word in standing for word in ("Sheffield", "Kestrel", "sesame", "metric"))
    assert "Leeds" not in standing and "Norvik" not in standing
    assert general.strip() == stranger.strip() == "(nothing)"
    assert not list(tmp_path.iterdir())


def test_the_story_holds_on_words_alone(run):
    history, _, dinner, *_ = answers(run("demo", "--words-only"))

    assert windows(history) == CHANGES
    assert "sesame" in dinner
