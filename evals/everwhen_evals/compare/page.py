"""A comparison as one HTML page, which runs no script and loads nothing."""

from collections.abc import Iterable, Sequence
from html import escape

from everwhen_evals.compare import charts, tables
from everwhen_evals.compare.comparison import Comparison, is_miss
from everwhen_evals.contexts import Dated
from everwhen_evals.report import to_json
from everwhen_evals.runner import Asked, Outcome
from everwhen_evals.terminal import Table

_QUOTED_CHARACTERS = 400
_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #222; background: #fff; max-width: 62rem;
  margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
h2 { margin-top: 2.2rem; font-size: 1.2rem } h4 { margin: .8rem 0 .2rem }
.charts { display: flex; flex-wrap: wrap; gap: 1rem } svg { max-width: 100%; height: auto }
.wide, pre { overflow-x: auto } .quiet { color: #666 }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; font-size: 14px }
th, td { padding: .2rem .6rem; border-bottom: 1px solid #e3e3e3; text-align: right;
  overflow-wrap: normal } td { white-space: nowrap } th { vertical-align: bottom }
.text { text-align: left } summary { cursor: pointer; padding: .15rem 0 }
details details { margin-left: 1.2rem } ol, ul { margin: .2rem 0 .6rem }
.miss { border-left: 3px solid #e3e3e3; padding-left: 1rem; margin: .3rem 0 1rem }
.warning { background: #fff4d6; padding: .5rem .8rem }
"""


def render(report: tables.Block, comparison: Comparison, warnings: Iterable[str]) -> str:
    """The page. All text from the data or the user is escaped."""
    results, timings, provenance = report["results"], report["timings"], report["provenance"]
    drawn = [
        *charts.recall_at_k(results),
        *charts.accuracy_by_tokens(results),
        *charts.latency(timings),
    ]
    title = escape(f"Memory compared on {provenance['data']['data']['file']}")
    return "\n".join(
        [
            '<!doctype html><html lang="en"><head><meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            '<meta http-equiv="Content-Security-Policy" '
            "content=\"default-src 'none'; style-src 'unsafe-inline'\">",
            f"<title>{title}</title><style>{_STYLE}</style></head><body><h1>{title}</h1>",
            *(f'<p class="warning">{escape(warning)}</p>' for warning in warnings),
            f"<p><code>{escape(provenance['command'])}</code></p>",
            '<div class="charts">',
            *(charts.standalone([chart]) for chart in drawn),
            "</div>",
            *map(_table, reversed(list(tables.headlines(results, timings)))),
            *map(_table, tables.slices(results)),
            '<h2>Misses</h2><p class="quiet">Questions whose first session is not evidence.</p>',
            *(_misses(comparison, column) for column in range(len(comparison.labels))),
            f"<h2>Provenance</h2><pre>{escape(to_json(provenance))}</pre></body></html>\n",
        ]
    )


def _table(table: Table) -> str:
    def row(tag: str, values: Sequence[object]) -> str:
        cells = (
            f'<{tag} class="{"text" if is_text else "number"}">{escape(table.cell(value))}</{tag}>'
            for value, is_text in zip(values, table.text_columns, strict=True)
        )
        return f"<tr>{''.join(cells)}</tr>"

    rows = "\n".join([row("th", table.columns), *(row("td", values) for values in table.rows)])
    return f'<h2>{escape(table.title)}</h2><div class="wide"><table>{rows}</table></div>'


def _misses(comparison: Comparison, column: int) -> str:
    scored = comparison.scored
    missed = [_miss(one, one.outcomes[column]) for one in scored if is_miss(one.outcomes[column])]
    heading = f"<b>{escape(comparison.labels[column])}</b>: {len(missed)} of {len(scored)}"
    return f"<details><summary>{heading}</summary>{''.join(missed)}</details>"


def _miss(asked: Asked, outcome: Outcome) -> str:
    question = asked.question
    sessions, turns = (
        ", ".join(str(rank or "not found") for rank in places) or "not labelled"
        for places in (outcome.ranks.session, outcome.ranks.turn)
    )
    facts = f"{question.id} · {question.type} · {question.split}"
    answer = f"<p>Answer: {escape(question.answer)}</p>" if question.answer else ""
    return (
        f'<details><summary>{escape(question.text)} <span class="quiet">{escape(facts)}</span>'
        f'</summary><div class="miss">{answer}'
        f"<h4>Evidence: session rank {sessions}; turn rank {turns}</h4>"
        f"<ul>{_quotes(asked.evidence)}</ul>"
        f"<h4>Ranked first</h4><ol>{_quotes(outcome.best)}</ol></div></details>\n"
    )


def _quotes(turns: Iterable[Dated]) -> str:
    return "".join(
        f'<li><span class="quiet">{at:%Y-%m-%d} {escape(turn.speaker or turn.role)}</span> '
        f"{escape(_shortened(turn.text))}</li>"
        for at, turn in turns
    )


def _shortened(text: str) -> str:
    return text if len(text) <= _QUOTED_CHARACTERS else text[:_QUOTED_CHARACTERS] + "…"
