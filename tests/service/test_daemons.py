"""Daemons that are made of many programs, from `enx enable --now` to serving clients."""

from dataclasses import dataclass

import pytest
from harness import ENX, SystemdGuest
from harness.platforms import OWN_GLIBC, VERSIONS
from service import enx, eventually, install, refusal, seed_all, sh, state

pytestmark = [pytest.mark.full, pytest.mark.kernel(VERSIONS["linux"])]

CURL = "curl -sS --max-time 200"
SETUP = r"""
useradd -m -G mail client; echo client:secret | chpasswd
postconf -e maillog_file=/var/log/postfix.log inet_interfaces=loopback-only \
    inet_protocols=ipv4 mydestination=localhost smtpd_peername_lookup=no
printf 'listen = 127.0.0.1\nlog_path = /var/log/dovecot.log\n' >/etc/dovecot/local.conf
install -d -o mysql /var/log/mysql
printf '[mysqld]\nlog_error = /var/log/mysql/error.log\n' >/etc/mysql/conf.d/log.cnf
printf 'listen web\n bind 127.0.0.1:8080\n server one 127.0.0.1:80\n' >>/etc/haproxy/haproxy.cfg
printf 'server:\n local-data: "enx.test. A 127.0.0.42"\n use-syslog: no\n logfile: %s\n' \
    /var/lib/unbound/log >/etc/unbound/unbound.conf.d/test.conf
printf 'shutdown_lifetime 1 second\ndns_nameservers 127.0.0.1\n' >/etc/squid/conf.d/test.conf
echo served >/var/www/html/page
systemctl reload apparmor
systemctl start nginx
"""


@dataclass
class Daemon:
    client: str
    answer: str
    readers: set[str]
    """The processes that read a client's input."""
    files: str
    log: str
    reopen: str
    reload: str = ""
    holder: str = ""
    """A client that stays connected, for readers that last no longer than that."""


DAEMONS = {
    "postfix": Daemon(
        f"""rm -f /var/mail/client; printf 'Subject: hello\\r\\n\\r\\nx\\r\\n' >/tmp/mail
        {CURL} smtp://127.0.0.1 --mail-from a@localhost --mail-rcpt client@localhost -T /tmp/mail
        for i in $(seq 100); do grep Subject /var/mail/client && break; sleep 1; done""",
        "Subject: hello",
        {"smtpd", "trivial-rewrite", "cleanup", "qmgr", "local"},
        "/usr/lib/postfix /usr/sbin/post*",
        "/var/log/postfix.log",
        "postfix reload",
    ),
    "dovecot": Daemon(
        f"{CURL} -u client:secret imap://127.0.0.1/",
        "INBOX",
        {"imap-login", "auth", "imap"},
        "/usr/lib/dovecot /usr/sbin/dovecot /usr/bin/dove*",
        "/var/log/dovecot.log",
        "doveadm log reopen",
        holder="""exec 3<>/dev/tcp/127.0.0.1/143 4<>/dev/tcp/127.0.0.1/143
        echo a login client secret >&3; exec sleep 1d""",
    ),
    "mariadb": Daemon(
        """mariadb -Ne 'create or replace database d; use d; create table t (n int);
        insert into t values (6), (36); select sum(n) from t'""",
        "42",
        {"mariadbd"},
        "/usr/sbin/mariadbd /usr/bin/my_print_defaults /usr/bin/mariadb /usr/bin/mariadb-admin",
        "/var/log/mysql/error.log",
        "mariadb-admin flush-logs",
        reload="systemctl kill --kill-who=main -s HUP mariadb; mariadb-admin reload",
    ),
    "haproxy": Daemon(
        f"{CURL} 127.0.0.1:8080/page",
        "served",
        {"haproxy"},
        "/usr/sbin/haproxy",
        "",
        "journalctl --rotate",
    ),
    "unbound": Daemon(
        "dig +short +time=30 @127.0.0.1 enx.test",
        "127.0.0.42",
        {"unbound"},
        "/usr/sbin/unbound",
        "/var/lib/unbound/log",
        "unbound-control log_reopen",
    ),
    "squid": Daemon(
        f"{CURL} -x 127.0.0.1:3128 http://127.0.0.1/page",
        "served",
        {"squid", "log_file_daemon"},
        "/usr/sbin/squid /usr/lib/squid",
        "/var/log/squid/access.log",
        "squid -k rotate",
    ),
}
TOOLS = "sh bash perl env cat cp cmp cut find grep sed mkdir rm ls kill chmod chown install awk"


def set_up(guest):
    guest.wait_for_boot()
    install(guest)
    files = " ".join(daemon.files for daemon in DAEMONS.values())
    seed_all(guest, f"{files} {ENX} {TOOLS} systemctl")
    sh(guest, SETUP)


@pytest.fixture(scope="module")
def guest():
    with SystemdGuest(VERSIONS["linux"], module=True) as guest:
        set_up(guest)
        yield guest


def assert_served_protected(guest, name):
    daemon = DAEMONS[name]
    eventually(lambda: daemon.answer in guest.run(daemon.client, timeout=600).stdout)
    with guest.spawn(["bash", "-c", daemon.holder]):

        def with_all_readers():
            found = state(guest, name)
            return daemon.readers <= {each["name"] for each in found["processes"]} and found

        found = eventually(with_all_readers, 120)
    assert (found["mode"], found["kills"], found["audit_reports"]) == ("enforce", 0, 0), found
    weaker = {each["name"] for each in found["processes"] if each["state"] != "full"}
    assert weaker == ({"pinger"} if name == "squid" else set()), found
    assert found["reasons"] == found["accepted"] == (["unprotected-helper"] if weaker else [])


@pytest.mark.parametrize("name", DAEMONS)
def test_a_daemon_serves_and_survives_a_reload_and_a_rotation(guest, name):
    daemon = DAEMONS[name]
    unit = "postfix@-" if name == "postfix" and OWN_GLIBC == "2.36" else name
    sh(guest, f"systemctl start {name} {unit}")
    assert enx(guest, "enable", "--now", name)["restarted"] == [f"{unit}.service"]
    assert_served_protected(guest, name)

    sh(guest, daemon.reload or f"systemctl reload {unit}")
    assert_served_protected(guest, name)

    if daemon.log:
        sh(guest, f"mv {daemon.log} {daemon.log}.1")
    sh(guest, daemon.reopen)
    assert_served_protected(guest, name)
    assert not daemon.log or guest.exists(daemon.log)
    sh(guest, f"systemctl stop {unit}")
    assert state(guest, unit, status=1)["kills"] == 0


def test_squids_worker_is_explained_without_its_shipped_setting(guest):
    enx(guest, "disable", "squid")
    sh(guest, "rm -f /etc/enx/squid.*")
    line = refusal(guest, "enable", "--now", "--no-shipped", "squid", status=1)
    assert "AT_SECURE" in line and "align-ids = yes" in line
