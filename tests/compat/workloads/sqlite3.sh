#!/bin/bash
# sqlite3: journals, a write-ahead log, mapped I/O, full-text search and a backup.
# shellcheck source=tests/compat/workloads/common.bash
. "${0%/*}/common.bash"

proven sqlite3 -bail test.db <<'EOF'
CREATE TABLE numbers AS SELECT value n, hex(sha3(value)) hash FROM generate_series(1, 2000);
CREATE INDEX by_hash ON numbers(hash);
PRAGMA journal_mode = wal;
PRAGMA mmap_size = 10000000;
CREATE VIRTUAL TABLE words USING fts5(text);
INSERT INTO words SELECT 'word' || (n % 10) FROM numbers;
BEGIN;
DELETE FROM numbers;
ROLLBACK;
VACUUM;
.backup copy.db
EOF
sqlite3 copy.db 'PRAGMA integrity_check' 'SELECT min(hash), count(*) FROM numbers' \
	"SELECT count(*) FROM words('word3')"
