"""Where the harness finds its sources and keeps what it builds."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PEERS = ROOT / "benchmarks" / "peers"
CACHE = ROOT / "target" / "benchmarks"
