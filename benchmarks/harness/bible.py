"""Provides the default text: the King James Bible from Debian's `bible-kjv`, one verse a line."""

import logging
import re
import shutil
from pathlib import Path

from harness import process
from harness.errors import BenchmarkError
from harness.paths import CACHE


def path() -> Path:
    """The text's file, which the first call makes."""
    file = CACHE / "bible-kjv.txt"
    if not file.exists():
        if shutil.which("bible") is None:
            _install()
        verses = process.run(["bible", "-f", "gen1:1-rev22:21"]).stdout
        partial = file.with_suffix(".partial")
        # Whole references, such as Ge1:1, would be half of the distinct words. The verse's
        # number stays, as in a printed Bible.
        partial.write_bytes(re.sub(rb"(?m)^[^:\s]+:", b"", verses))
        partial.rename(file)
    return file


def _install() -> None:
    logging.info("Installing bible-kjv with apt")
    try:
        process.run(["apt-get", "update"])
        process.run(["apt-get", "install", "--yes", "bible-kjv"])
    except BenchmarkError as error:
        raise BenchmarkError(
            "the default text comes from Debian's bible-kjv, which could not be installed. "
            f"Run `sudo apt-get install bible-kjv`, or name another text with --text.\n{error}"
        ) from None
