# `make test` installs the Python linters into .venv, and needs Rust, Python 3.11, a JDK and Maven.

VENV := .venv
RUFF := $(VENV)/bin/ruff

.PHONY: test lint format soak

test: lint
	cargo test --workspace --locked
	python3 -m unittest discover -s benchmarks

lint: $(RUFF)
	cargo fmt --all --check
	cargo clippy --workspace --all-targets --locked -- -D warnings
	RUSTDOCFLAGS="-D warnings" cargo doc --workspace --lib --no-deps --locked
	$(RUFF) check
	$(RUFF) format --check
	$(VENV)/bin/mypy
	benchmarks/peers/lint

format: $(RUFF)
	cargo fmt --all
	$(RUFF) format

# Thousands of random graphs under faults, and the wake-up protocol under every interleaving.
soak:
	RAINBAND_SEEDS=0..3000 cargo test --package rainband-engine --test engine random_graphs
	LOOM_MAX_PREEMPTIONS=100 cargo test --package rainband-topology --test model gate

$(RUFF): requirements-lint.txt
	python3 -m venv $(VENV)
	$(VENV)/bin/pip install --quiet --requirement $<
	touch $@
