"""Measures the guide's table of what one kill does. enx kills by SIGKILL, and so does this."""

import re
import time
from contextlib import ExitStack

import pytest
from harness import REPO, SystemdGuest
from harness.platforms import OWN_GLIBC, VERSIONS
from service import eventually, sh, systemd_says

pytestmark = [pytest.mark.full, pytest.mark.kernel(VERSIONS["linux"])]

SECTION = (REPO / "docs/guide.md").read_text().split("## What one kill does")[1].split("\n## ")[0]
ROWS = re.findall(r"^\| (.*?) \| (.*?) \| (.*?) \| (.*?) \|$", SECTION, re.M)[1:]
UNITS = {
    "nginx": ("nginx", 80),
    "redis": ("redis-server", 6379),
    "PostgreSQL": (f"postgresql@{VERSIONS['postgresql']}-main", 5432),
    "sshd": ("ssh", 22),
    "named": ("named", 53),
    "postfix": ("postfix@-" if OWN_GLIBC == "2.36" else "postfix", 25),
    "dovecot": ("dovecot", 143),
    "MariaDB": ("mariadb", 3306),
    "haproxy": ("haproxy", 8080),
    "squid": ("squid", 3128),
}
# No connection may time out while the test watches it.
SETUP = r"""
sed -i 's/^http {/& client_header_timeout 1h;/; s/^worker_processes.*/worker_processes 2;/' \
    /etc/nginx/nginx.conf
echo 'authentication_timeout = 600' | tee -a /etc/postgresql/*/main/postgresql.conf
echo 'LoginGraceTime 0' >/etc/ssh/sshd_config.d/test.conf
printf '[mysqld]\nconnect_timeout = 3600\n' >/etc/mysql/conf.d/test.cnf
printf 'listen web\n bind 127.0.0.1:8080\n timeout client 1h\n' >>/etc/haproxy/haproxy.cfg
echo 'shutdown_lifetime 1 second' >/etc/squid/conf.d/test.conf
postconf -e smtpd_peername_lookup=no
"""


@pytest.fixture(scope="module")
def guest():
    with SystemdGuest(VERSIONS["linux"], module=False) as guest:
        guest.wait_for_boot()
        sh(guest, SETUP)
        yield guest


def sockets(guest, port, state):
    """The inodes of the server's side."""
    lines = map(str.split, sh(guest, "cat /proc/net/tcp /proc/net/tcp6").splitlines())
    return {f[9] for f in lines if f[1].endswith(f":{port:04X}") and f[3] == state} - {"0"}


def connect(guest, stack, port):
    """A new client, which ends with its connection, and the first process that serves it."""
    before = sockets(guest, port, "01")
    command = f"exec 3<>/dev/tcp/127.0.0.1/{port}; exec cat <&3"
    client = stack.enter_context(guest.spawn(["bash", "-c", command]))
    [inode] = eventually(lambda: sockets(guest, port, "01") - before)
    # A listener that forks has the socket too, for a moment.
    time.sleep(3)
    links = guest.run(rf"find /proc/[0-9]*/fd -lname 'socket:\[{inode}\]'").stdout.split()
    return client, min(int(link.split("/")[2]) for link in links)


def settled(guest, unit, port):
    state = systemd_says(guest, unit, "SubState")
    if state in ("failed", "dead"):
        return "stays down"
    if state != "running" or not sockets(guest, port, "0A"):
        return None
    return "is restarted" if systemd_says(guest, unit, "NRestarts") != "0" else "goes on"


@pytest.mark.parametrize(("daemon", "process", "others", "service"), ROWS)
def test_a_row(guest, daemon, process, others, service):
    unit, port = UNITS[daemon]
    sh(guest, f"systemctl reset-failed; systemctl start {unit}")
    with ExitStack() as stack:
        stack.callback(sh, guest, f"systemctl stop {unit}")
        eventually(lambda: sockets(guest, port, "0A"))
        main = int(systemd_says(guest, unit, "MainPID"))
        own, victim = connect(guest, stack, port)
        if process.startswith("the main"):
            victim = main
        # So that the next client gets another worker, if there is a choice.
        if process.startswith("one"):
            sh(guest, f"kill -STOP {victim}")
        other, _ = connect(guest, stack, port)
        assert own.poll().returncode is other.poll().returncode is None
        assert (victim == main) == process.startswith("the main")

        sh(guest, f"kill -KILL {victim}")
        time.sleep(10)
        outcome = eventually(lambda: settled(guest, unit, port))
        survivors = "go on" if other.poll(3).returncode is None else "are cut off"
        assert (survivors, outcome) == (others.strip("*"), service.strip("*"))


def test_each_daemon_has_a_row():
    assert {row[0] for row in ROWS} == set(UNITS)
