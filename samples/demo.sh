#!/bin/bash
# Installs what is missing, builds eustall, and profiles two matrix products without a GPU.
#
# The program, the Level Zero loader and the compiled kernels are real. The GPU and its drivers
# are simulated, and so are the counts.
set -eu
if [ $# -gt 0 ]; then
	echo "usage: $0    (takes no arguments; BUILD_DIR chooses where to build)" >&2
	exit 2
fi
cd "$(dirname "$0")/.."
build=${BUILD_DIR:-build}
kernels=tests/data/gpu-code

tests/packages.sh demo
echo "Building in $build" >&2
cmake -S . -B "$build" -DBUILD_TESTING=ON >/dev/null
cmake --build "$build" --parallel "$(nproc)" >/dev/null

# Preloading cannot take a path with a space in it, so the simulator gets a folder of its own.
machine=$(mktemp -d)
trap 'rm -rf "$machine"' EXIT
cp "$build/tests/sim/libeustall-sim.so" "$build/tests/programs/libmock-driver.so" "$machine"
echo '{"gpus": ["max1100"]}' >"$machine/scenario.json"

LD_PRELOAD=$machine/libeustall-sim.so EUSTALL_SIM=$machine/scenario.json \
	ZE_ENABLE_ALT_DRIVERS=$machine/libmock-driver.so \
	"$build/eustall" record -f -o "$build/demo.eustall" \
	--note "SIMULATED counts on real compiled code; no GPU was used" -- \
	"$build/tests/programs/ze-linked" "load:$kernels/pvc/loaded.elf" \
	kernel:gemm_naive launch:200 kernel:gemm_tiled launch:200 run:@tests/programs/matrix-products.json unload
echo
# A machine with a GPU has a disassembler. Here the compiler's own listings stand in for it.
code=(--source-dir "$kernels" --asm-dir "$kernels/pvc")
"$build/eustall" analyze "$build/demo.eustall" "${code[@]}" -o - -o "$build/demo.html"

cat <<END

These counts are simulated. To go on, open $build/demo.html, or try:
  $build/eustall annotate $build/demo.eustall --kernel gemm_naive ${code[*]}
END
