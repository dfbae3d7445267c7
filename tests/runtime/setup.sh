#!/bin/bash
# Fetches today's Intel runtime, icpx, OpenVINO, CLBlast, Pythons and ITT, and prints their folder.
# What is already there is kept; remove the folder to get newer versions.
#
#   EUSTALL_RUNTIME_DIR  the folder (default: eustall-runtime in the user's cache)
set -euo pipefail
cd "$(dirname "$0")"
# shellcheck source=tests/runtime/debian.sh
. ./debian.sh
# shellcheck source=tests/beds.sh
. ../beds.sh
# shellcheck source=tests/runtime/stack.sh
. ./stack.sh

debian_packages=(
	libze1 libze-dev libze-intel-gpu1 intel-opencl-icd intel-ocloc libigc2 libigdfcl2 libclblast-dev
)

# make_environment NAME PACKAGE...
make_environment() {
	rm -rf "${stack:?}/$1"
	micromamba create --quiet --yes --root-prefix "$stack/mamba" --prefix "$stack/$1" \
		--override-channels --channel conda-forge "${@:2}" >/dev/null
}

# once NAME COMMAND...: runs the command, unless it has already succeeded with these arguments.
once() {
	[ "$(cat "$stack/$1.done" 2>/dev/null)" != "${*:2}" ] || return 0
	echo "Setting up $1 in $stack" >&2
	rm -f "$stack/$1.done"
	fetching "${@:2}"
	echo "${*:2}" >"$stack/$1.done"
}

if ! command -v micromamba >/dev/null; then
	echo "These tests need micromamba, to fetch icpx and OpenVINO from conda-forge." >&2
	exit "$NOT_FETCHED"
fi
mkdir -p "$stack"
exec 9>"$stack/lock"
flock 9

fetching provide sid "$stack/sid" "${debian_packages[@]}"
once icpx make_environment icpx dpcpp_linux-64
once openvino make_environment openvino libopenvino-intel-gpu-plugin libopenvino-ir-frontend
for version in 3.9 3.10 3.11 3.12 3.13 3.14; do
	once "python$version" make_environment "python$version" "python=$version"
done
# PyTorch of conda-forge is built without ITT, so the ranges come from the library that it would link.
once itt make_environment itt ittapi-static

system=$stack/sid/usr/lib/x86_64-linux-gnu
mkdir -p "$stack/vendors"
echo "$system/intel-opencl/libigdrcl.so" >"$stack/vendors/intel.icd"
link_disassembler
if [ no_gpu_driver.c -nt "$stack/no_gpu_driver.so" ]; then
	cc -shared -fPIC -I "$stack/sid/usr/include/level_zero" no_gpu_driver.c \
		-Wl,--no-as-needed "$system/libze_intel_gpu.so.1" -o "$stack/no_gpu_driver.so"
fi
echo "$stack"
