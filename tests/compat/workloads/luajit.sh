#!/bin/bash
# LuaJIT: compiled traces that call libc through the FFI, and coroutines.
# shellcheck source=tests/compat/workloads/common.bash
. "${0%/*}/common.bash"

proven luajit - <<'EOF'
local ffi = require("ffi")
ffi.cdef("int open(const char *, int); int close(int);")
local traces, closed = 0, 0
jit.attach(function(event) if event == "stop" then traces = traces + 1 end end, "trace")
for _ = 1, 500 do
	if ffi.C.close(ffi.C.open("/dev/null", 0)) == 0 then closed = closed + 1 end
end
assert(traces > 0)
print(closed)
print(coroutine.wrap(function() return io.popen("echo from a child"):read() end)())
print(pcall(error, "caught"))
EOF
