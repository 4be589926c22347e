#!/bin/bash
# bash: subshells, pipelines, traps, coprocesses, redirections and name look-ups.
# shellcheck source=tests/compat/workloads/common.bash
. "${0%/*}/common.bash"

trap 'echo trapped >signal' USR1
kill -USR1 $$
cat signal
coproc { read -r line && echo "${line^^}" >shouted; }
echo quiet >&"${COPROC[1]}"
wait
cat shouted
descend() {
	if (($1 == 0)); then
		echo bottom >deep
	else
		descend $(($1 - 1))
	fi
}
descend 200
for i in {1..200}; do
	echo "$i" >"file$i"
done
cat deep <(echo file1?) | while read -r line; do echo "[$line]"; done
echo ~root
(exec ./absent) 2>/dev/null || echo "a failed exec gives $?"
prove bash $$
