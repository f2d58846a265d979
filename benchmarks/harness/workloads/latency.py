"""How long a line takes, from when it is due until its tree completes."""

from functools import partial

from harness import process
from harness.engines import rainband
from harness.engines.storm import settings
from harness.engines.storm.cluster import Cluster
from harness.engines.storm.topology import WINDOW_SECS, Topology
from harness.errors import BenchmarkError
from harness.model import CORES, Bench, Contender, Metric, Ratio, Sample, Workload
from harness.text import Text

_P99 = Metric("p99, ms")
_PERCENTILES = {"p99_ms": _P99, "p50_ms": Metric("p50, ms"), "p999_ms": Metric("p99.9, ms")}
_COMPLETED = Metric("Lines completed/s")
_GOALS = {1_000: 8, 50_000: 15}
_OURS = "Rainband, {:,} lines/s"
_STORM = ["Storm, {:,} lines/s, defaults", "Storm, {:,} lines/s, tuned"]
_STORM_TUNING = {1_000: settings.TUNED_LIGHT_LATENCY, 50_000: settings.TUNED_HEAVY_LATENCY}


def _contenders(bench: Bench) -> list[Contender]:
    text, cluster = bench.text, Cluster(bench)
    contenders = []
    for rate in _GOALS:
        ours = partial(_run_rainband, text, rate)
        contenders.append(Contender(_OURS.format(rate), "rainband", ours))
        for name, chosen in zip(_STORM, [settings.DEFAULT, _STORM_TUNING[rate]], strict=True):
            topology = Topology(cluster, ["word-count", str(text.path)], chosen, text, rate)
            contenders.append(Contender(name.format(rate), "storm", partial(_run_storm, topology)))
    return contenders


def _run_rainband(text: Text, rate: int) -> Sample:
    timing = ["--warm-up-secs", "1", "--secs", str(WINDOW_SECS)]
    finished = process.run(
        [rainband.PROGRAMS, "latency", "--text", text.path, "--rate", rate, *timing]
    )
    reply = process.parse_reply(finished.stdout)
    # Percentiles that left out the slowest trees would flatter us.
    due = rate * WINDOW_SECS
    if reply["trees"] < 0.99 * due:
        raise BenchmarkError(f"{due} lines fell due, but only {reply['trees']} were timed")
    return _sample(reply, reply["cores"])


def _run_storm(topology: Topology) -> Sample:
    window = topology.window()
    if window.latencies["trees"] == 0:
        raise BenchmarkError(f"no tree completed in {WINDOW_SECS} s")
    return _sample(window.latencies, window.usage[CORES])


def _sample(reply: process.Reply, cores: float) -> Sample:
    percentiles = {metric: reply[key] for key, metric in _PERCENTILES.items()}
    return {**percentiles, _COMPLETED: reply["trees"] / WINDOW_SECS, CORES: cores}


WORKLOAD = Workload(
    name="latency",
    summary=(
        "The acked word count at a fixed rate, timed from when a line is due until its tree "
        "completes. An engine that completes fewer lines than fall due is not keeping up."
    ),
    metrics=[*_PERCENTILES.values(), _COMPLETED, CORES],
    contenders=_contenders,
    ratios=[
        Ratio(
            f"latency/{rate}",
            _P99,
            _OURS.format(rate),
            [name.format(rate) for name in _STORM],
            goal,
        )
        for rate, goal in _GOALS.items()
    ],
)
