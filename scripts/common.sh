# shellcheck shell=bash
# Sourced by the other scripts: moves to the top of the tree and defines their helpers.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
umask 022
export LC_ALL=C.UTF-8 PATH=$PATH:/usr/sbin:/sbin
mkdir -p build

# shellcheck source=/dev/null
HOST_SUITE=$(. /etc/os-release && echo "${VERSION_CODENAME-}")

say() { echo "==> $*" >&2; }

die() {
	echo "${0##*/}: $*" >&2
	exit 1
}

as_root() {
	if ((EUID)); then sudo --preserve-env=http_proxy,https_proxy "$@"; else "$@"; fi
}

# lock NAME: waits for other runs of the step NAME, and holds them off until exit.
lock() {
	exec 9>>"build/$1.lock"
	flock 9
}

# logged LOG COMMAND...: runs a long command quietly, with a sign of life every 15 s.
logged() {
	local log=$1 ticker status=0
	shift
	(while sleep 15 >/dev/null 2>&1; do
		echo "    ${SECONDS}s: $(tail -n 1 "$log" | cut -c 1-70)" >&2
	done) 9>&- &
	ticker=$!
	"$@" >"$log" 2>&1 </dev/null || status=$?
	kill "$ticker"
	if ((status)); then
		tail -n 30 "$log" >&2
		die "failed; the whole output is in $log"
	fi
}

# Debian's archive drops old revisions, so the lists must be fresh before a download.
refresh_apt() (
	lock apt
	[[ -z $(find build -maxdepth 1 -name apt.fresh -mmin -60) ]] || return 0
	logged build/apt.log as_root apt-get update
	touch build/apt.fresh
)

# listed FILE...: the package names in the lists that exist, without comments. One that is
# written SUITE:NAME is for that release of Debian alone.
listed() {
	local file
	for file; do
		[[ ! -f $file ]] || sed 's/#.*//' "$file"
	done | xargs -r -n 1 | sed "s/^$HOST_SUITE://; /:/d" | sort -u
}

# lacking ROOT PACKAGE...: those of the packages that are not installed under ROOT.
lacking() {
	local root=$1
	shift
	comm -23 <(printf '%s\n' "$@" | sort -u) \
		<(dpkg-query --admindir="$root/var/lib/dpkg" -W -f '${db:Status-Status} ${Package}\n' |
			sed -n 's/^installed //p' | sort -u)
}

# unpack DIR PACKAGE...: downloads Debian packages and unpacks them, uninstalled, in DIR.
unpack() {
	local dir=$1 deb
	shift
	mkdir -p "$dir"
	(cd "$dir" && apt-get -qq -o APT::Sandbox::User="$(id -un)" download "$@")
	for deb in "$dir"/*.deb; do
		dpkg-deb -x "$deb" "$dir"
		rm "$deb"
	done
}
