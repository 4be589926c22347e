#!/bin/bash
# Apache with the MPM that $1 names: TLS, CGI, compression and a graceful restart.
# shellcheck source=tests/compat/workloads/common.bash
. "${0%/*}/common.bash"

mpm=$1
cgi=cgid
[[ $mpm == event ]] || cgi=cgi
make_certificate
make_site
cat >site/query.cgi <<'EOF'
#!/bin/sh
printf 'Content-Type: text/plain\n\n%s\n' "$QUERY_STRING"
EOF
chmod 755 site/query.cgi
for module in "mpm_$mpm" "$cgi" authz_core mime filter deflate ssl env; do
	echo "LoadModule ${module}_module /usr/lib/apache2/modules/mod_$module.so"
done >apache.conf
cat >>apache.conf <<EOF
ServerName localhost
DefaultRuntimeDir $work
PidFile $work/apache.pid
ErrorLog /dev/stderr
User www-data
Group www-data
DocumentRoot $work/site
TypesConfig /dev/null
AddHandler cgi-script .cgi
Options +ExecCGI
PassEnv ${!ENX_*} LD_PRELOAD
SetOutputFilter DEFLATE
StartServers 2
Listen 127.0.0.1:18081
Listen 127.0.0.1:18444
<VirtualHost 127.0.0.1:18444>
	SSLEngine on
	SSLCertificateFile $work/certificate.pem
	SSLCertificateKeyFile $work/key.pem
</VirtualHost>
EOF
serve 18444 apache2 -D FOREGROUND -f "$work/apache.conf"

fetch --parallel --parallel-max 4 --no-progress-meter \
	'http://127.0.0.1:18081/index.html?[1-200]' | uniq -c
fetch --compressed https://127.0.0.1:18444/large.txt | sha256sum
fetch 'https://127.0.0.1:18444/query.cgi?n=[1-5]'
browse http://127.0.0.1:18081
prove_family apache2

echo 'ErrorDocument 404 "restarted gracefully"' >>apache.conf
kill -USR1 "$daemon"
restarted() {
	[[ $(fetch --no-fail http://127.0.0.1:18081/absent) == 'restarted gracefully' ]]
}
retry restarted
fetch 'http://127.0.0.1:18081/query.cgi?again'
stop TERM
