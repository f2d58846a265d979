"""Rainband itself, through its command and through the programs in `benchmarks/rainband`."""

import logging
from functools import cache

from harness import process
from harness.engines import counting
from harness.model import Sample
from harness.paths import ROOT
from harness.text import Text

_OUTPUT = ROOT / "target"
COMMAND = _OUTPUT / "release" / "rainband"
PROGRAMS = _OUTPUT / "release" / "examples" / "rainband-benchmarks"
TOPOLOGIES = ROOT / "benchmarks" / "rainband"


@cache
def build() -> None:
    logging.info("Building Rainband")
    packages = ["-p", "rainband", "-p", "rainband-benchmarks"]
    targets = ["--bin=rainband", "--example=rainband-benchmarks"]
    command = ["cargo", "build", "--release", f"--target-dir={_OUTPUT}", *packages, *targets]
    process.run(command, process.BUILD_SECS_MAX)


def word_count(text: Text, words: int, *flags: str) -> Sample:
    """Counts about this many words through the Rust API."""
    repeat = text.repeats_for(words)
    return counting.measure(
        [PROGRAMS, "word-count", "--text", text.path, "--repeat", repeat, *flags],
        text.tally(repeat),
    )
