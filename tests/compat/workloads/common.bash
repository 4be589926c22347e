# Shared by the workloads. A workload is a bash script that does real work,
# prints a result that is the same on every run, and fails when the work does.
# The shell, the clients and the program under test all inherit its LD_PRELOAD.
# ENX_COMMAND names the enx command, and is unset in the run without enx.
# With VARIANT, a word, the work uses further files and clients of that name, in
# the directory WORK, and DAEMON_PRELOAD is for the daemon alone.
# With UNIT_FILTER, a SystemCallFilter= line, daemons run as services under it.

set -euo pipefail
shopt -s inherit_errexit

# shellcheck disable=SC2034 # for the workloads; scripts/runtimes fills it
runtimes=${0%/tests/*}/build/runtimes
variant=${VARIANT-}
work=${WORK-$(mktemp -d)}
mkdir -p "$work"
chmod 755 "$work"
cd "$work"
export HOME=$work LC_ALL=C.UTF-8
daemon=

finish() {
	local status=$?

	if [[ $daemon ]] && kill "$daemon"; then
		wait "$daemon" || true
	fi
	rm -rf "$work"
	exit "$status"
}
trap finish EXIT

# retry COMMAND...: repeat a command until it succeeds, for two minutes at most.
retry() {
	local deadline=$((SECONDS + 120))

	until "$@"; do
		if ((SECONDS > deadline)) || [[ $daemon && ! -d /proc/$daemon ]]; then
			echo "gave up waiting for: $*" >&2
			return 1
		fi
		sleep 0.2
	done
}

# prove NAME PID...: record how each process is protected, for the test to check.
prove() {
	local name=$1 pid

	shift
	(($# > 0))
	[[ ${ENX_COMMAND-} ]] || return 0
	for pid; do
		echo "proof $name $("$ENX_COMMAND" status "$pid")" >&2
	done
}

# children PID: the children of a process's main thread.
children() {
	echo "$(<"/proc/$1/task/$1/children")"
}

# prove_family NAME: prove the daemon and its children, which must be long-lived.
prove_family() {
	local workers

	read -ra workers <<<"$(children "$daemon")"
	prove "$1" "$daemon"
	prove "$1" "${workers[@]}"
}

listening() {
	(: <>"/dev/tcp/127.0.0.1/$1") 2>/dev/null
}

# serve PORT COMMAND...: start a daemon that does not detach, and wait for its
# port. It gets a session of its own because some signal their whole group.
serve() {
	local port=$1

	shift
	if [[ ${UNIT_FILTER-} ]]; then
		unit=workload-$$-$SECONDS
		systemd-run --quiet --unit "$unit" --remain-after-exit --service-type exec \
			--property "$UNIT_FILTER" "$@"
		daemon=$(systemctl show -P MainPID "$unit")
		grep Seccomp: "/proc/$daemon/status" >&2
	else
		LD_PRELOAD=${DAEMON_PRELOAD-${LD_PRELOAD-}} setsid "$@" >&2 &
		daemon=$!
	fi
	retry listening "$port"
}

has_ended() {
	[[ $(systemctl show -P MainPID "$unit") == 0 ]]
}

# stop SIGNAL: stop the daemon and print its exit status.
stop() {
	local status=0

	kill "-$1" "$daemon"
	if [[ ${UNIT_FILTER-} ]]; then
		daemon=
		retry has_ended
		status=$(systemctl show -P ExecMainStatus "$unit")
	else
		wait "$daemon" || status=$?
	fi
	daemon=
	echo "daemon exited with $status"
}

reads_input() {
	grep --quiet --no-messages '^0 0x0 ' "/proc/$1"/task/*/syscall
}

# proven COMMAND... <INPUT: run a command that reads its standard input. The
# input is held back until the command waits for it and has been proven.
proven() {
	local fifo=$work/input.$BASHPID pid input

	mkfifo "$fifo"
	"$@" <"$fifo" &
	pid=$!
	exec {input}>"$fifo"
	retry reads_input "$pid"
	prove "$1" "$pid"
	cat >&"$input"
	exec {input}>&-
	rm "$fifo"
	wait "$pid"
}

# Make key.pem and certificate.pem for localhost.
make_certificate() {
	openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes \
		-subj /CN=localhost -addext subjectAltName=IP:127.0.0.1 \
		-keyout key.pem -out certificate.pem 2>openssl.log
}

# Make site/ with a small page and a large file.
make_site() {
	mkdir site
	echo hello >site/index.html
	seq 50000 >site/large.txt
}

fetch() {
	curl --silent --show-error --fail --noproxy '*' --cacert certificate.pem "$@"
}

# browse URL: add the variant's pages to the site, and fetch them from its address.
browse() {
	local page

	[[ $variant ]] || return 0
	mkdir "site/$variant"
	for page in "$variant.css" "$variant/index.html" "$variant/about-$variant.html"; do
		echo "$page" >"site/$page"
		fetch --interface "127.0.0.${#variant}" "$1/$page"
	done
	fetch --no-fail --output /dev/null "$1/no-$variant"
}

# Make the user "visitor", or the variant's, with the password "secret".
make_visitor() {
	! id "visitor$variant" &>/dev/null || userdel --force "visitor$variant"
	useradd --home-dir "$work/home" --shell /bin/bash \
		--password "$(openssl passwd -6 secret)" "visitor$variant"
	install -d -o "visitor$variant" home
}

# prove_sandboxed NAME: prove a grandchild of the daemon that runs in a chroot
# under a seccomp filter. Fails if there is none.
prove_sandboxed() {
	local child pid

	for child in $(children "$daemon"); do
		for pid in $(children "$child"); do
			if grep -qs $'Seccomp:\t2' "/proc/$pid/status" &&
				[[ -e /proc/$pid/root && ! /proc/$pid/root -ef / ]]; then
				prove "$1" "$pid"
				return
			fi
		done
	done
	return 1
}
