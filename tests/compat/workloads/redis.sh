#!/bin/bash
# redis: a benchmark, Lua, a background save, an AOF rewrite and a restart from disk.
# shellcheck source=tests/compat/workloads/common.bash
. "${0%/*}/common.bash"

start() {
	serve 16379 redis-server --bind 127.0.0.1 --port 16379 --dir "$work" \
		--appendonly yes --save '' --loglevel warning --enable-debug-command yes
	retry reports loading:0
}
cli() {
	redis-cli -e -p 16379 "$@"
}
reports() {
	[[ $(cli info persistence) == *$'\n'$1* ]]
}

start
redis-benchmark -p 16379 -q -n 500 -c 5 -t set,incr,lpush,hset >/dev/null
cli eval 'for i = 1, 2000 do redis.call("set", "key" .. i, redis.sha1hex(i)) end
	return cjson.encode({redis.call("get", "key7"), (pcall(error, "caught"))})' 0
cli bgsave
retry reports rdb_bgsave_in_progress:0
reports rdb_last_bgsave_status:ok
# Each rewrite gives its files the next number.
for _ in $(seq 0 ${#variant}); do
	cli bgrewriteaof
	retry reports aof_rewrite_in_progress:0
done
reports aof_last_bgrewrite_status:ok
ls dump.rdb appendonlydir
digest=$(cli debug digest)
prove redis-server "$daemon"
stop TERM

start
[[ $(cli debug digest) == "$digest" ]]
cli dbsize
cli get counter:__rand_int__
stop TERM
