"""Takes measurements from a topology that is submitted and warmed up once."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from harness import procfs
from harness.engines.storm.cluster import Cluster
from harness.engines.storm.settings import Settings
from harness.engines.storm.worker import Worker
from harness.errors import BenchmarkError
from harness.model import CORES, PEAK_MEMORY, Metric, Sample
from harness.process import Reply
from harness.text import Text

_WARM_UP_SECS = 10
# Before a window opens, the queues fill and the daemons do the chores that fell due in the pause.
_LEAD_IN_SECS = 1.5
# At a fixed rate both take longer, since one compilation or chore is enough to spoil a percentile.
_PACED_PATIENCE = 2
WINDOW_SECS = 3

_NUDGES_MAX = 20
_NUDGE_TUPLES = 50
_NUDGE_SECS = 0.05


@dataclass(frozen=True)
class Window:
    """What a topology did in one timed stretch."""

    arrived_per_second: float
    latencies: Reply
    usage: Sample


@dataclass
class Topology:
    """One of the graphs in `Submit.java`, under one set of settings.

    A word count has a `text`, and must count it correctly. Any other graph must bring each tuple
    from its spout to its last bolt once.
    """

    cluster: Cluster
    graph: Sequence[str]
    settings: Settings
    text: Text | None = None
    per_second: int = 0

    def throughput(self, metric: Metric) -> Sample:
        """Measures the millions of tuples a second that reach the last bolt."""
        window = self.window()
        return {metric: window.arrived_per_second / 1e6, **window.usage}

    def window(self) -> Window:
        """Runs the spout, times a stretch in its steady state, then drains and checks the graph."""
        worker = self._worker
        with self.cluster.running(worker):
            worker.start(self.per_second)
            time.sleep(_LEAD_IN_SECS * self._patience)
            worker.ask("latencies")
            before, cpu_secs_before = worker.ask("progress"), procfs.cpu_secs(worker.pid)
            time.sleep(WINDOW_SECS)
            after, cpu_secs_after = worker.ask("progress"), procfs.cpu_secs(worker.pid)
            latencies = worker.ask("latencies")
            self._drain_and_check(worker)
        secs = after["seconds"] - before["seconds"]
        usage = {
            PEAK_MEMORY: procfs.peak_resident_mb(worker.pid),
            CORES: (cpu_secs_after - cpu_secs_before) / secs,
        }
        return Window((after["arrived"] - before["arrived"]) / secs, latencies, usage)

    @property
    def _patience(self) -> int:
        return _PACED_PATIENCE if self.per_second else 1

    @cached_property
    def _worker(self) -> Worker:
        with self.cluster.running():
            worker = self.cluster.submit(self.graph, self.settings)
            # A stop takes branches that the JIT had left out, and it then compiles that code
            # again. Stopping more than once here keeps that work out of the timed windows.
            for _ in range(3):
                worker.start(self.per_second)
                time.sleep(_WARM_UP_SECS * self._patience / 3)
                self._drain_and_check(worker)
        return worker

    def _drain_and_check(self, worker: Worker) -> None:
        for _ in range(_NUDGES_MAX):
            progress = worker.stop()
            emitted = progress["emitted"]
            tally = self.text.tally(*divmod(emitted, len(self.text.lines))) if self.text else None
            expected = {
                "arrived": tally.words if tally else emitted,
                "acked": 0 if self.settings.get("topology.acker.executors") == 0 else emitted,
                "failed": 0,
            }
            if expected.items() <= progress.items():
                if tally:
                    tally.check(worker.ask("tally"))
                return
            # After back pressure, Storm can hold a part-filled batch until more tuples follow it.
            worker.start(tuples_max=_NUDGE_TUPLES)
            time.sleep(_NUDGE_SECS)
        raise BenchmarkError(f"wrong answer: expected {expected}, but got {progress}")
