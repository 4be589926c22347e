#!/bin/bash
# PostgreSQL: pgbench, a parallel query, archive_command and crash recovery.
# shellcheck source=tests/compat/workloads/postgresql.bash
. "${0%/*}/postgresql.bash"

install -d -o postgres archive
start_postgres 'jit = off' 'archive_mode = on' "archive_command = 'cp %p $work/archive/%f'"

pgbench --initialize --quiet --init-steps dtGp
pgbench --no-vacuum --client 2 --jobs 2 --transactions 50 --random-seed 1 |
	grep 'actually processed'
sql <<'EOF' | grep -o 'Workers Launched: 2'
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
EXPLAIN ANALYZE SELECT sum(abalance) FROM pgbench_accounts;
EOF

# Each table has files with numbers of its own.
for number in $(seq ${#variant}); do
	sql --command "CREATE ROLE $variant$number LOGIN" --command "CREATE DATABASE $variant$number OWNER $variant$number"
	sql --username "$variant$number" --command 'CREATE TABLE t AS SELECT generate_series(1, 5000)'
done

segment=$(sql --command 'SELECT pg_walfile_name(pg_switch_wal())')
retry test -f "archive/$segment"
prove postgres "$daemon"

# The death of any server process makes the postmaster replay the log.
totals='SELECT count(*), sum(delta) FROM pgbench_history'
before=$(sql --command "$totals")
writer() {
	sql --command "SELECT pid FROM pg_stat_activity WHERE backend_type = 'walwriter'"
}
victim=$(writer)
prove postgres "$victim"
kill -KILL "$victim"
recovered() {
	local pid

	pid=$(writer 2>/dev/null) && [[ $pid && $pid != "$victim" ]]
}
retry recovered
[[ $(sql --command "$totals") == "$before" ]]
echo "recovered ${before%|*} transactions"
prove postgres "$(writer)"
stop INT
