"""The terms in which a workload says what to run and what to compare."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from harness.text import Text


@dataclass(frozen=True)
class Metric:
    """A measured quantity, named by its column's heading."""

    heading: str
    higher_is_better: bool = False


WORD_RATE = Metric("M words/s", higher_is_better=True)
PEAK_MEMORY = Metric("Peak memory, MB")
CORES = Metric("CPU, cores")

Sample = dict[Metric, float]
"""The figures from one run."""

Samples = dict[str, list[Sample]]
"""Each contender's runs, one for each round, by the contender's name."""


@dataclass(frozen=True)
class Contender:
    """An engine set up one way.

    `run` takes one measurement, and raises `BenchmarkError` when the answer is wrong. It leaves
    nothing running, since the next contender is timed as soon as it returns.
    """

    name: str
    engine: str
    run: Callable[[], Sample]


@dataclass(frozen=True)
class Ratio:
    """The advantage of one contender over the best of some others. Higher is always better."""

    name: str
    metric: Metric
    ours: str
    peers: Sequence[str]
    goal: float | None = None


@dataclass(frozen=True)
class Bench:
    """What a workload is lent: its input, a folder, and a stack that closes when it ends."""

    text: Text
    scratch: Path
    resources: ExitStack


@dataclass(frozen=True)
class Workload:
    """One comparison.

    `contenders` only describes them. Costly set-up waits for a contender's first run, so that
    leaving an engine out costs nothing. The first metric is the headline, shown with its spread.
    """

    name: str
    summary: str
    metrics: Sequence[Metric]
    contenders: Callable[[Bench], list[Contender]]
    ratios: Sequence[Ratio]
