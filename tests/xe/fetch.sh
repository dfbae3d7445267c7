#!/bin/bash
# fetch.sh FOLDER: unpacks the xe driver of Debian's newest kernel source there. It asks the mirror
# that this machine's apt uses, with package lists of its own, and installs nothing.
set -euo pipefail
# shellcheck source=tests/beds.sh
. "$(dirname "$0")/../beds.sh"
folder=$(realpath -m "${1:?usage: $0 FOLDER}")
mkdir -p "$folder"
exec 9>"$folder/lock"
flock 9
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# shellcheck disable=SC2016 # The variable is apt's.
mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
if [ -z "$mirror" ]; then
	echo "apt knows no Debian mirror. This needs Debian, after apt-get update." >&2
	exit "$NOT_FETCHED"
fi
mkdir -p lists/partial cache/archives/partial none
for suite in forky sid experimental; do
	echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main"
done >sources.list
options=(
	-qq -o Dir::Etc::SourceList="$PWD/sources.list" -o Dir::Etc::SourceParts="$PWD/none"
	-o Dir::State::Lists="$PWD/lists" -o Dir::Cache="$PWD/cache" -o Dir::State::status=/dev/null
	-o Acquire::Languages=none -o Acquire::Retries=3 -o APT::Sandbox::User="$(id -un)"
)
own_apt() {
	apt-get "${options[@]}" "$@"
}
if [ ! -f "$folder/version" ]; then
	fetching own_apt --error-on=any update
elif ! own_apt --error-on=any update; then
	echo "The package lists cannot be fetched, so the source that is here stays." >&2
	exit 0
fi
package=$(apt-cache "${options[@]}" pkgnames linux-source- | sort -V | tail -n 1)
version=$(apt-cache "${options[@]}" show --no-all-versions "$package" | sed -n 's/^Version: //p')
if [ -f "$folder/version" ] && [ "$(cat "$folder/version")" = "$version" ]; then
	exit 0
fi

fetching own_apt download "$package"
rm -rf "$folder"/{version,drivers,include}
dpkg-deb --fsys-tarfile "$package"_*.deb | tar -xO "./usr/src/$package.tar.xz" |
	tar -xJm -C "$folder" --strip-components=1 --wildcards \
		'*/drivers/gpu/drm/xe/*' '*/include/uapi/drm/xe_drm.h'
echo "$version" >"$folder/version"
