"""Turns samples into ratios."""

from dataclasses import dataclass
from statistics import median

from harness.model import Ratio, Samples, Workload


@dataclass(frozen=True)
class Comparison:
    """A ratio's value in each round, against the peer whose median was best."""

    ratio: Ratio
    peer: str
    by_round: list[float]

    @property
    def median(self) -> float:
        return median(self.by_round)


def compare(workload: Workload, samples: Samples) -> list[Comparison]:
    """Works out each of the workload's ratios for which both sides ran."""
    return [
        _compare(ratio, samples)
        for ratio in workload.ratios
        if ratio.ours in samples and any(peer in samples for peer in ratio.peers)
    ]


def _compare(ratio: Ratio, samples: Samples) -> Comparison:
    def values(name: str) -> list[float]:
        return [sample[ratio.metric] for sample in samples[name]]

    higher = ratio.metric.higher_is_better
    best = max if higher else min
    peer = best((name for name in ratio.peers if name in samples), key=lambda n: median(values(n)))
    # Dividing within a round cancels whatever slowed the whole machine during it.
    pairs = zip(values(ratio.ours), values(peer), strict=True)
    by_round = [ours / theirs if higher else theirs / ours for ours, theirs in pairs]
    return Comparison(ratio, peer, by_round)
