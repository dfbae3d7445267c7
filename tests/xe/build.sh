#!/bin/bash
# build.sh SOURCE FOLDER: builds the test bed in FOLDER, from the driver that fetch.sh left in SOURCE.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
source=$(realpath "$1")
folder=$(realpath -m "$2")
rm -rf "$folder"
mkdir -p "$folder"/{regs,uapi/drm}
cd "$folder"

# These are the kernel's own files, untouched.
for file in xe_{eu_stall,observation,query}.{c,h} xe_{macros,gt_mcr,gt_topology}.h \
	regs/xe_eu_stall_regs.h; do
	cp "$source/drivers/gpu/drm/xe/$file" "$file"
done
cp "$source/include/uapi/drm/xe_drm.h" uapi/drm
echo '#include <libdrm/drm.h>' >uapi/drm/drm.h

# Every other header that they name is empty, and stubs.h stands in.
sed -nE 's/^#include [<"](.*)[>"].*/\1/p' ./*.[ch] regs/*.h | grep -vE '^linux/(types|errno).h' |
	while read -r header; do
		[ -e "$header" ] || install -D -m 644 /dev/null "$header"
	done

flags=(-O2 -g -D_GNU_SOURCE -U_FORTIFY_SOURCE -isystem "$folder")
printf '%s\n' "${flags[@]}" >compile_flags.txt
cc "${flags[@]}" -Werror=implicit-function-declaration -include "$here/stubs.h" -c ./*.c
cc "${flags[@]}" -Wall -Werror ./*.o "$here"/{kernel,hardware,truth}.c -o kernel
cc "${flags[@]}" -Wall -Werror -shared -fPIC "$here/shim.c" -o shim.so
