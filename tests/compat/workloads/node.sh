#!/bin/bash
# node: an HTTP server with hot code, files, a worker thread and a subprocess.
# shellcheck source=tests/compat/workloads/common.bash
. "${0%/*}/common.bash"

cat >server.js <<'EOF'
const { execFileSync } = require("child_process");
const { Worker } = require("worker_threads");
const fs = require("fs");

const fibonacci = (n) => (n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2));
const routes = {
	"/file": (reply) => {
		fs.writeFileSync("result", `${fibonacci(22)}\n`);
		fs.readFile("result", (_, data) => reply.end(data));
	},
	"/child": (reply) => reply.end(execFileSync("echo", ["from a child"])),
	"/worker": (reply) =>
		new Worker("require('worker_threads').parentPort.postMessage('from a worker\\n')", {
			eval: true,
		}).on("message", (text) => reply.end(text)),
};
require("http")
	.createServer((request, reply) => routes[request.url.split("?")[0]](reply))
	.listen(18082, "127.0.0.1");
process.on("SIGTERM", () => process.exit(0));
EOF
serve 18082 node server.js
fetch 'http://127.0.0.1:18082/file?[1-50]' | uniq -c
fetch http://127.0.0.1:18082/{child,worker}
prove node "$daemon"
stop TERM
