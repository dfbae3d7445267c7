#!/bin/bash
# Runs the tests of the HTML pages in Debian's Firefox. Arguments go to pytest.
# Debian 12 has no geckodriver, so micromamba fetches conda-forge's.
#
#   BUILD_DIR  a build that tests/run.sh has made (default: build)
set -eu
cd "$(dirname "$0")/../.."
# shellcheck source=tests/beds.sh
. tests/beds.sh
tests/packages.sh lint
folder=${XDG_CACHE_HOME:-$HOME/.cache}/eustall-geckodriver
export GECKODRIVER=$folder/driver/bin/geckodriver
[ -x "$GECKODRIVER" ] || fetching micromamba create --quiet --yes --root-prefix "$folder/mamba" \
	--prefix "$folder/driver" --override-channels --channel conda-forge geckodriver >/dev/null
EUSTALL_BUILD_DIR=$(realpath "${BUILD_DIR:-build}")
export EUSTALL_BUILD_DIR PYTHONDONTWRITEBYTECODE=1
exec /usr/bin/python3 -m pytest -q -p no:cacheprovider --tb=short -n "$(nproc)" \
	-k 'not allocation and not 100000' tests/cli/test_html*.py "$@"
