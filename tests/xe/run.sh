#!/bin/bash
# Records over the real xe driver code. Run tests/run.sh first. Arguments go to pytest.
set -eu
cd "$(dirname "$0")/../.."
build=$(realpath "${BUILD_DIR:-build}")

tests/xe/fetch.sh "$build/xe/source"
echo "The driver is that of Linux $(cat "$build/xe/source/version")."
tests/xe/build.sh "$build/xe/source" "$build/xe/bed"
EUSTALL_BUILD_DIR=$build PYTHONDONTWRITEBYTECODE=1 \
	pytest-3 -q -p no:cacheprovider --numprocesses 8 tests/xe "$@"
