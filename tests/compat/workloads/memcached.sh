#!/bin/bash
# memcached: worker threads, many connections and growing slabs.
# shellcheck source=tests/compat/workloads/common.bash
. "${0%/*}/common.bash"

serve 11311 memcached --user nobody --listen 127.0.0.1 --port 11311 --threads 4
for ((i = 1; i <= 40; i++)); do
	exec {server}<>/dev/tcp/127.0.0.1/11311
	printf 'set k%d 0 0 %d\r\n%0*d\r\nget k%d\r\nquit\r\n' \
		"$i" $((i * i * 20)) $((i * i * 20)) "$i" "$i" >&"$server"
	mapfile -t -u "$server" reply
	exec {server}>&-
	[[ ${reply[0]} == STORED* ]]
	echo "${reply[1]} ${#reply[2]}"
done
prove memcached "$daemon"
stop TERM
