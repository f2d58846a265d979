"""The workloads. To add one, write a module that defines `WORKLOAD`, and list it here."""

from harness.workloads import fan_out, footprint, latency, pipeline, word_count

WORKLOADS = {
    workload.name: workload
    for workload in [
        word_count.WORKLOAD,
        pipeline.WORKLOAD,
        latency.WORKLOAD,
        footprint.WORKLOAD,
        fan_out.WORKLOAD,
    ]
}
