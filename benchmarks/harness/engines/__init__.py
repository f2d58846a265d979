"""Builds and drives each engine."""

from collections.abc import Callable

from harness.engines import maven, rainband, timely

BUILDERS: dict[str, Callable[[], object]] = {
    "rainband": rainband.build,
    "timely": timely.build,
    "flink": maven.build,
    "storm": maven.build,
}
"""What makes each engine ready to run. Only the first call of each does any work."""
