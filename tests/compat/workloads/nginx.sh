#!/bin/bash
# nginx: TLS, proxying, a dynamic module, compiled regexes, log rotation and a reload.
# shellcheck source=tests/compat/workloads/common.bash
. "${0%/*}/common.bash"

make_certificate
make_site
cat >nginx.conf <<EOF
load_module /usr/lib/nginx/modules/ngx_http_echo_module.so;
daemon off;
user www-data;
worker_processes 2;
pcre_jit on;
pid $work/nginx.pid;
error_log stderr;
events {}
http {
	access_log $work/access.log;
	server {
		listen 127.0.0.1:18080;
		listen 127.0.0.1:18443 ssl http2;
		ssl_certificate $work/certificate.pem;
		ssl_certificate_key $work/key.pem;
		root $work/site;
		gzip on;
		gzip_types text/plain;
		location /proxy/ { proxy_pass http://127.0.0.1:18080/; }
		location ~ ^/echo/([a-z]+)-([0-9]+)\$ { echo "\$2 \$1"; }
	}
}
EOF
serve 18443 nginx -e stderr -c "$work/nginx.conf"

# If a request is already waiting when a TLS handshake ends, nginx serves it on
# the handshake's stack. With SAME_STACKS, that one makes no sensitive call.
first=()
[[ ! ${SAME_STACKS-} ]] || first=(--output /dev/null https://127.0.0.1:18443/echo/a-1)

fetch 'http://127.0.0.1:18080/index.html?[1-200]' | uniq -c
fetch --compressed "${first[@]}" https://127.0.0.1:18443/large.txt | sha256sum
fetch "${first[@]}" 'https://127.0.0.1:18443/proxy/echo/item-[1-20]'
browse http://127.0.0.1:18080
prove_family nginx

mv access.log access.log.1
kill -USR1 "$daemon"
logs_anew() {
	fetch --output /dev/null http://127.0.0.1:18080/ && [[ -s access.log ]]
}
retry logs_anew
grep -c 'index.html?' access.log.1

sed -i 's/echo "/echo "reloaded /' nginx.conf
kill -HUP "$daemon"
reloaded() {
	[[ $(fetch http://127.0.0.1:18080/echo/a-1) == 'reloaded 1 a' &&
		$(children "$daemon" | wc -w) == 2 ]]
}
retry reloaded
prove_family nginx
stop QUIT
