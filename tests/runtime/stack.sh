# shellcheck shell=bash
# The folder that the beds of the runtime and of Mesa are fetched into.
# shellcheck disable=SC2034 # The scripts that read this one use it.
stack=${EUSTALL_RUNTIME_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/eustall-runtime}
