# Shared by the PostgreSQL workloads. The server is started directly, because
# pg_ctlcluster drops LD_PRELOAD.
# shellcheck source=tests/compat/workloads/common.bash
. "${0%/*}/common.bash"

PATH=$(echo /usr/lib/postgresql/*/bin):$PATH
export PGHOST=127.0.0.1 PGPORT=15432 PGUSER=postgres PGDATA=$work/data PGSSLMODE=disable
as_postgres=(setpriv --reuid postgres --regid postgres --clear-groups)

# start_postgres SETTING...: make a cluster and serve it.
start_postgres() {
	chown postgres .
	"${as_postgres[@]}" initdb --no-sync --auth trust --locale C --wal-segsize 1 >/dev/null
	printf '%s\n' "listen_addresses = '$PGHOST'" "unix_socket_directories = ''" \
		'autovacuum = off' "$@" >>data/postgresql.conf
	serve "$PGPORT" "${as_postgres[@]}" postgres
	retry pg_isready --quiet
}

sql() {
	psql --no-psqlrc --quiet --tuples-only --no-align --set ON_ERROR_STOP=1 "$@"
}
