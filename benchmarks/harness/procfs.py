"""Reads what Linux knows about a running process."""

import os
from contextlib import suppress
from pathlib import Path


def resident_mb(pid: int) -> float:
    """The memory that the process holds now."""
    return _status_mb(pid, "VmRSS")


def peak_resident_mb(pid: int) -> float:
    """The most memory that the process has held, or zero once it has ended."""
    return _status_mb(pid, "VmHWM")


def cpu_secs(pid: int) -> float:
    """The user and system time of all the process's threads."""
    user_ticks, system_ticks = _stat_after_name(pid)[11:13]
    return (int(user_ticks) + int(system_ticks)) / os.sysconf("SC_CLK_TCK")


def is_alive(pid: int) -> bool:
    """Whether the process exists and has not ended."""
    try:
        return _stat_after_name(pid)[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def group_members(group: int) -> list[int]:
    """The processes in a process group."""
    members = []
    for entry in Path("/proc").glob("[0-9]*"):
        with suppress(ProcessLookupError):
            if os.getpgid(int(entry.name)) == group:
                members.append(int(entry.name))
    return members


def _status_mb(pid: int, key: str) -> float:
    for line in Path(f"/proc/{pid}/status").read_text().splitlines():
        if line.startswith(f"{key}:"):
            return int(line.split()[1]) * 1024 / 1e6
    return 0.0


def _stat_after_name(pid: int) -> list[str]:
    return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
