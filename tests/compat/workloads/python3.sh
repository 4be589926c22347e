#!/bin/bash
# python3: extension modules, threads, subprocesses, a ctypes callback and a timer.
# $1, if given, is the directory of another Python in build/runtimes.
# shellcheck source=tests/compat/workloads/common.bash
. "${0%/*}/common.bash"

[[ $# == 0 ]] || PATH=$runtimes/$1/bin:$PATH
proven python3 -c 'import sys; exec(sys.stdin.read())' <<'EOF'
import ctypes, hashlib, mmap, os, signal, socket, subprocess, threading

signal.signal(signal.SIGALRM, lambda *_: open("tick", "w").close())
signal.setitimer(signal.ITIMER_REAL, 0.01, 0.01)
server = socket.create_server(("127.0.0.1", 0))
thread = threading.Thread(
    target=lambda: server.accept()[0].sendall(subprocess.check_output(["echo", "served"]))
)
thread.start()
print(socket.create_connection(server.getsockname()).recv(100))
thread.join()
print(os.waitpid(os.posix_spawnp("false", ["false"], os.environ), 0)[1])
print(hashlib.sha256(mmap.mmap(-1, 1 << 16)).hexdigest())

@ctypes.CFUNCTYPE(ctypes.c_int, *[ctypes.POINTER(ctypes.c_int)] * 2)
def compare(left, right):
    open("compared", "w").close()
    return left[0] - right[0]

numbers = (ctypes.c_int * 4)(3, 1, 4, 2)
ctypes.CDLL(None).qsort(numbers, 4, 4, compare)
signal.pause()
signal.setitimer(signal.ITIMER_REAL, 0)
print(list(numbers), os.path.exists("tick"), os.path.exists("compared"))
EOF
