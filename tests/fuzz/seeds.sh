#!/bin/bash
# Prints the seed files of a fuzz target, relative to the top of the source tree.
set -eu
cd "$(dirname "$0")/../.."

case $1 in
fuzz_trace) ls tests/data/v[13]/*.eustall ;;

fuzz_codec) ls tests/data/decode-vectors.json ;;

fuzz_elf) ls tests/data/gpu-code/{pvc,pvc-igc1,bmg-indirect,bmg-dpas}/module.zebin tests/data/gpu-code/*/loaded.elf ;;

fuzz_assembly) ls tests/data/gpu-code/mesa/*.txt tests/data/gpu-code/{bmg-dpas/xmx,cri/gemm_naive,messages/*/blocks}.asm ;;

fuzz_replay) ls tests/fuzz/kernels/*.txt ;;

fuzz_identity) ls tests/data/gpu-code/*/loaded.elf ;;

fuzz_import) ls tests/data/imports/*.csv tests/data/imports/iaprof.txt ;;

fuzz_arguments) ls tests/fuzz/arguments.txt ;;

fuzz_igt) ls tests/data/imports/igt-*.txt ;;

*)
	echo "no seeds are listed for $1" >&2
	exit 1
	;;
esac
