#!/bin/bash
# php-fpm: FastCGI requests that use files, regexes, OPcache and a subprocess.
# shellcheck source=tests/compat/workloads/common.bash
. "${0%/*}/common.bash"

cat >page.php <<'EOF'
<?php
$file = tempnam('/tmp', 'page');
file_put_contents($file, json_encode(range(1, (int)$_GET['n'] * 100)));
$text = preg_replace_callback('/\d*7\b/', fn($match) => filesize($file) + $match[0],
	file_get_contents($file));
unlink($file);
echo hash('sha256', $text), ' ', shell_exec('id -un');
EOF
cat >fpm.conf <<'EOF'
error_log = /dev/stderr
log_level = warning
[www]
user = www-data
listen = 127.0.0.1:19000
clear_env = no
pm = static
pm.max_children = 2
pm.max_requests = 4
EOF
serve 19000 /usr/sbin/php-fpm* --nodaemonize --force-stderr --fpm-config fpm.conf

request() {
	REQUEST_METHOD=GET SCRIPT_FILENAME=$work/page.php QUERY_STRING=n=$1 \
		cgi-fcgi -bind -connect 127.0.0.1:19000 </dev/null | grep ' www-data$'
}
request 1
prove_family php-fpm
for n in {2..12}; do
	request "$n"
done
stop QUIT
