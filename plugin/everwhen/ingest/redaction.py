"""Remove keys, tokens, passwords and card numbers from text before it reaches the log.

Every repeat in these patterns is possessive or bounded, so the cost is linear in the text.
"""

import re
import string
from collections.abc import Iterable, Sequence
from typing import Any

from everwhen.ingest.cards import card_details, detail_keys
from everwhen.ingest.personal import mentioned_passwords, private_numbers, told_passwords
from everwhen.model.errors import InvalidArgumentError
from everwhen.model.events import REDACTED

# A key may follow the letter of an escape, as in JSON's \n or a URL's %3D.
_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%3D)|(?<=%20))"
_VENDOR_KEYS = (
    r"sk-(?:proj|ant|svcacct|admin)-(?=[\w-]{0,60}[A-Z0-9])[\w-]{20}",  # OpenAI, Anthropic
    r"sk-(?:[a-z0-9]{1,10}-){0,2}[A-Za-z0-9]{20}",  # OpenAI, OpenRouter, DeepSeek
    r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16}",  # Stripe
    r"(?:AKIA|ASIA)[A-Z0-9]{16}(?![A-Za-z0-9])",  # AWS
    r"AIza[\w-]{30}|ya29\.[\w-]{20}|GOCSPX-[\w-]{20}",  # Google
    r"gh[pousr]_[A-Za-z0-9]{20}|github_pat_[A-Za-z0-9]{20}|gl(?:pat|rt|dt)-[\w-]{20}",
    r"(?:xox[abeprs]|xapp)-\d[\w-]{14}",  # Slack
    r"(?:hf|gsk|r8|npm|lsv2_pt|lsv2_sk|dop_v1|shpat|shpss|lin_api|ntn|sbp)_[A-Za-z0-9]{30}",
    r"(?:xai|pplx|tvly(?:-dev|-prod)?)-[A-Za-z0-9]{30}|(?:pcsk_|nvapi-|pypi-AgE)[\w-]{40}",
    r"SG\.[\w-]{16,32}+\.[\w-]{16}|dapi[0-9a-f]{32}",  # SendGrid, Databricks
)
_TOKEN = re.compile(
    rf"(?=[ASGdeghlnprstwxy]){_START}(?:(?:{'|'.join(_VENDOR_KEYS)})[\w-]*+"
    r"|(?<![_-])eyJ[\w-]{8,}+\.[\w-]{2,}+\.[\w-]*+(?:\.[\w-]{8,}+){0,3})",
    re.ASCII,
)
_WEBHOOK = re.compile(r"(hooks\.slack\.com/services/|discord\.com/api/webhooks/)[\w/-]{20,}+")
_BEARER = re.compile(r"((?:[Bb]earer|BEARER)[ \t]{1,8}+)([\w.~+/-]{11,}[\w~+/-]=*+)", re.ASCII)
_URL_PASSWORD = re.compile(
    r"(:\\?/\\?/[^\s:/\"'<>\[]{0,256}+:)(?!\d{1,5}[?#,;)])([^\s/\"'<>\\]{1,1024})(?=@[\w\[])"
)
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
    r"(?:(?:[^-]++|-(?!----))*+-----END [A-Z0-9 ]{1,50}+-----"
    # A key that was cut short has no last line.
    r"|(?:(?:\s|\\++[nr])++(?:[A-Za-z0-9+/=]{16,}+|(?:Proc-Type|DEK-Info): [\w,-]++))++)"
)
_BASE64 = re.compile(r"[A-Za-z0-9+/]{16}")
_LINE_BREAK = re.compile(r"\r?\n")

