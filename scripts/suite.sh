# shellcheck shell=bash
# Sourced after common.sh: fetches packages of any Debian suite, and installs none here.

# archive RELEASE: the address by which this machine's apt reaches a Debian archive.
archive() {
	# shellcheck disable=SC2016 # apt expands these
	apt-get indextargets --format '$(RELEASE) $(REPO_URI)' \
		'Identifier: Packages' 'Origin: Debian' 'Component: main' |
		awk -v release="$1" '$1 == release && $2 !~ /^cdrom:/ && !found++ { print $2 }'
}

# sources SUITE: its lines for sources.list. A mirror's copy of sid may be weeks old.
sources() {
	local main security options="arch=amd64 signed-by=/usr/share/keyrings/debian-archive-keyring.gpg"
	main=$(archive "$HOST_SUITE")
	security=$(archive "$HOST_SUITE-security")
	[[ $main ]] || die "apt has no Debian archive among its sources"
	if [[ $1 == sid ]]; then
		echo "deb [$options check-valid-until=no] $main sid main"
		return
	fi
	echo "deb [$options] $main $1 main"
	echo "deb [$options] $main $1-updates main"
	[[ -z $security ]] || echo "deb [$options] $security $1-security main"
}

# use_suite SUITE: from now on, apt-get and apt-cache in this shell see that suite alone.
use_suite() {
	local dir=$PWD/build/apt/$1
	unset APT_CONFIG
	refresh_apt
	[[ $1 != "$HOST_SUITE" ]] || return 0
	mkdir -p "$dir"/{lists/partial,cache,empty}
	sources "$1" >"$dir/sources.list"
	cat >"$dir/apt.conf" <<-END
		Dir::Etc::SourceList "$dir/sources.list";
		Dir::Etc::SourceParts "$dir/empty";
		Dir::Etc::PreferencesParts "$dir/empty";
		Dir::State::Lists "$dir/lists";
		Dir::State::Status "/dev/null";
		Dir::Cache "$dir/cache";
		Acquire::Languages "none";
		Acquire::IndexTargets::deb::DEP-11::DefaultEnabled "false";
		APT::Sandbox::User "$(id -un)";
	END
	export APT_CONFIG=$dir/apt.conf
	(
		lock "apt-$1"
		[[ -z $(find "$dir" -maxdepth 1 -name fresh -mmin -60) ]] || exit 0
		logged "$dir/log" apt-get update --error-on=any
		touch "$dir/fresh"
	)
}

# with_dependencies PACKAGE...: those and all that they need, for a suite other than the host's.
with_dependencies() {
	apt-get --simulate --no-install-recommends install "$@" | awk '$1 == "Inst" { print $2 }'
}

# bootstrap SUITE TREE PACKAGES: makes a small Debian system in which no service starts.
bootstrap() {
	as_root rm -rf "$2" "$2.new"
	{
		apt-config dump Acquire::http::Proxy Acquire::https::Proxy
		echo 'Acquire::Languages "none";'
	} >"$2.apt.conf"
	# mmdebstrap gives sh a descriptor's number, which must have one digit: drop make -j's.
	sources "$1" | as_root mmdebstrap --mode=root --variant=apt --include="ca-certificates,$3" \
		--aptopt="$2.apt.conf" --dpkgopt=force-unsafe-io \
		--dpkgopt='path-exclude=/usr/share/locale/*/*' --dpkgopt='path-exclude=/usr/share/doc/*/*' \
		"$1" "$2.new" - 3>&- 4>&- 5>&- 6>&- 7>&- 8>&- 9>&- &&
		printf '#!/bin/sh\nexit 101\n' | as_root install /dev/stdin "$2.new/usr/sbin/policy-rc.d" &&
		as_root mv "$2.new" "$2"
}

# lend_network TREE: lets apt inside it reach the archive as this machine does.
lend_network() {
	as_root cp /etc/hosts /etc/resolv.conf "$1/etc/"
	[[ ! -d /etc/apt/mirrors ]] || as_root cp -r /etc/apt/mirrors "$1/etc/apt/"
}
