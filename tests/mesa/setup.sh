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

drivers=(mesa-vulkan-drivers libvulkan1 libegl-mesa0 libegl1 libopengl0 libgl1-mesa-dri)
# Those of sid also run on the older Mesa.
tools=(
	glslang-tools spirv-tools vulkan-validationlayers libvulkan-dev libegl-dev libopengl-dev libgl-dev
	vulkan-tools vkd3d-demos xvfb libggml0-backend-vulkan llama.cpp-tests mesa-opencl-icd
)

fetching provide trixie "$stack/trixie" "${drivers[@]}" &
trap wait EXIT
fetching provide sid "$stack/sid" "${drivers[@]}" "${tools[@]}"
wait $!
echo "$stack"
