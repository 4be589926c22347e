#!/bin/bash
# named: queries over UDP and TCP, a signed zone, a dynamic update and a transfer.
# shellcheck source=tests/compat/workloads/common.bash
. "${0%/*}/common.bash"

cat >example.zone <<'EOF'
$TTL 60
@ SOA ns admin 1 60 60 60 60
@ NS ns
ns A 127.0.0.1
$GENERATE 1-50 host$ A 127.0.1.$
EOF
cat >named.conf <<EOF
options {
	directory "$work";
	pid-file none;
	session-keyfile none;
	listen-on port 15353 { 127.0.0.1; };
	listen-on-v6 { none; };
	recursion no;
	notify no;
	dnssec-validation no;
};
controls {};
zone "example" {
	type primary;
	file "example.zone";
	dnssec-policy default;
	allow-update { 127.0.0.1; };
};
EOF
chown -R bind .
serve 15353 named -g -n 2 -u bind -c "$work/named.conf"

ask() {
	dig @127.0.0.1 -p 15353 +timeout=30 +short "$@"
}
signed() {
	[[ $(ask +dnssec host9.example) == *'A 13 2'* ]]
}
retry signed
ask host{1..50}.example
ask +tcp ns.example
nsupdate -v <<'EOF'
server 127.0.0.1 15353
zone example
update add added.example 60 TXT "by update"
send
EOF
ask added.example TXT
ask example AXFR | grep -c '^127'
prove named "$daemon"
stop TERM
