"""Runs a workload's contenders in turn, so that a noisy spell does not fall on one alone."""

import logging
import shutil
import tempfile
from collections.abc import Collection
from contextlib import ExitStack
from pathlib import Path

from harness.engines import BUILDERS
from harness.errors import BenchmarkError
from harness.model import Bench, Contender, Sample, Samples, Workload
from harness.paths import CACHE
from harness.text import Text


def measure(workload: Workload, text: Text, engines: Collection[str], rounds: int) -> Samples:
    """Builds the engines that the workload needs, and runs each contender once in each round."""
    with ExitStack() as resources:
        scratch = Path(tempfile.mkdtemp(prefix=f"{workload.name}-", dir=CACHE))
        resources.callback(shutil.rmtree, scratch)
        contenders = [
            contender
            for contender in workload.contenders(Bench(text, scratch, resources))
            if contender.engine in engines
        ]
        for contender in contenders:
            BUILDERS[contender.engine]()

        samples: Samples = {contender.name: [] for contender in contenders}
        headline = workload.metrics[0]
        for number in range(1, rounds + 1):
            for contender in contenders:
                label = f"{workload.name} {number}/{rounds}, {contender.name}"
                sample = _run(contender, label)
                logging.info("%s: %.4g (%s)", label, sample[headline], headline.heading)
                samples[contender.name].append(sample)
        return samples


def _run(contender: Contender, label: str) -> Sample:
    try:
        return contender.run()
    except (BenchmarkError, OSError) as error:
        raise BenchmarkError(f"{label}: {error}") from None
