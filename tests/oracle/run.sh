#!/bin/bash
# Judges eustall's answers about other people's kernels against Oclgrind. --help lists the options.
#
#   BUILD_DIR           a build that tests/run.sh has made (default: build)
#   EUSTALL_ORACLE_DIR  where captures, modules and traces are kept (default: beside the runtime)
set -eu
cd "$(dirname "$0")/../.."
tests/packages.sh oracle
# shellcheck source=tests/runtime/environment.sh
. tests/runtime/environment.sh
export PYTHONPATH=$PYTHONPATH:$PWD/tests/runtime
[ $# -gt 0 ] || /usr/bin/python3 -m pytest -q -p no:cacheprovider --tb=short tests/oracle
exec /usr/bin/python3 tests/oracle/bed.py "$@"