_NAME = (
    r"pass(?:word|wd|phrase)|pwd|secret|token|authorization"
    r"|(?:api|access|secret|private|account|signing|encryption)[_ -]?key"
)
_NAME_HINTS = ("passw", "passphrase", "pwd", "secret", "token", "authorization", "key")
_TOLD_HINTS = ("password", "passphrase", "passcode", "pin ", "pin'", "pin’")
_MENTION_HINTS = ("passw", "passphrase", "passcode", "pw", "pin ", "pin:", "wifi", "wi-fi")
_SECRET_KEY = re.compile(rf"(?:{_NAME})s?\Z", re.IGNORECASE)
_PERSONAL_KEY = re.compile("card|ssn|social", re.IGNORECASE)
_BARE = r"[^\s\"'`\\,;&<>()\[\]{}]++"
_ASSIGNMENT = re.compile(
    rf"(?=[pstaePSTAE])(?P<name>(?i:{_NAME}))(?:\\{{0,15}}+[\"']\]?|\*\*)?"
    r"(?P<sign>[ \t]{0,40}+(?::=|=>|: ?(?:str|string) = |:(?:\*\*)?|=(?!=))[ \t]{0,40}+"
    r"|(?:(?<=--password)|(?<=--api-key)|(?<=--token)) (?!-))"
    r"(?:\"(?P<double>(?:[^\"\\\n]|\\.){1,4096}+)\""
    r"|'(?P<single>(?:[^'\\\n]|\\.){1,4096}+)'"
    r"|(?P<quote>\\{1,15}+[\"']|`)(?P<escaped>[^\n]{1,4096}?)(?<!\\)(?P=quote)"
    rf"|(?i:bearer |basic |token )?(?P<bare>(?P<head>{_BARE})"
    # A password may hold & or ; too, unless another setting follows it.
    rf"(?:[;&()\[\]{{}}]++(?!\.|[\w -]{{1,30}}+[=:]){_BARE})*+))",
    re.ASCII,
)
_PLACEHOLDER = re.compile(
    r"(?:bearer |basic )?(?:\[redacted\]|\$[a-z_]++|\$?\{[^{}]*+\}|\{\{.*\}\}|<[^<>]*+>|%s"
    r"|(?:[a-z]{2,4}[_-])?[*x.…]++|your[_ -][a-z_ -]++)",
    re.IGNORECASE,
)
_CODE = re.compile(
    r"(?i:none|null|nil|true|false|undefined|str|string|bytes|bool|int|text|any|required|optional)"
    r"|[A-Za-z_]\w*+(?:\.[A-Za-z_]++)++|(?=[A-Za-z_]++\Z).*(?i:pass|pwd|secret|token|key).*"
    r"|[$%*:=|~./-][A-Za-z_./]*+"
)
_WORDS = re.compile(r"(?:[^\W\d]|[’*-])++[.!?:]*+")
_MIXED_CASE = re.compile(r"[a-z][A-Z]{2}")

# Every vendor's key holds a long unbroken run, and prose has none: one C-speed pass tells.
_RUN_CHARACTERS = (string.ascii_letters + string.digits + "_-.").encode()
_RUN_TABLE = bytes(120 if byte in _RUN_CHARACTERS else 32 for byte in range(256))
_RUN = b"x" * 20


class Redactor:
    """Replaces secrets with `[redacted]`, and keeps the number of lines.

    An imported turn's key is a digest of its redacted text. So that stores keep knowing their
    turns, `former_rules` leaves out the rules that came after the first keys were made.
    """

    def __init__(
        self, extra: Sequence[str | re.Pattern[str]] = (), *, former_rules: bool = False
    ) -> None:
        if isinstance(extra, str | bytes) or not isinstance(extra, Sequence):
            raise InvalidArgumentError(
                f"redact must be True, False or a list of patterns, not {extra!r:.80}."
            )
        self._extra = [_compile(pattern) for pattern in extra]
        self._former_rules = former_rules

    def text(self, text: str, label: str = "") -> str:
        """The text without its secrets. `label` is the JSON key whose value it is."""
        # Removing one secret can lay bare the start of another.
        for _ in range(4):
            before, text = text, self._once(text, label)
            if text == before:
                break
        return text

    def value(self, value: Any) -> Any:
        """A copy of a JSON value without its secrets, in keys as well as values."""
        return self._walk(value, "")

    def _walk(self, value: Any, label: str) -> Any:
        if isinstance(value, str):
            name = _SECRET_KEY.search(label[-24:])
            return _blank(value) if name and _is_secret(name[0], value) else self.text(value, label)
        # A bare number is far more often an id, so its key must say what it is.
        if isinstance(value, int) and _PERSONAL_KEY.search(label):
            return REDACTED if any(private_numbers(str(value), label)) else value
        if isinstance(value, list | tuple):
            return [self._walk(item, label) for item in value]
        if not isinstance(value, dict):
            return value
        clean: dict[Any, Any] = {}
        details = set() if self._former_rules else detail_keys(value)
        for key, item in value.items():
            if not isinstance(key, str):
                clean[key] = self._walk(item, "")
                continue
            shown = self.text(key)
            # Two secret keys must not become one and lose a value.
            while shown != key and (shown in clean or shown in value):
                shown = f"{shown} {len(clean)}"
            clean[shown] = REDACTED if key in details else self._walk(item, key)
        return clean

    def _once(self, text: str, label: str) -> str:
        if _RUN in text.encode("ascii", "replace").translate(_RUN_TABLE):
            text = _TOKEN.sub(REDACTED, text)
            text = _WEBHOOK.sub(rf"\1{REDACTED}", text)
        if "PRIVATE KEY" in text:
            text = _PRIVATE_KEY.sub(_private_key, text)
        if "@" in text:
            text = _URL_PASSWORD.sub(_url_password, text)
        lowered = text.lower()
        if "bearer" in lowered:
            text = _BEARER.sub(_bearer, text)
        has_sign = ":" in text or "=" in text or "--" in text
        if has_sign and any(hint in lowered for hint in _NAME_HINTS):
            text = _ASSIGNMENT.sub(_assignment, text)
        if any(hint in lowered for hint in _TOLD_HINTS):
            text = _without(text, told_passwords(text))
        if not self._former_rules and any(hint in lowered for hint in _MENTION_HINTS):
            text = _without(text, mentioned_passwords(text))
        numbers = list(private_numbers(text, label))
        details = [] if self._former_rules else card_details(text, numbers)
        text = _without(text, sorted(numbers + details))
        for pattern in self._extra:
            text = pattern.sub(_extra_match, text)
        return text


