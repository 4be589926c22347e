#!/bin/bash
# gunicorn with gevent workers: requests that overlap, use files and call the server again.
# shellcheck source=tests/compat/workloads/common.bash
. "${0%/*}/common.bash"

cat >app.py <<'EOF'
import hashlib, http.client, subprocess, tempfile
import gevent

def part(number):
    with tempfile.TemporaryFile() as file:
        file.write(b"%d" % number)
        gevent.sleep(0.01)
        file.seek(0)
        return file.read()

def app(request, start):
    if request["PATH_INFO"] == "/proxy":
        client = http.client.HTTPConnection("localhost", 18083)
        client.request("GET", "/parts")
        body = client.getresponse().read()
    elif request["PATH_INFO"] == "/child":
        body = subprocess.check_output(["echo", "from a child"])
    else:
        parts = [job.get() for job in [gevent.spawn(part, number) for number in range(5)]]
        body = hashlib.sha256(b"".join(parts)).hexdigest().encode() + b"\n"
    start("200 OK", [("Content-Length", str(len(body)))])
    return [body]
EOF
serve 18083 gunicorn --bind 127.0.0.1:18083 --worker-class gevent --workers 2 --timeout 600 \
	--graceful-timeout 600 --log-level warning app:app
fetch --no-progress-meter --parallel --parallel-immediate --parallel-max 5 \
	'http://127.0.0.1:18083/{parts,proxy}?[1-10]' | uniq -c
fetch http://127.0.0.1:18083/child
prove_family gunicorn
stop TERM
