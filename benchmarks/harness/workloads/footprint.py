"""What a topology costs to start, and to keep while it has nothing to do."""

import subprocess
import time
from functools import partial

from harness import process, procfs
from harness.engines import rainband
from harness.engines.storm import settings
from harness.engines.storm.cluster import Cluster
from harness.errors import BenchmarkError
from harness.model import CORES, Bench, Contender, Metric, Ratio, Sample, Workload
from harness.text import Text

_IDLE_MEMORY = Metric("Idle memory, MB")
_FIRST_TUPLE = Metric("First tuple, ms")
_FIRST_TUPLE_SECS_MAX = 30
_SETTLE_SECS = 2
_WINDOW_SECS = 3

_OURS = "Rainband"
# The tuned settings only add memory, since they fix the heap at 2 GB.
_STORM = "Storm's worker alone, defaults"


def _contenders(bench: Bench) -> list[Contender]:
    return [
        Contender(_OURS, "rainband", partial(_run_rainband, bench.text)),
        Contender(_STORM, "storm", partial(_run_storm, bench.text, Cluster(bench))),
    ]


def _run_rainband(text: Text) -> Sample:
    start = time.monotonic()
    command: process.Command = [rainband.PROGRAMS, "footprint", "--text", text.path]
    with process.started(command, stdout=subprocess.PIPE) as child:
        line = process.read_line(child, _FIRST_TUPLE_SECS_MAX)
        if not line or not process.parse_reply(line).get("first_tuple"):
            raise BenchmarkError("no word reached a counter")
        return _watch_idle(child.pid, start)


def _run_storm(text: Text, cluster: Cluster) -> Sample:
    with cluster.running():
        start = time.monotonic()
        worker = cluster.submit(["word-count", str(text.path)], settings.DEFAULT)
        # A blank line would bring no word to a counter.
        blank_lines = next(number for number, line in enumerate(text.lines) if line.strip())
        worker.start(tuples_max=blank_lines + 1)
        worker.wait_for_arrival()
        return _watch_idle(worker.pid, start)


def _watch_idle(pid: int, start: float) -> Sample:
    """Measures a process whose first tuple has just arrived."""
    first_tuple_ms = (time.monotonic() - start) * 1000
    time.sleep(_SETTLE_SECS)
    cpu_secs_before = procfs.cpu_secs(pid)
    time.sleep(_WINDOW_SECS)
    if not procfs.is_alive(pid):
        raise BenchmarkError("the topology ended when it should have stayed idle")
    return {
        _IDLE_MEMORY: procfs.resident_mb(pid),
        CORES: (procfs.cpu_secs(pid) - cpu_secs_before) / _WINDOW_SECS,
        _FIRST_TUPLE: first_tuple_ms,
    }


WORKLOAD = Workload(
    name="footprint",
    summary=(
        "The acked word count is started, sent one line, and left idle. "
        "Storm's time runs from submitting to a cluster that is already up."
    ),
    metrics=[_IDLE_MEMORY, CORES, _FIRST_TUPLE],
    contenders=_contenders,
    ratios=[Ratio("footprint/memory", _IDLE_MEMORY, _OURS, [_STORM], goal=10)],
)
