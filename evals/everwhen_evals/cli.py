"""`everwhen eval`: list the evals, and import only the one that is run."""

import importlib
from collections.abc import Callable

import typer

from everwhen import EverwhenError

__all__ = ["app"]

EVALS = {
    "longmemeval": "Score recall on LongMemEval.",
    "locomo": "Score recall on LoCoMo.",
    "compare": "Run several systems on the same questions, and test their differences.",
    "score": "Score a ranking that was made elsewhere.",
    "context": "Measure what a context covers, and when it stays silent.",
    "assistant": "Score whether contexts over whole lives are true, and hold what is needed.",
    "prefeval": "Measure whether a context holds the preference that a request needs.",
    "time": "Score recaps and plans.",
    "privacy": "Score requests to forget, their look-alikes, and the erasure of echoes.",
    "working": "Score contexts for fixes, tool results, settings and table rows.",
    "suite": "Score contexts on a seeded workload of facts, times and identifiers.",
    "multilingual": "Score recall in several languages.",
    "facts": "Score the reading of facts, instructions and changes.",
    "ingest": "Count the work that importing a changed folder does.",
    "read": "Check that the cost of an import is linear in its size.",
    "speed": "Time everwhen beside other stores.",
    "vectors": "Measure the vector index against exact search.",
    "fit": "Fit the ranking, or what a context weighs, on the dev splits.",
    "reproduce": "Run the committed reports again, and show what differs.",
}

app = typer.Typer(
    name="eval",
    help="Measure everwhen, or compare it with another memory.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


def _forward_to(name: str) -> Callable[[typer.Context], None]:
    def forward(context: typer.Context) -> None:
        single = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
        try:
            single.command(name)(importlib.import_module(f"everwhen_evals.{name}").command)
            typer.main.get_command(single).main(context.args, prog_name=context.command_path)
        except EverwhenError as error:
            from everwhen_evals.terminal import note

            note(f"Error: {error}")
            raise typer.Exit(1) from None

    return forward


for _name, _summary in EVALS.items():
    app.command(
        _name,
        help=_summary,
        add_help_option=False,
        context_settings={"allow_extra_args": True, "ignore_unknown_options": True},
    )(_forward_to(_name))