def _compile(pattern: object) -> re.Pattern[str]:
    try:
        compiled = re.compile(pattern) if isinstance(pattern, str) else pattern
    except (re.error, OverflowError) as error:
        raise InvalidArgumentError(
            f"The redact pattern {pattern!r:.80} is not a regular expression: {error}."
        ) from None
    if not isinstance(compiled, re.Pattern) or not isinstance(compiled.pattern, str):
        raise InvalidArgumentError(
            f"A redact pattern must be a string or a compiled text pattern, not {pattern!r:.80}."
        )
    return compiled


def _blank(secret: str) -> str:
    return REDACTED + "".join(_LINE_BREAK.findall(secret))


def _without(text: str, spans: Iterable[tuple[int, int]]) -> str:
    kept, position = [], 0
    for start, end in spans:
        if start >= position and not _PLACEHOLDER.fullmatch(text[start:end]):
            kept += [text[position:start], REDACTED]
            position = end
    return "".join([*kept, text[position:]])


def _private_key(match: re.Match[str]) -> str:
    return _blank(match[0]) if _BASE64.search(match[0]) else match[0]


def _url_password(match: re.Match[str]) -> str:
    return match[0] if _PLACEHOLDER.fullmatch(match[2]) else match[1] + REDACTED


def _bearer(match: re.Match[str]) -> str:
    return match[1] + REDACTED if _looks_random(match[2]) else match[0]


def _extra_match(match: re.Match[str]) -> str:
    start, end = match.span()
    around = match.string[max(0, end - len(REDACTED)) : start + len(REDACTED)]
    return match[0] if not match[0].strip() or REDACTED in around else _blank(match[0])


def _assignment(match: re.Match[str], look_inside: bool = True) -> str:
    part = next(part for part in ("double", "single", "escaped", "bare") if match[part])
    value, (start, end) = match[part], match.span(part)
    # In input("Password: ") the quote ends a string; it doesn't open one.
    is_value = _is_literal(match) if part == "bare" else value[0] not in " ),;"
    if is_value and _is_secret(match["name"], value):
        return match.string[match.start() : start] + REDACTED + match.string[end : match.end()]
    if not look_inside:
        return match[0]
    rest = _ASSIGNMENT.sub(lambda inner: _assignment(inner, False), match[0][len(match["name"]) :])
    return match["name"] + rest


def _is_literal(match: re.Match[str]) -> bool:
    """Whether an unquoted value is the secret itself, rather than code or prose."""
    value, after = match["head"], match.string[match.end("head") : match.end("head") + 1]
    if match["name"].lower() == "secret" and match["sign"] == ": " and after == " ":
        return len(value) >= 16 and _looks_random(value)
    if value.lower() in ("bearer", "basic") or _CODE.fullmatch(value):
        return False
    if not _WORDS.fullmatch(value):
        return after not in ("(", "[") or not value.replace(".", "").isidentifier()
    if _looks_random(value):
        return after not in ("(", "[")
    if match["sign"] == "=":
        return after not in ("(", "[", ",", ")")
    is_setting = match["sign"] == ": " and after in ("", "\r", "\n", "\\") and value.isalpha()
    return is_setting and match["name"].lower().startswith("pass")


def _is_secret(name: str, value: str) -> bool:
    if not value.strip() or _PLACEHOLDER.fullmatch(value.strip()):
        return False
    name = name.lower()
    if name == "pwd":
        # The shell's PWD is a folder.
        return not value.startswith(("/", "~")) and value[1:2] != ":"
    # A parser's token is a word; a service's is long and random.
    return not name.startswith("token") or _looks_random(value)


def _looks_random(value: str) -> bool:
    if len(value) < 8 or " " in value:
        return False
    return any(character.isdigit() for character in value) or bool(_MIXED_CASE.search(value))
