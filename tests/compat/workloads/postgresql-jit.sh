#!/bin/bash
# PostgreSQL with every query compiled by LLVM. The compiled code reads a file.
# shellcheck source=tests/compat/workloads/postgresql.bash
. "${0%/*}/postgresql.bash"

start_postgres 'jit_above_cost = 0' 'restart_after_crash = off'

sql --command 'EXPLAIN ANALYZE SELECT sum(n * 2) FROM generate_series(1, 1000) n' |
	grep -o '^JIT:'
sql --command "SELECT sum(n % 7 + length(pg_read_file(name)))
	FROM generate_series(1, 50) n, unnest(ARRAY['PG_VERSION', 'PG_VERSION']) name"
prove postgres "$daemon"
stop INT
