#!/bin/bash
# Installs what is missing, builds, and runs the tests. Arguments go to ctest.
#
#   BUILD_DIR            where to build (default: build)
#   SANITIZE             such as address,undefined or thread
#   EUSTALL_SHARED_DATA  the folder of third-party data; see tests/README.md
set -eu
cd "$(dirname "$0")/.."
build=${BUILD_DIR:-build}
if [[ $(realpath -m "$build") == *[\ :]* ]]; then
	echo "Libraries cannot be preloaded from a path with a space or a colon; set BUILD_DIR." >&2
	exit 2
fi

tests/packages.sh test
cmake -S . -B "$build" -DBUILD_TESTING=ON -DEUSTALL_WERROR=ON -DEUSTALL_SANITIZE="${SANITIZE:-}" \
	-DEUSTALL_SHARED_DATA="${EUSTALL_SHARED_DATA:-}" --log-level=WARNING
cmake --build "$build" --parallel "$(nproc)"
ctest --test-dir "$build" --output-on-failure --no-tests=error --parallel $((3 * $(nproc))) "$@"
