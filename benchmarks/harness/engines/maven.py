"""Builds the Java peers, and fetches the engines that they run on."""

import hashlib
import logging
import shutil
from functools import cache
from pathlib import Path

from harness import process
from harness.paths import CACHE, PEERS

_OUTPUT = CACHE / "maven"


def jars(module: str) -> Path:
    """The folder that holds a module's whole class path."""
    return _OUTPUT / module / "lib"


@cache
def build() -> None:
    """Builds every module, unless the sources are as they were last time."""
    digest = hashlib.sha256()
    for source in sorted([*PEERS.glob("**/pom.xml"), *PEERS.glob("*/src/**/*.java")]):
        digest.update(source.read_bytes())
    stamp = _OUTPUT / f"built-{digest.hexdigest()}"
    if stamp.exists():
        return
    logging.info("Building the Java peers")
    # Maven would leave an old version's jars on the class path beside the new ones.
    shutil.rmtree(_OUTPUT, ignore_errors=True)
    options = ["--batch-mode", "--quiet", f"-Dpeers.output={_OUTPUT}"]
    process.run(["mvn", *options, "--file", PEERS / "pom.xml", "package"], process.BUILD_SECS_MAX)
    stamp.touch()
