"""The application's model, and what it is to look out for."""

from collections.abc import Callable, Collection, Mapping
from typing import Any, Protocol

from everwhen.model import checks
from everwhen.model.errors import InvalidArgumentError
from everwhen.text.words import predicate_key


class _ChatModel(Protocol):
    def invoke(self, input: Any, /) -> Any: ...


class _Llm(Protocol):
    def complete(self, prompt: str, /) -> Any: ...


ModelLike = _ChatModel | _Llm | Callable[[str], Any]


class Distiller:
    """A model for `Memory(distiller=...)`, with options. A bare model serves if none is needed.

    Args:
        model: A LangChain chat model, a LlamaIndex LLM, or a function from prompt to reply, which
            may be async.
        guidance: Your own words on what matters, added to the prompt.
        attributes: Predicates of your own, each with what it means: `{"plan_tier": "their plan"}`.
        never: What is not to be kept: topics such as "health" and "money", predicates, or a kind
            in your own words. Topics and predicates are enforced; the rest is asked of the model.
    """

    def __init__(
        self,
        model: ModelLike,
        *,
        guidance: str = "",
        attributes: Mapping[str, str] | None = None,
        never: Collection[str] = (),
    ) -> None:
        methods = (getattr(model, name, None) for name in ("complete", "invoke", "__call__"))
        if (ask := next(filter(callable, methods), None)) is None:
            raise InvalidArgumentError(
                "distiller must be a LangChain chat model, a LlamaIndex LLM or a function from "
                f"prompt to reply, not {type(model).__name__}."
            )
        if attributes is not None and not isinstance(attributes, Mapping):
            raise InvalidArgumentError("attributes must be a dict from predicates to meanings.")
        self._ask: Callable[[str], Any] = ask
        self._guidance = checks.string(guidance, "guidance").strip()
        self._attributes = {
            predicate_key(checks.name(name, "attributes")): checks.string(meaning, "attributes")
            for name, meaning in (attributes or {}).items()
        }
        self._never = checks.names(never, "never")

    @staticmethod
    def schema() -> dict[str, Any]:
        """The JSON schema of an answer, for a model's structured output."""
        from everwhen.reading.llm.answers import answer_schema

        return answer_schema()
