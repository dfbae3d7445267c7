# shellcheck shell=bash
# The folder that the beds of the runtime and of Mesa are fetched into.
stack=${EUSTALL_RUNTIME_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/eustall-runtime}

# The disassembler of sid's libigc2 alone, as it also loads on older systems.
link_disassembler() {
	mkdir -p "$stack/iga"
	[ -L "$stack/iga/libiga64.so.2" ] ||
		ln -sf "$stack/sid/usr/lib/x86_64-linux-gnu/libiga64.so.2" "$stack/iga"
}
