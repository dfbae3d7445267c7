#!/bin/bash
# Tests eustall on Mesa's real drivers, over the simulator. Arguments go to pytest.
# With --cost, it measures what recording adds to pipelines and dispatches instead.
#
#   BUILD_DIR  a build that tests/run.sh has made (default: build)
set -eu
cd "$(dirname "$0")/../.."
tests/packages.sh mesa
EUSTALL_RUNTIME_DIR=$(tests/mesa/setup.sh)
EUSTALL_BUILD_DIR=$(realpath "${BUILD_DIR:-build}")
export EUSTALL_RUNTIME_DIR EUSTALL_BUILD_DIR PYTHONDONTWRITEBYTECODE=1
export PYTHONPATH=$PWD/tests/cli:$PWD/tests/runtime
[ "${1:-}" != --cost ] || exec /usr/bin/python3 tests/mesa/cost.py
exec /usr/bin/python3 -m pytest -q -p no:cacheprovider --tb=short -n "$(nproc)" \
	-o testpaths=tests/mesa "$@"
