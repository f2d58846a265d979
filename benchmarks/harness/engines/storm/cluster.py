"""Starts, pauses and ends a Storm cluster."""

import json
import logging
import os
import re
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from urllib.parse import quote_plus

from harness import process, procfs
from harness.engines.storm import home
from harness.engines.storm.settings import Settings
from harness.engines.storm.worker import Worker
from harness.errors import BenchmarkError
from harness.model import Bench

_START_SECS_MAX = 180
_SUPERVISOR_START_SECS = 5
_COMPLAINT = re.compile(r"\b(WARN|ERROR)\b|^\S*(Error|Exception)")
_COMPLAINTS_MAX = 5


class Cluster:
    """ZooKeeper, Nimbus and a supervisor, which start on first use and end with the workload.

    They have a network namespace of their own, because they listen on every address. They also
    have a process namespace, whose first process reads a pipe from the harness: however the
    harness ends, the kernel then kills them all, even while they are paused.
    """

    def __init__(self, bench: Bench) -> None:
        self._resources = bench.resources
        self._home = bench.scratch / "storm"
        self._workers: list[Worker] = []

    @contextmanager
    def running(self, worker: Worker | None = None) -> Iterator[None]:
        """Lets the daemons run, with this worker and any new one, then pauses everything."""
        others = {each.pid for each in self._workers if each is not worker}
        try:
            for pid in set(procfs.group_members(self._group)) - others:
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGCONT)
            yield
        except (BenchmarkError, OSError) as error:
            raise BenchmarkError(f"{error}{self._complaints()}") from None
        os.killpg(self._group, signal.SIGSTOP)

    def submit(self, graph: Sequence[str], settings: Settings) -> Worker:
        """Submits a topology to the running cluster, and waits until its spout has opened."""
        jar = self._home / "lib-worker" / "storm-worker-0.jar"
        options = ",".join(quote_plus(f"{k}={json.dumps(v)}") for k, v in settings.items())
        enter = ["nsenter", f"--target={self._group}", "--net"]
        if os.geteuid() != 0:
            enter += ["--user", "--preserve-credentials"]
        # A socket's path must be short, which one under the repository may not be.
        with tempfile.TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as listener:
            address = str(Path(folder) / "control")
            listener.bind(address)
            listener.listen()
            listener.settimeout(_START_SECS_MAX)
            process.run(
                [
                    *enter,
                    *home.java(self._home, "lib-worker"),
                    *(f"-Dstorm.jar={jar}", f"-Dstorm.options={options}"),
                    *(
                        "rainband.peers.storm.Submit",
                        f"topology{len(self._workers)}",
                        address,
                        *graph,
                    ),
                ]
            )
            try:
                worker = Worker(listener.accept()[0])
            except TimeoutError:
                raise BenchmarkError(
                    f"Storm started no worker within {_START_SECS_MAX} s"
                ) from None
        self._resources.callback(worker.close)
        self._workers.append(worker)
        return worker

    @cached_property
    def _group(self) -> int:
        """Starts the daemons, and returns the process group that they and their workers are in."""
        logging.info("Starting Storm's daemons")
        home.create(self._home)
        isolate = ["unshare", "--net", "--pid", "--mount-proc", "--kill-child"]
        if os.geteuid() != 0:
            isolate.append("--map-root-user")
        command = [*isolate, "bash", "-c", home.start_script(self._home)]
        child = self._resources.enter_context(
            process.started(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        )
        if not process.read_line(child, _START_SECS_MAX):
            raise BenchmarkError(
                "Storm's daemons did not start. They need Java, `ip`, and the right to make "
                "namespaces with `unshare`; --engines can leave Storm out"
            )
        # The supervisor's own start should not be counted as part of the first topology's.
        time.sleep(_SUPERVISOR_START_SECS)
        return child.pid

    def _complaints(self) -> str:
        """The last warnings and errors in each log, since the logs go when the workload ends."""
        shown = ""
        for log in sorted(self._home.glob("logs/*.log")):
            lines = log.read_text(errors="replace").splitlines()
            complaints = [line for line in lines if _COMPLAINT.search(line)][-_COMPLAINTS_MAX:]
            shown += "".join(f"\n{log.name}: {line[:300]}" for line in complaints)
        return shown
