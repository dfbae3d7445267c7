# shellcheck shell=bash
# Debian systems in a folder, for the test beds.

# bootstrap writes this last, so a system that has it is whole.
LAST_FILE=etc/dpkg/dpkg.cfg.d/no-sync
as_root=()
[ "$(id -u)" -eq 0 ] || as_root=(sudo)

# bootstrap SUITE FOLDER: a minimal system, from the mirror that apt uses on this machine.
bootstrap() {
	local mirror
	if [ ! -x /usr/sbin/debootstrap ]; then
		"${as_root[@]}" apt-get -o DPkg::Lock::Timeout=600 install -y -qq \
			--no-install-recommends debootstrap >/dev/null
	fi
	# shellcheck disable=SC2016 # apt expands this itself.
	mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | head -n 1)
	if [ -z "$mirror" ]; then
		echo "apt knows no Debian mirror; run apt-get update." >&2
		return 1
	fi
	"${as_root[@]}" rm -rf --one-file-system "$2"
	"${as_root[@]}" /usr/sbin/debootstrap --variant=minbase "$1" "$2" "$mirror" >/dev/null
	"${as_root[@]}" cp /etc/hosts "$2/etc"
	echo force-unsafe-io | "${as_root[@]}" tee "$2/$LAST_FILE" >/dev/null
}

# inside FOLDER COMMAND...: runs a command there. What it mounts goes away when it ends.
inside() {
	# shellcheck disable=SC2016 # The inner shell expands these.
	"${as_root[@]}" unshare --mount sh -ec '
		mount --bind "$0" "$0"
		mount -t proc proc "$0/proc"
		mount --rbind /dev "$0/dev"
		mount --rbind /sys "$0/sys"
		exec chroot "$0" env -i HOME=/root LANG=C.UTF-8 DEBIAN_FRONTEND=noninteractive \
			PATH=/usr/sbin:/usr/bin ${http_proxy:+"http_proxy=$http_proxy"} "$@"' "$@"
}

# provide SUITE FOLDER PACKAGE...: a system with these packages. Only what is missing is fetched.
provide() (
	mkdir -p "$(dirname "$2")"
	exec 8>"$2.lock"
	flock 8
	if [ ! -e "$2/$LAST_FILE" ]; then
		echo "Setting up Debian $1 in $2" >&2
		bootstrap "$1" "$2"
	fi
	local installed missing=() package
	installed=$(dpkg-query --admindir "$2/var/lib/dpkg" -W -f \
		'${Package} ${db:Status-Status}\n${Package}:${Architecture} ${db:Status-Status}\n')
	for package in "${@:3}"; do
		grep -qxF "$package installed" <<<"$installed" || missing+=("$package")
	done
	[ ${#missing[@]} -gt 0 ] || return 0
	echo "Installing ${missing[*]} in $2" >&2
	if [[ ${missing[*]} = *:i386* ]]; then
		inside "$2" sh -ec 'dpkg --add-architecture i386; apt-get update -qq'
	fi
	inside "$2" apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null || {
		echo "If $2 is old or damaged, remove it." >&2
		return 1
	}
)
