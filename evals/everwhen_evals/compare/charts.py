"""Draw a comparison as SVG."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape

from everwhen_evals.compare.tables import Block, widest_split
from everwhen_evals.metrics import CUTOFFS

# Okabe and Ito's palette, which colour-blind readers can tell apart.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555")
_DASHES = ("none", "7 3", "2 3")
_WIDTH, _LEFT, _RIGHT, _TOP, _BOTTOM = 440, 52, 420, 40, 240
_LEGEND_TOP, _LEGEND_ROW = 300, 18


@dataclass(frozen=True)
class Chart:
    """A line for each system over evenly spaced steps: percentages, or else a log scale."""

    title: str
    axis: str
    steps: Sequence[object]
    lines: Mapping[str, Sequence[float]]
    logarithmic: bool = False

    @property
    def height(self) -> int:
        return _LEGEND_TOP + _LEGEND_ROW * math.ceil(len(self.lines) / self._legend_columns)

    @property
    def _legend_columns(self) -> int:
        return 2 if max(map(len, self.lines)) <= 22 else 1

    def shapes(self) -> str:
        """The chart's elements, without an `svg` around them."""
        ticks = self._ticks()
        parts = [_text(12, 22, self.title, 'font-weight="600" font-size="13"')]
        for tick in ticks:
            y = self._y(tick, ticks)
            parts.append(f'<path d="M{_LEFT} {y}H{_RIGHT}" stroke="#e3e3e3"/>')
            parts.append(_text(_LEFT - 8, y + 4, f"{tick:g}", 'text-anchor="end"'))
        middle = 'text-anchor="middle"'
        parts += [_text(self._x(i), _BOTTOM + 18, s, middle) for i, s in enumerate(self.steps)]
        parts.append(_text((_LEFT + _RIGHT) / 2, _BOTTOM + 37, self.axis, middle))
        parts += [self._line(i, label, ticks) for i, label in reversed(list(enumerate(self.lines)))]
        return "\n".join(parts)

    def _line(self, number: int, label: str, ticks: Sequence[float]) -> str:
        colour, values = _COLOURS[number % len(_COLOURS)], self.lines[label]
        pen = f'stroke="{colour}" stroke-width="2" stroke-dasharray="{_DASHES[number % 3]}"'
        points = [(self._x(i), self._y(value, ticks)) for i, value in enumerate(values)]
        row, column = divmod(number, self._legend_columns)
        left, top = _LEFT + 184 * column, _LEGEND_TOP + _LEGEND_ROW * row
        return "".join(
            [
                f'<path d="M{"L".join(f"{x} {y}" for x, y in points)}" fill="none" {pen}/>',
                *(
                    f'<circle cx="{x}" cy="{y}" r="3" fill="{colour}">'
                    f"<title>{escape(label)}: {value:g}</title></circle>"
                    for (x, y), value in zip(points, values, strict=True)
                ),
                f'<path d="M{left} {top - 4}h24" {pen}/>',
                _text(left + 30, top, label),
            ]
        )

    def _ticks(self) -> list[float]:
        values = [value for line in self.lines.values() for value in line]
        if self.logarithmic:
            low = math.floor(math.log10(max(min(values), 0.001)))
            high = max(math.ceil(math.log10(max(*values, 0.001))), low + 1)
            return [10.0**power for power in range(low, high + 1)]
        step = 5 if min(values) >= 75 else 10 if min(values) >= 40 else 20
        return list(range(min(int(min(values) // step * step), 90), 101, step))

    def _x(self, step: int) -> float:
        return round(_LEFT + 14 + (_RIGHT - _LEFT - 28) * step / (len(self.steps) - 1), 1)

    def _y(self, value: float, ticks: Sequence[float]) -> float:
        low, high, at = ticks[0], ticks[-1], max(value, ticks[0])
        if self.logarithmic:
            low, high, at = math.log(low), math.log(high), math.log(at)
        return round(_BOTTOM - (_BOTTOM - _TOP) * (at - low) / (high - low), 1)


def recall_at_k(results: Block) -> list[Chart]:
    """Session hit@k and turn recall@k."""
    blocks, asked = _widest(results)
    return [
        Chart(
            f"{level.capitalize()} {name}@k, percent ({asked})",
            "k",
            CUTOFFS,
            {label: [b[level][f"{name}@{k}"] for k in CUTOFFS] for label, b in blocks.items()},
        )
        for level, name in (("session", "hit"), ("turn", "recall"))
        if level in next(iter(blocks.values()))
    ]


def accuracy_by_tokens(results: Block) -> list[Chart]:
    """How often the first so many tokens of a ranking hold all the evidence."""
    blocks, asked = _widest(results)
    curves = {label: block["evidence_within_tokens"] for label, block in blocks.items()}
    first = next(iter(curves.values()))
    if None in first.values():
        return []
    lines = {label: list(curve.values()) for label, curve in curves.items()}
    title = f"All evidence seen, percent ({asked})"
    return [Chart(title, "tokens of the ranking read", list(first), lines)]


def latency(timings: Block) -> list[Chart]:
    """The percentiles of a search."""
    lines = {label: list(block["search"].values()) for label, block in timings["systems"].items()}
    steps = ("p50", "p95", "p99")
    return [Chart("Search latency, ms (log scale)", "percentile", steps, lines, logarithmic=True)]


def standalone(charts: Sequence[Chart]) -> str:
    """The charts side by side as one image, on white so that it reads on a dark page too."""
    width, height = _WIDTH * len(charts), max(chart.height for chart in charts)
    title = escape("; ".join(chart.title for chart in charts))
    groups = "".join(
        f'<g transform="translate({_WIDTH * i})">{chart.shapes()}</g>\n'
        for i, chart in enumerate(charts)
    )
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" role="img" aria-label="{title}" fill="#222" '
        'font-family="system-ui, Helvetica, Arial, sans-serif" font-size="12">\n'
        f'<rect width="{width}" height="{height}" rx="6" fill="#fff"/>\n{groups}</svg>\n'
    )


def _widest(results: Block) -> tuple[dict[str, Block], str]:
    split = widest_split(results)
    blocks = {label: splits[split] for label, splits in results["systems"].items()}
    count = next(iter(blocks.values()))["questions"]
    return blocks, f"{count} questions" if split == "all" else f"{count} {split} questions"


def _text(x: float, y: float, content: object, attributes: str = "") -> str:
    return f'<text x="{x:g}" y="{y:g}" {attributes}>{escape(str(content))}</text>'
