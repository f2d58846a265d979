"""Talks to the control thread in a Storm worker."""

import socket
import struct
import time

from harness import process
from harness.errors import BenchmarkError
from harness.process import Reply

_ANSWER_SECS_MAX = 120
_POLL_SECS = 0.02
_STILL_SECS = 0.1


class Worker:
    """The one worker of a topology. It answers only while the cluster has it running."""

    def __init__(self, connection: socket.socket) -> None:
        connection.settimeout(_ANSWER_SECS_MAX)
        self._connection = connection
        self._replies = connection.makefile("rb")
        # The kernel gives the id that the worker has outside the cluster's namespace.
        credentials = connection.getsockopt(
            socket.SOL_SOCKET, socket.SO_PEERCRED, struct.calcsize("3i")
        )
        self.pid: int = struct.unpack("3i", credentials)[0]

    def close(self) -> None:
        self._replies.close()
        self._connection.close()

    def ask(self, request: str) -> Reply:
        """Sends one of the requests that `Control.java` lists."""
        self._connection.sendall(f"{request}\n".encode())
        line = self._replies.readline()
        if not line:
            raise BenchmarkError("Storm's worker died")
        return process.parse_reply(line)

    def start(self, per_second: int = 0, tuples_max: int = 2**63 - 1) -> None:
        """Sets the spout going, flat out unless a rate is given."""
        self.ask(f"start {per_second} {tuples_max}")

    def wait_for_arrival(self) -> None:
        """Returns once some tuple has reached the last bolt."""
        deadline = time.monotonic() + _ANSWER_SECS_MAX
        while self.ask("progress")["arrived"] == 0:
            if time.monotonic() > deadline:
                raise BenchmarkError(f"no tuple reached the last bolt in {_ANSWER_SECS_MAX} s")
            time.sleep(_POLL_SECS)

    def stop(self) -> Reply:
        """Stops the spout, and returns the worker's progress once no tuple is moving."""
        self.ask("stop")
        before = self.ask("progress")
        while True:
            time.sleep(_STILL_SECS)
            after = self.ask("progress")
            if all(after[total] == before[total] for total in ["arrived", "acked"]):
                return after
            before = after
