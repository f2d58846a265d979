"""The ways in which Storm's topologies are set up."""

Settings = dict[str, str | int | float | bool]


def _parked(microseconds: int) -> Settings:
    """Has a waiting executor sleep at once, which leaves the cores to those that have work."""
    settings: Settings = {}
    for waiter in ["bolt", "spout", "backpressure"]:
        settings[f"topology.{waiter}.wait.strategy"] = "org.apache.storm.policy.WaitStrategyPark"
        settings[f"topology.{waiter}.wait.park.microsec"] = microseconds
    return settings


DEFAULT: Settings = {}
UNACKED: Settings = {"topology.acker.executors": 0}

_LEAN: Settings = {
    "topology.stats.sample.rate": 0.0005,
    "topology.disable.loadaware.messaging": True,
    "topology.worker.childopts": "-Xms2g -Xmx2g -XX:+UseParallelGC",
}
# A spout that looks for acks less often emits faster, but one with little to emit sees them late.
_BUSY: Settings = {**_LEAN, "topology.spout.recvq.skips": 8}
_BATCHED: Settings = {
    **_BUSY,
    **_parked(1000),
    "topology.producer.batch.size": 500,
    "topology.transfer.batch.size": 500,
}

TUNED_ACKED: Settings = {**_BATCHED, "topology.max.spout.pending": 10_000}
TUNED_UNACKED: Settings = {**_BATCHED, **UNACKED, "topology.executor.receive.buffer.size": 16_384}
TUNED_LIGHT_LATENCY: Settings = {**_LEAN, **_parked(100)}
TUNED_HEAVY_LATENCY: Settings = {**_BUSY, "topology.producer.batch.size": 10}
