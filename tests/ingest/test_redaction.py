"""Secrets are removed, and everything else is left exactly as it was."""

import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from everwhen import InvalidArgumentError
from everwhen.ingest.redaction import Redactor

redact = Redactor().text

# Made up, and joined here so that no scanner takes them for real.
RANDOM = "aB3dE5gH7j" * 4
JWT = "ey" + "JhbGciOiJIUzI1NiJ9." + "ey" + "JzdWIiOiIxIn0." + RANDOM
BEGIN, END = (f"-----{word} RSA PRIVATE " + "KEY-----" for word in ("BEGIN", "END"))
PREFIXES = (
    "sk- sk-proj- sk-ant-api03- sk-or-v1- sk_live_ rk_test_ whsec_ AIza ya29. ghp_ gho_ "
    "github_pat_ glpat- xoxb-1 hf_ gsk_ npm_ lsv2_pt_ xai- pplx- tvly- pcsk_ pypi-AgE"
).split()
KEYS = [prefix + RANDOM for prefix in PREFIXES] + ["AKI" + "A" + "Q7" * 8, JWT]


@pytest.mark.parametrize("key", KEYS, ids=lambda key: key[:10])
def test_a_vendors_key_is_removed_wherever_it_stands(key):
    assert redact(f"Use {key}, please.") == "Use [redacted], please."
    assert redact(f"密钥是{key}。") == "密钥是[redacted]。"
    assert redact(json.dumps(f"first\n{key}")) == json.dumps("first\n[redacted]")


@pytest.mark.parametrize(
    ("form", "secret"),
    [
        ("Authorization: Bearer @@", "abc123def456.ghi"),
        ("curl -H 'authorization: Basic @@' x", "dXNlcjpwYXNz"),
        ("send bearer @@.", "0123456789abcdef"),
        ("postgresql://ana:@@@db.example.com/app", "p@ss#w0rd"),
        ("redis://:@@@localhost:6379", "letmein"),
        ("password=@@&user=ana", "letmein"),
        ("DB_PASSWORD=@@\nDB_USER=ana", "hunter2!"),
        ("password=@@", "p@ss(w0rd)&9;x"),
        ("Server=x;Pwd=@@;Port=1", "hunter2"),
        ("db:\n  password: @@\n  user: ana", "letmein"),
        ("My password: @@ (don't share it)", "Tr0ub4dor"),
        ("**Password:** @@", "hunter2"),
        ('{"api_key": "@@", "n": 1}', 'two \\" words'),
        ("clientSecret = '@@'", "correct horse"),
        ('password: str = "@@"', "hunter2"),
        ('os.environ["API_KEY"] = "@@"', "abc"),
        ("aws_secret_access_key = @@", "wJ/" + RANDOM),
        ("GET /a?access_token=@@ HTTP/1.1", "9f8e7d6c5b4a"),
        ("X-Api-Key: @@", "123e4567-e89b-12d3-a456-426614174000"),
        ("mysql --password @@ -h db", "hunter2"),
        ("https://hooks.slack.com/" + "services/@@", "T01/B02/" + RANDOM),
    ],
)
def test_a_secret_is_removed_and_what_surrounds_it_stays(form, secret):
    text, clean = (form.replace("@@", value, 1) for value in (secret, "[redacted]"))

    for _ in range(3):
        assert redact(text) == clean
        text, clean = json.dumps(text), json.dumps(clean)


def test_a_private_key_goes_and_the_lines_after_it_keep_their_numbers():
    key = f"{BEGIN}\n{RANDOM}\r\n{RANDOM}==\n{END}"

    assert redact(f"a\n{key}\nb") == "a\n[redacted]\n\r\n\n\nb"
    assert redact(json.dumps({"k": key})) == '{"k": "[redacted]"}'
    assert redact(f"{BEGIN}\n{RANDOM}\nIt was cut short.") == "[redacted]\n\nIt was cut short."


@pytest.mark.parametrize(
    "text",
    [
        "id 123e4567-e89b-12d3-a456-426614174000, commit " + "9fceb02d0a" * 4,
        "INV-2024-0042 and SK-1234 are on sk-1234-Fix-the-login-page-for-good",
        "task-0123456789abcdef0123456789 uses sk-learn-pipelines-for-classification",
        "The secret: always add salt. I forgot my password: can you help?",
        "The secret: 2 cups of flour. Secret: 350-degree oven",
        "The bearer of bad news needs bearer authentication.",
        "max_tokens=100, token_count: 12345678, tokens = 4096",
        'token = "(" ; eos_token="</s>"; token: Token',
        "connect(password=password, api_key=key, secret=self.secret)",
        'api_key = os.environ["API_KEY"]; password = getpass()',
        "def login(password: str, token: str | None = None):\n    password: str\n",
        'input("Password: ") + other("x")',
        "if password == other: pass",
        "PASSWORD=$DB_PASSWORD api_key=${KEY} secret=<yours> PWD=/home/ana",
        'api_key="your-api-key" postgresql://ana:${PASSWORD}@db/app',
        "http://localhost:8080?mail=ana@example.com ssh://git@example.com:22/a",
        f"It starts with {BEGIN} and ends with {END}.",
    ],
)
def test_identifiers_prose_and_code_are_left_alone(text):
    assert redact(text) == text


def test_a_value_is_redacted_by_its_name_at_any_depth():
    kept = {"max_tokens": "100", "token_count": "12345678", "token": "cat", "secret": True}
    value = {"a": [{"Password": "a b", "apiKey": ["k"], **kept}], "note": f"see {KEYS[0]}"}

    assert Redactor().value(value) == {
        "a": [{"Password": "[redacted]", "apiKey": ["[redacted]"], **kept}],
        "note": "see [redacted]",
    }
    assert value["a"][0]["Password"] == "a b"


def test_secrets_used_as_keys_go_and_their_values_stay():
    clean = Redactor().value({KEYS[0]: 1, KEYS[1]: 2})

    assert RANDOM not in str(clean)
    assert list(clean.values()) == [1, 2]


def test_extra_patterns_add_to_the_built_in_ones_and_spare_the_mark():
    redactor = Redactor([r"EMP-\d+", re.compile("red|x*", re.IGNORECASE), r"(?s)<a>.*?</a>"])

    clean = redactor.text(f"EMP-12 RED {KEYS[0]} <a>\n</a>")

    assert clean == redactor.text(clean) == "[redacted] [redacted] [redacted] [redacted]\n"


@pytest.mark.parametrize("extra", [["("], [7], [re.compile(b"a")], "abc", None])
def test_a_bad_pattern_is_refused(extra):
    with pytest.raises(InvalidArgumentError, match="redact"):
        Redactor(extra)


PIECES = [*KEYS[:3], *KEYS[-2:], BEGIN, END, RANDOM, "[redacted]", "hunter2", "Bearer ", "://"]
PIECES += ["password", "token", *"=:@\"'\\ \n-.a", "\r\n", "\ud800"]


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=14).map("".join))
def test_redacting_keeps_the_lines_and_a_second_pass_changes_nothing(text):
    clean = redact(text)

    assert clean.count("\n") == text.count("\n")
    assert redact(clean) == clean


@pytest.mark.parametrize("unit", ["eyJ-", "sk-a-", "://a:", 'token\\\\"', "pwd=[", BEGIN, "\\"])
def test_a_long_run_of_near_misses_does_not_hide_the_secret_after_it(unit):
    noise = unit * (300_000 // len(unit)) + " @"

    assert redact(f"{noise} {KEYS[0]}").endswith(" [redacted]")
