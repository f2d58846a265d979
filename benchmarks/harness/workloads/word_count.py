"""How fast each engine counts words."""

from functools import partial

from harness import process
from harness.engines import flink, rainband, timely
from harness.engines.storm import settings
from harness.engines.storm.cluster import Cluster
from harness.engines.storm.topology import Topology
from harness.errors import BenchmarkError
from harness.model import CORES, PEAK_MEMORY, WORD_RATE, Bench, Contender, Ratio, Sample, Workload

_WORDS = 150_000_000
_FLINK_WORDS = 30_000_000

_ACKED = "Rainband, acked"
_UNACKED = "Rainband, unacked"
_PLAIN = "Rainband, acked, standard map"
_YAML = "Rainband, acked, YAML built-ins"
_TIMELY = "timely, unacked"
_STORM_ACKED = {
    "Storm, acked, defaults": settings.DEFAULT,
    "Storm, acked, tuned": settings.TUNED_ACKED,
}
_STORM_UNACKED = {
    "Storm, unacked, defaults": settings.UNACKED,
    "Storm, unacked, tuned": settings.TUNED_UNACKED,
}


def _contenders(bench: Bench) -> list[Contender]:
    text = bench.text
    ours = partial(rainband.word_count, text, _WORDS)
    storm = partial(Topology, Cluster(bench), ["word-count", str(text.path)], text=text)
    # The two sides of a close ratio run next to each other, so that they meet the same noise.
    return [
        Contender(_UNACKED, "rainband", partial(ours, "--unacked")),
        Contender(_PLAIN, "rainband", partial(ours, "--plain")),
        Contender(_TIMELY, "timely", partial(timely.word_count, text, _WORDS)),
        Contender(_ACKED, "rainband", ours),
        Contender(_YAML, "rainband", partial(_run_yaml, bench)),
        *(
            Contender(name, "storm", partial(storm(chosen).throughput, WORD_RATE))
            for name, chosen in (_STORM_ACKED | _STORM_UNACKED).items()
        ),
        Contender("Flink, unacked", "flink", partial(flink.word_count, text, _FLINK_WORDS)),
    ]


def _run_yaml(bench: Bench) -> Sample:
    repeat = bench.text.repeats_for(_WORDS)
    lines, summary = bench.scratch / "repeated.txt", bench.scratch / "summary.json"
    if not lines.exists():
        bench.text.write_repeated(lines, repeat)
    topology = rainband.TOPOLOGIES / "word-count.yaml"
    finished = process.run(
        [rainband.COMMAND, "run", topology, "--set", f"input={lines}", "--summary", summary]
    )
    # A word's last line holds its total.
    rows = map(process.parse_reply, finished.stdout.splitlines())
    counts = {row["word"]: row["count"] for row in rows}
    expected = bench.text.counts(repeat)
    if difference := counts.items() ^ expected.items():
        word, _ = min(difference)
        raise BenchmarkError(
            f"wrong answer: expected {expected[word]} of {word!r}, but got {counts.get(word, 0)}"
        )
    secs = process.parse_reply(summary.read_bytes())["seconds"]
    return {WORD_RATE: expected.total() / secs / 1e6, **finished.usage}


WORKLOAD = Workload(
    name="word-count",
    summary="One spout, a shuffle to two splitters, and a fields grouping to two counters.",
    metrics=[WORD_RATE, PEAK_MEMORY, CORES],
    contenders=_contenders,
    ratios=[
        Ratio("word-count/unacked-timely", WORD_RATE, _UNACKED, [_TIMELY], goal=2),
        Ratio("word-count/timely", WORD_RATE, _ACKED, [_TIMELY], goal=1.5),
        Ratio("word-count/plain-timely", WORD_RATE, _PLAIN, [_TIMELY], goal=1.1),
        Ratio("word-count/storm", WORD_RATE, _ACKED, list(_STORM_ACKED), goal=25),
        Ratio("word-count/yaml", WORD_RATE, _YAML, [_ACKED], goal=0.8),
    ],
)
