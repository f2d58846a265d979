"""The command line of `benchmarks/run`."""

import argparse
import json
import logging
import signal
import sys
from pathlib import Path

from harness import bible, ratios, report, rounds
from harness.engines import BUILDERS
from harness.errors import BenchmarkError
from harness.paths import CACHE
from harness.text import Text
from harness.workloads import WORKLOADS


def main() -> int:
    """Prints tables on stdout and progress on stderr, and returns the exit status."""
    options = _parse_arguments()
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
    # Unwinding is what stops the engines and removes their files.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        _run(options)
    except (BenchmarkError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


def _run(options: argparse.Namespace) -> None:
    CACHE.mkdir(parents=True, exist_ok=True)
    text = Text(options.text or bible.path())
    print(report.preamble(text, options.rounds), flush=True)
    comparisons = []
    for name in dict.fromkeys(options.workloads or WORKLOADS):
        workload = WORKLOADS[name]
        samples = rounds.measure(workload, text, options.engines, options.rounds)
        if samples:
            print(report.workload_section(workload, samples), flush=True)
        comparisons += ratios.compare(workload, samples)
        # Writing after each workload keeps its results if a later one fails.
        if options.json:
            medians = {each.ratio.name: each.median for each in comparisons}
            options.json.write_text(json.dumps(medians, indent=2) + "\n")
    if comparisons:
        print(report.ratios_section(comparisons), end="")


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="benchmarks/run",
        description="Runs Rainband and its peers in turn, checks their answers and compares them.",
    )
    parser.add_argument(
        "workloads",
        nargs="*",
        metavar="WORKLOAD",
        help=f"any of {', '.join(WORKLOADS)} (default: all)",
    )
    parser.add_argument("--json", type=Path, metavar="FILE", help="write each ratio's median here")
    parser.add_argument(
        "--text",
        type=Path,
        metavar="FILE",
        help="the text to count (default: the King James Bible)",
    )
    parser.add_argument(
        "--rounds", type=int, default=5, metavar="N", help="runs of each engine (default: 5)"
    )
    parser.add_argument(
        "--engines",
        type=lambda names: names.split(","),
        default=list(BUILDERS),
        metavar="A,B",
        help=f"run only these, of {', '.join(BUILDERS)} (default: all)",
    )
    options = parser.parse_intermixed_args()
    for kind, given, known in [
        ("workload", options.workloads, list(WORKLOADS)),
        ("engine", options.engines, list(BUILDERS)),
    ]:
        if unknown := [name for name in given if name not in known]:
            parser.error(f"there is no {kind} named {unknown[0]!r}; choose from {', '.join(known)}")
    if options.rounds < 1:
        parser.error(f"--rounds is {options.rounds}, but must be at least 1")
    if options.json and not options.json.parent.is_dir():
        parser.error(f"--json names a file in {options.json.parent}, which is not a folder")
    return options
