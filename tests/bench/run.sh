#!/bin/bash
# Builds a release and runs the benchmark, which needs about 4 GB in $TMPDIR and a quiet machine.
# Arguments choose parts of it: codec, addresses, scale, record, symbols, cluster, wide, outputs,
# diff, ranks, launches, kept, gate. The baseline is built from the history of this checkout.
set -eu
cd "$(dirname "$0")/../.."
build=${BUILD_DIR:-build-bench}

tests/packages.sh test
cmake -S . -B "$build" -DCMAKE_BUILD_TYPE=Release -DBUILD_TESTING=ON --log-level=WARNING >&2
cmake --build "$build" --parallel "$(nproc)" --target all bench-ordered-map >&2
EUSTALL_BUILD_DIR=$(realpath "$build") PYTHONPATH=tests/cli PYTHONDONTWRITEBYTECODE=1 \
	exec /usr/bin/python3 tests/bench/bench.py "$@"
