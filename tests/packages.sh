#!/bin/bash
# Installs the Debian packages that are missing for: build, demo, test or lint. Each includes the last.
# Those for oracle and mesa are of Debian 12, and come on top of test.
set -eu

build=(
	build-essential cmake ninja-build pkg-config scdoc
	libdrm-dev libsqlite3-dev libzstd-dev libcjson-dev libxxhash-dev libutf8proc-dev
	libelf-dev libdw-dev libiberty-dev libyaml-dev libcsv-dev zlib1g-dev libvulkan-dev
)
demo=(
	libcmocka-dev python3-pytest libze1 libze-dev ocl-icd-opencl-dev
)
test=(
	python3-pytest-xdist python3-jsonschema python3-xxhash python3-zstandard
	sqlite3 zstd man-db time
	mpich sudo patchelf libcap2-bin procps
	libdevel-nytprof-perl
	chromium chromium-driver python3-selenium zsh bash-completion
)
oracle=(
	oclgrind liboclgrind-dev llvm-14-dev
	libclblast-dev libclfft-dev libviennacl-dev libboost-dev libopencv-imgproc-dev
)
# rusticl looks for libclc in one place only.
mesa=(
	xvfb xdotool libclc-15
)
lint=(
	clang libclang-rt-dev clang-format clang-tidy shellcheck black flake8 mypy git file
	slurmctld slurmd slurm-client munge openmpi-bin iproute2 golang-go firefox-esr
)
# Debian 13 has none of Intel's GPU software, and the tests that need it are skipped there.
if grep -qx 'VERSION_ID="12"' /etc/os-release 2>/dev/null; then
	test+=(libigc1 intel-opencl-icd)
fi

case ${1:-} in
build) wanted=("${build[@]}") ;;
demo) wanted=("${build[@]}" "${demo[@]}") ;;
test) wanted=("${build[@]}" "${demo[@]}" "${test[@]}") ;;
oracle) wanted=("${build[@]}" "${demo[@]}" "${test[@]}" "${oracle[@]}") ;;
mesa) wanted=("${build[@]}" "${demo[@]}" "${test[@]}" "${mesa[@]}") ;;
lint) wanted=("${build[@]}" "${demo[@]}" "${test[@]}" "${lint[@]}") ;;
*)
	echo "usage: $0 build|demo|test|lint|oracle|mesa" >&2
	exit 2
	;;
esac

if ! command -v dpkg-query >/dev/null; then
	echo "This is not Debian; assuming that the equivalents of these are installed:" >&2
	echo "${wanted[*]}" >&2
	exit 0
fi

missing=()
for package in "${wanted[@]}"; do
	dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' ||
		missing+=("$package")
done
[ ${#missing[@]} -gt 0 ] || exit 0

echo "Installing ${missing[*]}" >&2
as_root=()
[ "$(id -u)" -eq 0 ] || as_root=(sudo)
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
	apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
