#!/bin/bash
# Records under a real Slurm and Open MPI, as root. Run tests/run.sh first. Arguments go to pytest.
set -eu
cd "$(dirname "$0")/../.."

tests/packages.sh lint
# With a network of their own, the daemons can be reached from nowhere else. They insist on
# an address besides 127.0.0.1.
# shellcheck disable=SC2016 # The arguments are those of the inner shell.
EUSTALL_BUILD_DIR=$(realpath "${BUILD_DIR:-build}") PYTHONDONTWRITEBYTECODE=1 PYTHONPATH=tests/cli \
	unshare --net sh -c 'ip link set lo up && ip address add 192.0.2.1/32 dev lo label lo:1 && exec "$@"' sh \
	pytest-3 -q -p no:cacheprovider tests/launchers "$@"
