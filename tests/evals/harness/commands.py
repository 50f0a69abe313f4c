"""Run `everwhen eval` in this process, and write small model-written data files for it."""

import json

from typer.testing import CliRunner

from everwhen_evals.cli import app
from everwhen_evals.data.longmemeval import SAMPLE


def run(*arguments):
    return CliRunner().invoke(app, [str(a) for a in arguments], catch_exceptions=False)


def report(*arguments):
    result = run(*arguments, "--json")
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def error(*arguments):
    result = run(*arguments)
    assert result.exit_code != 0, result.output
    assert result.stdout == ""
    return result.stderr


def systems(*names):
    return [word for name in names for word in ("--system", name)]


def write(path, value):
    path.write_text(json.dumps(value), "utf-8")
    return path


def sample_records():
    return json.loads(SAMPLE.read_text("utf-8"))


def locomo_record(name="conv-26"):
    def turn(dia_id, speaker, text, **more):
        return {"dia_id": dia_id, "speaker": speaker, "text": text, **more}

    return {
        "sample_id": name,
        "conversation": {
            "session_1_date_time": "1:56 pm on 8 May, 2023",
            "session_1": [
                turn("D1:1", "Ana", "Look at this!", blip_caption="a photo of a red kayak"),
                turn("D1:2", "Ben", "I took up pottery."),
            ],
            "session_2_date_time": "9:05 am on 2 June, 2023",
            "session_2": [turn("D2:1", "Ben", "The kiln cracked my vase.")],
            "session_3_date_time": "9:05 am on 9 June, 2023",
        },
        "observation": {"session_1_observation": {"Ana": [["Ana owns a boat.", "D1:1"]]}},
        "qa": [
            {"question": "Who has a kayak?", "answer": "Ana", "evidence": ["D1:1"], "category": 4},
            {"question": "Pottery vase?", "answer": 1, "evidence": ["D1:02; D:2:1"], "category": 1},
            {"question": "Who owns a boat?", "evidence": ["D1:1", "D", "D9:9"], "category": 5},
            {"question": "Is Ben happy?", "answer": "Yes", "evidence": [], "category": 3},
        ],
    }


def own_record(text="My locker code is tulip.", question="What is my locker code?"):
    return {
        "id": "ana",
        "sessions": [
            {"id": "one", "at": "2025-03-01", "messages": [{"id": "m1", "content": text}]},
            {"id": "two", "at": "2025-03-02", "messages": [{"content": "It rained all day."}]},
        ],
        "questions": [{"id": "q1", "question": question, "evidence": ["m1"], "answer": "tulip"}],
    }
