#!/bin/bash
# Builds the libFuzzer targets with ASan and UBSan and runs each from its seeds.
#
#   tests/fuzz/run.sh [-runs=N | -max_total_time=SECONDS] [TARGET]...
#
# An input that fails is kept in the build folder, as TARGET-crash-*.
set -eu
cd "$(dirname "$0")/../.."
build=${BUILD_DIR:-build-fuzz}

limit=-max_total_time=600
if [[ ${1:-} == -* ]]; then
	limit=$1
	shift
fi
if [ $# -eq 0 ]; then
	mapfile -t targets < <(basename -s .c tests/fuzz/fuzz_*.c)
	set -- "${targets[@]}"
fi

tests/packages.sh lint
CC=clang CXX=clang++ cmake -S . -B "$build" -G Ninja -DBUILD_TESTING=ON -DEUSTALL_FUZZ=ON \
	-DEUSTALL_WERROR=ON -DEUSTALL_SANITIZE=address,undefined -DCMAKE_BUILD_TYPE=RelWithDebInfo \
	--log-level=WARNING
cmake --build "$build" --target "$@"

fuzz() {
	local target=$1 seeds
	mkdir -p "$build/corpus/$target"
	seeds=$(tests/fuzz/seeds.sh "$target")
	if ! "$build/tests/fuzz/$target" "$limit" -seed=1 -timeout=60 -max_len=65536 \
		-artifact_prefix="$build/$target-" -seed_inputs="${seeds//$'\n'/,}" \
		"$build/corpus/$target" >"$build/$target.log" 2>&1; then
		tail -n 60 "$build/$target.log"
		return 1
	fi
	echo "$target: $(tail -n 1 "$build/$target.log")"
}
export -f fuzz
export build limit
# shellcheck disable=SC2016 # The argument is that of the inner shell.
printf '%s\n' "$@" | xargs -n 1 -P "$(nproc)" bash -euc 'fuzz "$0"'
