"""What Rainband loses, in speed and in memory, when a graph is far wider than the machine."""

from functools import partial

from harness.engines import rainband
from harness.model import CORES, PEAK_MEMORY, WORD_RATE, Bench, Contender, Ratio, Workload

_WORDS = 150_000_000
_WIDE = "Rainband, 64 splitters and 64 counters"
_NARROW = "Rainband, 2 splitters and 2 counters"


def _contenders(bench: Bench) -> list[Contender]:
    run = partial(rainband.word_count, bench.text, _WORDS, "--parallelism")
    return [
        Contender(_WIDE, "rainband", partial(run, "64")),
        Contender(_NARROW, "rainband", partial(run, "2")),
    ]


WORKLOAD = Workload(
    name="fan-out",
    summary="The acked word count, wide and narrow.",
    metrics=[WORD_RATE, PEAK_MEMORY, CORES],
    contenders=_contenders,
    ratios=[Ratio("fan-out/narrow", WORD_RATE, _WIDE, [_NARROW])],
)
