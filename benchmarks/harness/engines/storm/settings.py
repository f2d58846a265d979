"""The ways in which Storm's topologies are set up."""

Settings = dict[str, str | int | float | bool]

DEFAULT: Settings = {}
UNACKED: Settings = {"topology.acker.executors": 0}

_LEAN: Settings = {
    "topology.stats.sample.rate": 0.0005,
    "topology.disable.loadaware.messaging": True,
    "topology.spout.recvq.skips": 8,
    "topology.worker.childopts": "-Xms2g -Xmx2g -XX:+UseParallelGC",
}

# Parking an idle executor leaves the cores to those that have work.
_PARK = "org.apache.storm.policy.WaitStrategyPark"
_BATCHED: Settings = {
    **_LEAN,
    "topology.producer.batch.size": 500,
    "topology.transfer.batch.size": 500,
    "topology.bolt.wait.strategy": _PARK,
    "topology.bolt.wait.park.microsec": 1000,
    "topology.spout.wait.strategy": _PARK,
    "topology.spout.wait.park.microsec": 1000,
    "topology.backpressure.wait.strategy": _PARK,
    "topology.backpressure.wait.park.microsec": 1000,
}

TUNED_UNACKED: Settings = {**_BATCHED, **UNACKED, "topology.executor.receive.buffer.size": 16_384}
TUNED_ONE_ACKER: Settings = {
    **_BATCHED,
    "topology.max.spout.pending": 10_000,
    "topology.acker.executors": 1,
}
TUNED_TWO_ACKERS: Settings = {
    **_BATCHED,
    "topology.max.spout.pending": 2_000,
    "topology.acker.executors": 2,
}
TUNED_FOR_LATENCY: Settings = {
    **_LEAN,
    "topology.producer.batch.size": 10,
    "topology.transfer.batch.size": 1,
}
