#!/bin/bash
# loaded.sh [RUNS]: runs the tests that record in real time, 10 times by default, with every core
# busy. Run tests/run.sh first.
#
#   BUILD_DIR  its build (default: build)
set -eu
cd "$(dirname "$0")/.."

spinners=()
trap 'kill "${spinners[@]}"' EXIT
for _ in $(seq "$(nproc)"); do
	sh -c 'while :; do :; done' &
	spinners+=($!)
done
ctest --test-dir "${BUILD_DIR:-build}" --output-on-failure --no-tests=error \
	--parallel $((3 * $(nproc))) --repeat "until-fail:${1:-10}" -R '^cli.test_(record|simulator)'
