# shellcheck shell=bash
# Some test beds are downloaded. One that cannot be, as when Debian sid's index has expired, is no
# fault of the code: its scripts end with this status, and the gate names it as skipped.
NOT_FETCHED=77
skipped=()

# fetching COMMAND...: runs a command that downloads, and ends the script if it fails.
fetching() {
	# In a subshell that no condition tests, a function still stops at its first failure.
	set +e
	(
		set -e
		"$@"
	)
	local status=$?
	set -e
	[ "$status" -ne 0 ] || return 0
	echo "$0: cannot fetch what it needs: $* gave status $status" >&2
	exit "$NOT_FETCHED"
}

# unless_not_fetched COMMAND...: runs a script that may end that way, and notes if it does.
unless_not_fetched() {
	local status=0
	"$@" || status=$?
	[ "$status" -eq "$NOT_FETCHED" ] || return "$status"
	skipped+=("$*")
}

name_skipped() {
	local name
	for name in "${skipped[@]}"; do
		echo "SKIPPED, because its bed could not be fetched: $name"
	done
}
