#!/bin/bash
# vsftpd: logins through PAM. Its seccomp sandbox predates glibc's use of
# newfstatat and kills any transfer, with or without enx, so files are managed
# with the sandbox on and transferred with it off, as Debian ships it.
# shellcheck source=tests/compat/workloads/common.bash
. "${0%/*}/common.bash"

make_visitor
make_certificate
mkdir empty
cat >vsftpd.conf <<EOF
listen=YES
listen_address=127.0.0.1
listen_port=12121
secure_chroot_dir=$work/empty
pam_service_name=vsftpd
anonymous_enable=NO
local_enable=YES
write_enable=YES
chroot_local_user=YES
allow_writeable_chroot=YES
ssl_enable=YES
force_local_logins_ssl=NO
force_local_data_ssl=NO
rsa_cert_file=$work/certificate.pem
rsa_private_key_file=$work/key.pem
EOF
ftp() {
	fetch --user visitor:secret "$@"
}

serve 12121 vsftpd "$work/vsftpd.conf"
seq 50000 >sent
ftp --upload-file sent --quote '-RNFR first' --quote '-RNTO second' ftp://127.0.0.1:12121/first
ftp --list-only --ftp-port 127.0.0.1 ftp://127.0.0.1:12121/
ftp --ssl-reqd ftp://127.0.0.1:12121/second | cmp - sent
prove vsftpd "$daemon"
stop TERM

serve 12121 vsftpd "$work/vsftpd.conf" -oseccomp_sandbox=YES
ftp --head --quote 'MKD made' --quote 'SITE CHMOD 750 made' --quote 'DELE second' \
	ftp://127.0.0.1:12121/
stat -c '%n %U %a' home/*
exec {server}<>/dev/tcp/127.0.0.1/12121
retry prove_sandboxed vsftpd
exec {server}>&-
stop TERM
