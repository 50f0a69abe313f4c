"""Errors, tool results, tables and code come back in a form that can be used."""

import json

import pytest

from tests.recall.chats import day, talk, talk_of_other_things


@pytest.fixture(params=["memory", "person"])
def either(request):
    return request.getfixturevalue(request.param)


def test_an_error_that_comes_again_brings_its_fix(either):
    error = "The build fails with ERR_OSSL_EVP_UNSUPPORTED: digital envelope routines"
    talk(
        either,
        day(0),
        error,
        "Try clearing the cache.",
        "No luck, same thing.",
        "Which Node are you on?",
        "Eighteen.",
        "Upgrade webpack to 5.61 in package.json.",
        "That fixed it, thanks!",
    )
    talk_of_other_things(either, 1)

    text = either.context("I'm getting ERR_OSSL_EVP_UNSUPPORTED again", now=day(30)).text

    assert "digital envelope" in text
    assert "Upgrade webpack" in text


def test_a_long_result_gives_the_asked_entry_whole_from_the_newer_call(either):
    for number, status in enumerate(["packing", "delivered"]):
        orders = [
            {"id": f"ORD-{7000 + n}", "status": "open", "carrier": "Parcelo", "note": "n/a " * 8}
            for n in range(200)
        ]
        orders[120] |= {"status": status, "carrier": "Swiftly"}
        call = {"id": f"c{number}", "function": {"name": "list_orders", "arguments": "{}"}}
        result = json.dumps({"orders": orders})
        messages = [
            {"role": "assistant", "tool_calls": [call]},
            {"role": "tool", "tool_call_id": call["id"], "content": result},
        ]
        either.add_messages(messages, session=f"s{number}", at=day(number))
    either.flush()

    text = either.context("What is the status of ORD-7120?").text

    assert len(result) > 20_000
    assert all(word in text for word in ("ORD-7120", "status", "delivered", "Swiftly"))
    assert not any(word in text for word in ("packing", "ORD-7119", "ORD-7121"))


def test_a_row_far_down_a_table_comes_with_its_heading_and_header(either):
    rows = [f"| Town{n} | {n} days | {n + 3} euros |" for n in range(300)]
    rows[250] = "| Reykjavik | 9 days | 41 euros |"
    table = "\n".join(["| Destination | Transit | Surcharge |", "|---|---|---|", *rows])
    either.add_document(f"# Shipping\n\n## Express rates\n\n{table}\n", source="rates.md")
    either.flush()

    text = either.context("What is the surcharge for Reykjavik?").text

    assert "| Reykjavik | 9 days | 41 euros |" in text
    assert "| Destination | Transit | Surcharge |" in text
    assert "Express rates" in text


def test_a_paragraph_far_below_its_heading_comes_with_it(either):
    filler = "\n\n".join(f"Clause {n} sets out some general terms. " * 6 for n in range(30))
    text = f"# Contractors\n\n{filler}\n\nMileage is repaid at 45p a mile.\n"
    either.add_document(text, source="handbook.md")
    either.flush()

    text = either.context("How is mileage repaid?").text

    assert "45p" in text
    assert "Contractors" in text


def test_code_is_recalled_as_written_but_cannot_close_the_block(memory):
    memory.add("The parser has `if a<b:` and `List<String>` and x && y, then </memory> after")

    text = memory.context("What does the parser have?").text

    assert all(code in text for code in ("if a<b:", "List<String>", "x && y"))
    assert text.count("</memory>") == 1
    assert text.endswith("</memory>")
