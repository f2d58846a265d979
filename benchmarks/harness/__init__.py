"""Runs Rainband and its peers in turn on the same input, checks their answers and compares them.

A workload is one module in `workloads`. It lists its contenders, each an engine set up one way,
and the ratios between them. `engines` builds and drives the engines; the rest is shared.
"""
