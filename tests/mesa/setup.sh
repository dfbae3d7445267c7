#!/bin/bash
# Fetches the Mesa of Debian 13 and that of sid, with their clients, and prints their folder.
# What is already there is kept; remove the folder to get newer versions.
#
#   EUSTALL_RUNTIME_DIR  the folder, which tests/runtime shares (default: eustall-runtime in the cache)
set -euo pipefail
cd "$(dirname "$0")"
# shellcheck source=tests/runtime/debian.sh
. ../runtime/debian.sh
# shellcheck source=tests/runtime/stack.sh
. ../runtime/stack.sh
# shellcheck source=tests/beds.sh
. ../beds.sh

drivers=(
	mesa-vulkan-drivers libvulkan1 libegl-mesa0 libegl1 libopengl0 libgl1-mesa-dri mesa-opencl-icd
)
# Those of sid also run on the older Mesa.
tools=(
	glslang-tools spirv-tools vulkan-validationlayers libvulkan-dev libegl-dev libopengl-dev libgl-dev
	vulkan-tools vkd3d-demos libggml0-backend-vulkan llama.cpp-tests libigc2
)

fetching provide trixie "$stack/trixie" "${drivers[@]}" libvulkan1:i386 &
trap wait EXIT
fetching provide sid "$stack/sid" "${drivers[@]}" "${tools[@]}"
wait $!
link_disassembler

# Debian 13's Mesa is content with sid's C and C++ libraries, and sid's programs need them.
mkdir -p "$stack/libc"
for name in libc.so.6 libm.so.6 libmvec.so.1 libstdc++.so.6 libgcc_s.so.1; do
	[ -L "$stack/libc/$name" ] || ln -sf "../sid/usr/lib/x86_64-linux-gnu/$name" "$stack/libc"
done

# These headers alone, since sid's others would hide those of the C library.
mkdir -p "$stack/vulkan-headers"
ln -sft "$stack/vulkan-headers" ../sid/usr/include/{vulkan,vk_video}
echo "$stack"
