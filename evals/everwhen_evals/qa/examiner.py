"""Answer and judge every question for every system."""

import json
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import httpx

from everwhen import InvalidArgumentError
from everwhen_evals.data.cases import Question
from everwhen_evals.qa import prompts
from everwhen_evals.qa.endpoint import Endpoint, Reply
from everwhen_evals.qa.journal import Journal
from everwhen_evals.report import check_writable, write_text
from everwhen_evals.runner import Asked
from everwhen_evals.terminal import progress

_CITATION = re.compile(r"#[\w-]+")


@dataclass(frozen=True)
class Graded:
    """An answer, and the judge's verdict: None if it was neither yes nor no."""

    question: Question
    answer: Reply
    verdict: bool | None


class Examiner:
    """Two models behind one endpoint, and a folder for their replies."""

    def __init__(self, url: str | None, model: str | None, judge: str | None, folder: Path) -> None:
        if not (url and model and judge):
            raise InvalidArgumentError("--qa needs --qa-url, --qa-model and --judge-model.")
        check_writable(folder / "replies.jsonl")
        self._endpoint, self._journal = Endpoint(url), Journal(folder / "replies.jsonl")
        self._model, self._judge, self._folder = model, judge, folder

    def examine(
        self, labels: Sequence[str], asked: Sequence[Asked], jobs: int
    ) -> dict[str, list[Graded]]:
        """Grade each system, and write its answers as LongMemEval's hypothesis file."""
        gradable = [one for one in asked if one.question.abstain or one.question.answer is not None]
        if not gradable:
            raise InvalidArgumentError('--qa needs questions with an "answer". The data has none.')
        graded = {}
        with self._endpoint.connect() as client:
            for column, label in enumerate(labels):
                pairs = [(one.question, one.outcomes[column].context) for one in gradable]
                pool = ThreadPoolExecutor(jobs)
                try:
                    answers = pool.map(lambda pair: self._grade(client, *pair), pairs)
                    graded[label] = list(progress(answers, f"Answers of {label}", len(pairs)))
                finally:
                    pool.shutdown(cancel_futures=True)
                self._write_hypotheses(column, label, graded[label])
        return graded

    def _grade(self, client: httpx.Client, question: Question, context: str) -> Graded:
        def ask(model: str, prompt: str, identity: str) -> Reply:
            request = [model, identity]
            return self._journal.once(request, lambda: self._endpoint.ask(client, model, prompt))

        # Citations differ in every new store, and must not make a resumed run ask again.
        uncited = prompts.to_answer(question, _CITATION.sub("#", context))
        answer = ask(self._model, prompts.to_answer(question, context), uncited)
        judging = prompts.to_judge(question, answer.text)
        return Graded(question, answer, prompts.verdict(ask(self._judge, judging, judging).text))

    def _write_hypotheses(self, column: int, label: str, graded: Sequence[Graded]) -> None:
        lines = (
            json.dumps({"question_id": one.question.id, "hypothesis": one.answer.text}) + "\n"
            for one in graded
        )
        name = re.sub(r"[^\w-]+", "-", label)[:80]
        write_text(self._folder / f"hypotheses-{column + 1}-{name}.jsonl", "".join(lines))
