#!/bin/bash
# coreutils: copying, modes, links, a threaded sort through temporary files, and timeout.
# shellcheck source=tests/compat/workloads/common.bash
. "${0%/*}/common.bash"

mkdir -p tree/a/b
seq 20000 | proven split --lines 500 - tree/a/b/part
cp -a tree copy
chmod -R go-rwx copy
chown -R nobody copy
ln copy/a/b/partaa copy/hard
ln -s a/b copy/soft
mv copy/hard copy/moved
stat -c '%n %U %a %h' copy/moved copy/soft
cat copy/soft/* | proven sort --reverse --parallel 2 --buffer-size 64K -T . | sha256sum
dd if=copy/moved bs=1k status=none | proven sha256sum
timeout 0.1 sleep 60 || echo "timeout gives $?"
rm -r copy
# shellcheck disable=SC2012 # ls is what is tested
ls -R | wc -l
