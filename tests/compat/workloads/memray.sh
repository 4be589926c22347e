#!/bin/bash
# memray, a profiler that hooks the allocator's GOT slots in every object. $1 is how much work to do.
# shellcheck source=tests/compat/workloads/common.bash
. "${0%/*}/common.bash"

PATH=$runtimes/wheels/bin:$PATH
proven python3 -c 'import sys; exec(sys.stdin.read())' "$1" <<'EOF'
import json, mmap, threading, zlib
import memray

def work(size):
    text = bytearray()
    while len(text) < size:
        text += json.dumps(list(range(5000))).encode()
    mmap.mmap(-1, size).close()
    return len(zlib.decompress(zlib.compress(text)))

size = int(sys.argv[1]) << 20
with memray.Tracker("allocations"):
    thread = threading.Thread(target=work, args=[size])
    thread.start()
    thread.join()
    print(work(size))
print(max(record.size for record in memray.FileReader("allocations").get_allocation_records()) >= size)
EOF
