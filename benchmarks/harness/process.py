"""Runs other programs, and measures the memory and processor time that they use."""

import json
import os
import select
import shlex
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from harness import procfs
from harness.errors import BenchmarkError
from harness.model import CORES, PEAK_MEMORY, Sample
from harness.paths import ROOT

Command = Sequence[str | Path | int | float]
Reply = dict[str, Any]

RUN_SECS_MAX = 600
BUILD_SECS_MAX = 3600
_EXIT_SECS_MAX = 10
_POLL_SECS = 0.05


@dataclass(frozen=True)
class Finished:
    """What a program printed, and what it used from its start to its end."""

    stdout: bytes
    usage: Sample


@contextmanager
def started(
    command: Command,
    *,
    stdout: IO[bytes] | int,
    stderr: IO[bytes] | None = None,
    stdin: int = subprocess.DEVNULL,
) -> Iterator[subprocess.Popen[bytes]]:
    """Starts a program in a process group of its own, and kills that group on the way out."""
    words = [str(word) for word in command]
    try:
        child = subprocess.Popen(
            words, cwd=ROOT, stdin=stdin, stdout=stdout, stderr=stderr, process_group=0
        )
    except FileNotFoundError:
        raise BenchmarkError(f"`{words[0]}` is needed, but is not installed") from None
    with child:
        try:
            yield child
        finally:
            # Once the child has been waited for, its id may belong to another process.
            if child.returncode is None:
                _kill_group(child)


def run(command: Command, secs_max: float = RUN_SECS_MAX) -> Finished:
    """Runs a program to its end. It must succeed."""
    shown = shlex.join(str(word) for word in command)
    start = time.monotonic()
    # Files take the output, so that the harness does no work for it while the clock runs.
    with (
        tempfile.TemporaryFile() as stdout,
        tempfile.TemporaryFile() as stderr,
        started(command, stdout=stdout, stderr=stderr) as child,
    ):
        usage = _watch(child.pid, start, secs_max)
        if usage is None:
            raise BenchmarkError(f"`{shown}` did not end within {secs_max} s")
        stdout.seek(0)
        stderr.seek(0)
        if child.wait() != 0:
            said = (stdout.read()[-2000:] + stderr.read()[-4000:]).decode(errors="replace")
            raise BenchmarkError(f"`{shown}` ended with status {child.returncode}:\n{said}")
        return Finished(stdout.read(), usage)


def read_line(child: subprocess.Popen[bytes], secs_max: float) -> bytes:
    """The first line that a child prints, or nothing if it ends or takes too long."""
    assert child.stdout is not None
    return child.stdout.readline() if select.select([child.stdout], [], [], secs_max)[0] else b""


def parse_reply(line: bytes) -> Reply:
    """Reads the JSON object with which an engine reports."""
    with suppress(ValueError):
        if isinstance(reply := json.loads(line), dict):
            return reply
    raise BenchmarkError(f"expected one JSON object, but got {line[:200]!r}")


def _watch(pid: int, start: float, secs_max: float) -> Sample | None:
    """Waits for a child to end, without reaping it. Returns None when it takes too long."""
    # The peak that wait4 reports is never below the harness's own, which a child inherits.
    peak_mb = 0.0
    handle = os.pidfd_open(pid)
    try:
        while not select.select([handle], [], [], _POLL_SECS)[0]:
            peak_mb = max(peak_mb, procfs.peak_resident_mb(pid))
            if time.monotonic() - start > secs_max:
                return None
    finally:
        os.close(handle)
    return {PEAK_MEMORY: peak_mb, CORES: procfs.cpu_secs(pid) / (time.monotonic() - start)}


def _kill_group(leader: subprocess.Popen[bytes]) -> None:
    os.killpg(leader.pid, signal.SIGKILL)
    leader.wait()
    # A large process takes a while to free its memory, which must not overlap the next run.
    deadline = time.monotonic() + _EXIT_SECS_MAX
    while (
        any(map(procfs.is_alive, procfs.group_members(leader.pid))) and time.monotonic() < deadline
    ):
        time.sleep(_POLL_SECS)
