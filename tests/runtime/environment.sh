# shellcheck shell=bash
# Fetches the runtime, and sets the variables that the tests on it need. Use it from the top folder.
EUSTALL_RUNTIME_DIR=$(tests/runtime/setup.sh)
EUSTALL_BUILD_DIR=$(realpath "${BUILD_DIR:-build}")
export EUSTALL_RUNTIME_DIR EUSTALL_BUILD_DIR PYTHONPATH=$PWD/tests/cli PYTHONDONTWRITEBYTECODE=1
