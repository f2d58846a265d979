"""Sets results out as Markdown."""

import math
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import median

from harness.model import Samples, Workload
from harness.ratios import Comparison
from harness.text import Text


def preamble(text: Text, rounds: int) -> str:
    """Says what the figures were measured on."""
    model = re.search(r"^model name\s*: (.+)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    processor = model[1] if model else os.uname().machine
    tally = text.tally(repeat=1)
    return (
        f"Machine: {len(os.sched_getaffinity(0))} cores, {processor}. "
        f"Text: {text.path.name}, {tally.words:,} words, {tally.distinct:,} distinct. "
        f"Rounds: {rounds}. Figures are medians, and a spread is the least to the greatest.\n"
    )


def workload_section(workload: Workload, samples: Samples) -> str:
    """A row for each contender, with the spread of its headline figure."""
    headline, *others = workload.metrics
    rows = [
        [
            name,
            *_median_and_spread([run[headline] for run in runs]),
            *(figure(median(run[metric] for run in runs)) for metric in others),
        ]
        for name, runs in samples.items()
    ]
    headings = ["Engine", headline.heading, "Spread", *(metric.heading for metric in others)]
    return f"## {workload.name}\n\n{workload.summary}\n\n{_table(headings, rows)}"


def ratios_section(comparisons: Iterable[Comparison]) -> str:
    """A row for each ratio, beside its goal."""
    rows = []
    for each in comparisons:
        goal = each.ratio.goal
        verdict = (
            ["", ""] if goal is None else [f"{goal:g}", "yes" if each.median >= goal else "no"]
        )
        rows.append(
            [f"`{each.ratio.name}`", each.peer, *_median_and_spread(each.by_round), *verdict]
        )
    table = _table(["Ratio", "Against", "Median", "Spread", "Goal", "Met"], rows)
    return f"## Ratios\n\nEach is Rainband's advantage, so higher is better.\n\n{table}"


def figure(value: float) -> str:
    """Writes at least three significant digits, and never an exponent."""
    if value == 0:
        return "0"
    return f"{value:,.{max(0, 2 - math.floor(math.log10(value)))}f}"


def _median_and_spread(values: Sequence[float]) -> list[str]:
    return [figure(median(values)), f"{figure(min(values))} to {figure(max(values))}"]


def _table(headings: list[str], rows: list[list[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in [headings, ["---"] * len(headings), *rows])
