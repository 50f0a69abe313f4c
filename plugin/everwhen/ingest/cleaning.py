"""Make callers' text fit for the log: valid Unicode, with secrets redacted."""

import re
from collections.abc import Sequence
from typing import Any

from everwhen.ingest.redaction import Redactor
from everwhen.model import checks, limits
from everwhen.model.errors import InvalidArgumentError


def valid_unicode(text: str) -> str:
    """Text with lone surrogates replaced, since nothing downstream could encode them."""
    if text.isascii():
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


class Cleaner:
    """Cleans text, names and JSON values alike."""

    def __init__(
        self, redact: bool | Sequence[str | re.Pattern[str]], *, former_rules: bool = False
    ) -> None:
        if isinstance(redact, str) or not isinstance(redact, bool | Sequence):
            raise InvalidArgumentError(
                f"redact must be True, False or a list of patterns, not {redact!r:.80}."
            )
        self._redact, self._redactor = redact, None
        if redact is not False:
            self._redactor = Redactor(() if redact is True else redact, former_rules=former_rules)

    def former(self) -> "Cleaner":
        """The cleaner from whose output the keys of earlier imports were made."""
        return Cleaner(self._redact, former_rules=True)

    def text(self, text: str) -> str:
        """Valid and redacted text."""
        text = valid_unicode(text)
        return self._redactor.text(text) if self._redactor else text

    def name(self, value: object, label: str) -> str | None:
        """A name that is shown to a model, such as a speaker's."""
        return None if value is None else self.text(checks.name(value, label))

    def metadata(self, value: object) -> dict[str, Any]:
        """Checked and redacted metadata."""
        return {} if value is None else self.json(value, "metadata", limits.METADATA_CHARACTERS)

    def json(self, value: object, label: str, most: int) -> dict[str, Any]:
        """A checked and redacted JSON object."""
        checked = checks.json_object(value, label, most)
        cleaned: dict[str, Any] = self._redactor.value(checked) if self._redactor else checked
        return cleaned

    def fact_value(self, predicate: str, value: str) -> str:
        """A fact's value, which its predicate may show to be a secret."""
        cleaned = self.json({predicate: self.text(value)}, "value", limits.TEXT_CHARACTERS)
        return str(next(iter(cleaned.values())))
