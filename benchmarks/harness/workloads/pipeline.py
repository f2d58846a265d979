"""What it costs to move a tuple and track its tree, with no user logic in the way."""

from functools import partial

from harness import process
from harness.engines import rainband
from harness.engines.storm import settings
from harness.engines.storm.cluster import Cluster
from harness.engines.storm.topology import Topology
from harness.errors import BenchmarkError
from harness.model import CORES, PEAK_MEMORY, Bench, Contender, Metric, Ratio, Sample, Workload

_TUPLE_RATE = Metric("M tuples/s", higher_is_better=True)
_TUPLES = 30_000_000
_GOALS = {"small": 15, "large": 10}
_OURS = "Rainband, {}"
_STORM = {"Storm, {}, defaults": settings.DEFAULT, "Storm, {}, tuned": settings.TUNED_ACKED}


def _contenders(bench: Bench) -> list[Contender]:
    cluster = Cluster(bench)
    contenders = []
    for size in _GOALS:
        contenders.append(Contender(_OURS.format(size), "rainband", partial(_run_rainband, size)))
        for name, chosen in _STORM.items():
            run = partial(Topology(cluster, ["pipeline", size], chosen).throughput, _TUPLE_RATE)
            contenders.append(Contender(name.format(size), "storm", run))
    return contenders


def _run_rainband(size: str) -> Sample:
    finished = process.run([rainband.PROGRAMS, "pipeline", "--tuple", size, "--tuples", _TUPLES])
    reply = process.parse_reply(finished.stdout)
    if reply["tuples"] != _TUPLES:
        raise BenchmarkError(f"wrong answer: expected {_TUPLES} acks, but got {reply['tuples']}")
    return {_TUPLE_RATE: _TUPLES / reply["seconds"] / 1e6, **finished.usage}


WORKLOAD = Workload(
    name="pipeline",
    summary=(
        "A spout and three bolts in a row, anchored and acked. "
        "A small tuple has eight mixed fields, and a large one holds a shared 15 KB text."
    ),
    metrics=[_TUPLE_RATE, PEAK_MEMORY, CORES],
    contenders=_contenders,
    ratios=[
        Ratio(
            f"pipeline/{size}",
            _TUPLE_RATE,
            _OURS.format(size),
            [name.format(size) for name in _STORM],
            goal,
        )
        for size, goal in _GOALS.items()
    ],
)
