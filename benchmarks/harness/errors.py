"""The failure that the harness reports without a traceback."""


class BenchmarkError(Exception):
    """Something could not be built or run, or an engine gave a wrong answer."""
