#!/bin/bash
# webhook, a dynamically linked Go program: an HTTP server that runs commands.
# shellcheck source=tests/compat/workloads/common.bash
. "${0%/*}/common.bash"

cat >hooks.json <<'EOF'
[{
	"id": "echo",
	"execute-command": "/bin/echo",
	"include-command-output-in-response": true,
	"pass-arguments-to-command": [{"source": "url", "name": "word"}]
}]
EOF
serve 18083 webhook -hooks hooks.json -ip 127.0.0.1 -port 18083
fetch 'http://127.0.0.1:18083/hooks/echo?word=[1-20]'
prove webhook "$daemon"
stop TERM
