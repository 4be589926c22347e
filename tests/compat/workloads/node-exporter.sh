#!/bin/bash
# node_exporter, a Go daemon that makes system calls on small goroutine stacks.
# shellcheck source=tests/compat/workloads/common.bash
. "${0%/*}/common.bash"

serve 19100 prometheus-node-exporter --web.listen-address 127.0.0.1:19100 \
	--log.level error --collector.disable-defaults \
	--collector.{cpu,filesystem,loadavg,meminfo,netdev,stat,uname}
fetch 'http://127.0.0.1:19100/metrics?[1-500]' | grep -c '^node_memory_MemTotal_bytes '
prove prometheus-node-exporter "$daemon"
stop TERM
