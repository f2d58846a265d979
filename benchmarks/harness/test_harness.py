"""Tests the harness's own arithmetic. Run `python3 -m unittest discover -s benchmarks`."""

import tempfile
import unittest
from pathlib import Path

from harness import ratios
from harness.errors import BenchmarkError
from harness.model import PEAK_MEMORY, WORD_RATE, Metric, Ratio, Workload
from harness.text import Tally, Text


def text_of(content: str) -> Text:
    with tempfile.NamedTemporaryFile() as file:
        Path(file.name).write_bytes(content.encode())
        return Text(Path(file.name))


def compare(metric: Metric, **runs: list[float]) -> list[tuple[str, list[float]]]:
    ratio = Ratio("ratio", metric, "ours", ["low", "high"])
    workload = Workload("workload", "", [metric], lambda _: [], [ratio])
    samples = {name: [{metric: value} for value in values] for name, values in runs.items()}
    return [(each.peer, each.by_round) for each in ratios.compare(workload, samples)]


class TextTest(unittest.TestCase):
    def test_only_ascii_white_space_ends_a_word(self) -> None:
        self.assertEqual(text_of("a\tb\xa0c\r\n\n a\n").counts(1), {"a": 2, "b\xa0c": 1})

    def test_a_tally_takes_whole_passes_and_a_part_and_weighs_words_in_bytes(self) -> None:
        tally = text_of("é a\na\n").tally(repeat=2, extra_lines=1)
        self.assertEqual(tally, Tally(words=8, distinct=2, checksum=3 * 3 * 2 + 5 * 5))

    def test_the_right_total_with_the_wrong_counts_is_refused(self) -> None:
        with self.assertRaisesRegex(BenchmarkError, "wrong answer"):
            Tally.of({"a": 3, "b": 1}).check({"words": 4, "distinct": 2, "checksum": 8})


class RatioTest(unittest.TestCase):
    def test_a_rate_is_set_against_the_fastest_peer_round_by_round(self) -> None:
        self.assertEqual(
            compare(WORD_RATE, ours=[8, 9], low=[1, 1], high=[2, 3]), [("high", [4, 3])]
        )

    def test_a_cost_is_set_against_the_cheapest_peer_and_inverted(self) -> None:
        self.assertEqual(compare(PEAK_MEMORY, ours=[2], low=[10], high=[20]), [("low", [5])])

    def test_there_is_no_ratio_when_the_peers_were_left_out(self) -> None:
        self.assertEqual(compare(WORD_RATE, ours=[1]), [])
