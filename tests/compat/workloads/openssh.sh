#!/bin/bash
# OpenSSH: a password login through PAM, and sftp, with the seccomp sandbox on.
# shellcheck source=tests/compat/workloads/common.bash
. "${0%/*}/common.bash"

make_visitor
mkdir -p /run/sshd
ssh-keygen -q -t ed25519 -N '' -f host_key
printf '#!/bin/sh\necho secret\n' >askpass
chmod 755 askpass
export SSH_ASKPASS=$work/askpass SSH_ASKPASS_REQUIRE=force
settings=LC_ALL=$LC_ALL
for name in "${!ENX_@}" "${!LD_@}"; do
	settings+=" $name=${!name}"
done
cat >sshd_config <<EOF
ListenAddress 127.0.0.1:12222
HostKey $work/host_key
PidFile none
LogLevel ERROR
UsePAM yes
LoginGraceTime 0
SetEnv $settings
Subsystem sftp /usr/lib/openssh/sftp-server
EOF
cat >ssh_config <<EOF
Port 12222
User visitor$variant
KexAlgorithms curve25519-sha256
UserKnownHostsFile $work/known_hosts
EOF
echo "[127.0.0.1]:12222 $(<host_key.pub)" >known_hosts
serve 12222 /usr/sbin/sshd -D -e -f "$work/sshd_config"

ssh -F ssh_config 127.0.0.1 'id -un; seq 1000 | sha256sum' </dev/null
ssh -F ssh_config -tt -q 127.0.0.1 'test -t 0 && echo terminal' </dev/null | tail -n 1
seq 50000 >sent
sftp -F ssh_config -q 127.0.0.1 >/dev/null <<'EOF'
put sent first
rename first second
chmod 600 second
get second received
EOF
cmp sent received
stat -c '%U %a %s' home/second

# A connection that has not logged in yet is served by the sandboxed child.
exec {server}<>/dev/tcp/127.0.0.1/12222
printf 'SSH-2.0-waiting\r\n' >&"$server"
retry prove_sandboxed sshd
prove sshd "$daemon"
exec {server}>&-
stop TERM
