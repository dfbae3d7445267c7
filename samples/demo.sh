#!/bin/bash
# Installs what is missing, builds eustall, and profiles the kernels of a SYCL program without a GPU.
#
# The compiled kernels and the Level Zero loader are real. A small program launches the kernels as
# the SYCL runtime would. The GPU and its drivers are simulated, and so are the counts.
set -eu
if [ $# -gt 0 ]; then
	echo "usage: $0    (takes no arguments; BUILD_DIR chooses where to build)" >&2
	exit 2
fi
cd "$(dirname "$0")/.."
build=${BUILD_DIR:-build}
kernels=tests/data/gpu-code/particles
pull=_ZTSZ4pullRN4sycl3_V15queueENS0_8nd_rangeILi1EEEPKfPKiiPfEUlNS0_7nd_itemILi1EEEE_
drift=_ZTSZ5driftRN4sycl3_V15queueENS0_8nd_rangeILi1EEEP8ParticlefEUlNS0_7nd_itemILi1EEEE_

tests/packages.sh demo
echo "Building in $build" >&2
cmake -S . -B "$build" -DBUILD_TESTING=ON >/dev/null
cmake --build "$build" --parallel "$(nproc)" >/dev/null

# Preloading cannot take a path with a space in it, so the simulator gets a folder of its own.
machine=$(mktemp -d)
trap 'rm -rf "$machine"' EXIT
cp "$build/tests/sim/libeustall-sim.so" "$build/tests/programs/libmock-driver.so" "$machine"
echo '{"gpus": ["max1100"]}' >"$machine/scenario.json"
sed "s/PULL/$pull/; s/DRIFT/$drift/" samples/demo-workload.json >"$machine/workload.json"

LD_PRELOAD=$machine/libeustall-sim.so EUSTALL_SIM=$machine/scenario.json \
	ZE_ENABLE_ALT_DRIVERS=$machine/libmock-driver.so \
	"$build/eustall" record -f -o "$build/demo.eustall" \
	--note "SIMULATED counts on real compiled code; no GPU was used" -- \
	"$build/tests/programs/ze-linked" "load:$kernels/loaded.elf" \
	"kernel:$pull,256,1" launch:200,4096,1 "kernel:$drift,256,1" launch:200,4096,1 \
	"run:@$machine/workload.json" unload
echo
code=(--source-dir "$kernels")
# A machine with a GPU has a disassembler. Without one, the compiler's own listings stand in for it.
libraries=$(/sbin/ldconfig -p)
[[ $libraries == *libiga64* ]] || code+=(--asm-dir "$kernels")
"$build/eustall" analyze "$build/demo.eustall" "${code[@]}" -o - -o "$build/demo.html"

cat <<END

These counts are simulated. To go on, open $build/demo.html, or try:
  $build/eustall annotate $build/demo.eustall --kernel drift ${code[*]}
END
