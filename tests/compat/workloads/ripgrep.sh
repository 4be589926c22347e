#!/bin/bash
# ripgrep, a Rust program: a threaded search, mapped files and a decompressor.
# shellcheck source=tests/compat/workloads/common.bash
. "${0%/*}/common.bash"

mkdir tree
seq 20000 | split --lines 500 - tree/part
gzip tree/partaa
rg --threads 4 --search-zip '^\d*499$' tree | sort
rg --mmap --pcre2 --count '(\d)\1' tree/partab
seq 1000 | proven rg --count 7 -
