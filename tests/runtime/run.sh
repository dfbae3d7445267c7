#!/bin/bash
# Tests eustall on today's Intel runtime, with real compilers. Arguments go to pytest.
# With --cost, it measures what observing a launch costs instead.
#
#   BUILD_DIR  a build that tests/run.sh has made (default: build)
set -eu
cd "$(dirname "$0")/../.."
# shellcheck source=tests/runtime/environment.sh
. tests/runtime/environment.sh
[ "${1:-}" != --cost ] || exec /usr/bin/python3 tests/runtime/launch_cost.py
exec /usr/bin/python3 -m pytest -q -p no:cacheprovider --tb=short -n "$((2 * $(nproc)))" tests/runtime "$@"
