"""Timely dataflow, the fastest peer."""

import logging
from functools import cache

from harness import process
from harness.engines import counting
from harness.model import Sample
from harness.paths import CACHE, PEERS
from harness.text import Text

_OUTPUT = CACHE / "timely"


@cache
def build() -> None:
    logging.info("Building the timely peer")
    places = [f"--manifest-path={PEERS}/timely/Cargo.toml", f"--target-dir={_OUTPUT}"]
    process.run(
        ["cargo", "build", "--release", "--locked", "--examples", *places], process.BUILD_SECS_MAX
    )


def word_count(text: Text, words: int) -> Sample:
    repeat = text.repeats_for(words)
    program = _OUTPUT / "release" / "examples" / "timely-word-count"
    return counting.measure([program, text.path, repeat], text.tally(repeat))
