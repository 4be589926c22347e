#!/bin/bash
# ninja, a C++ program: a parallel build and a rebuild.
# shellcheck source=tests/compat/workloads/common.bash
. "${0%/*}/common.bash"

cat >build.ninja <<'EOF'
rule count
  command = seq $out >$out
rule join
  command = cat $in >$out && echo $$PPID >ninja.pid && cat hold
build 10: count
build 20: count
build 30: count
build all: join 10 20 30
EOF
mkfifo hold
ninja --quiet -j 3 &
exec {hold}>hold
prove ninja "$(<ninja.pid)"
exec {hold}>&-
wait $!
wc -l all
ninja
ninja -t clean
