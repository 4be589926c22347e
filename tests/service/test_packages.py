"""From `make deb` to a purge, in one guest. Each test builds on the ones before it."""

import json
import re
import subprocess

import pytest
from harness import BUILD, RELEASED, REPO, Root, SystemdGuest, build_release
from harness.platforms import OWN_GLIBC, VERSIONS
from service import (
    STEPS,
    enx,
    eventually,
    live_through_a_false_alarm,
    new_unit,
    seed,
    sh,
    state,
    systemd_says,
)

pytestmark = [pytest.mark.full, pytest.mark.kernel(VERSIONS["linux"])]

DEBS = BUILD / "deb"
PACKAGES = f"{DEBS}/enx_*.deb {DEBS}/enx-dkms_*.deb"
POSTGRES = f"/usr/lib/postgresql/{VERSIONS['postgresql']}/bin"
SSH = "ssh -i /root/key -o StrictHostKeyChecking=no -o LogLevel=error localhost"
CLIENTS = {
    "nginx": ("curl -sfI localhost", "Server: nginx"),
    "redis-server": ("redis-cli set a b; redis-cli save", "OK\nOK\n"),
    "postgresql": (
        "cd /; runuser -u postgres -- psql -Atc 'do $$ begin end $$' -c 'select 6*7'",
        "42",
    ),
    "ssh": (f"{SSH} echo in", "in\n"),
    "named": ("dig +short +time=30 @127.0.0.1 enx.test", "127.0.0.42"),
}
# Debian 13's libuv sets up an io_uring if it can, which the shipped settings refuse.
RINGS = [] if OWN_GLIBC == "2.36" else ["named"]
# No query here is costly enough to be compiled.
OPTIONS = {"postgresql": ["--no-jit"]}
ZONE = "$TTL 60\n@ SOA @ root 1 60 60 60 60\n@ NS @\n@ A 127.0.0.42\n"
UNITS = f"nginx redis-server postgresql@{VERSIONS['postgresql']}-main ssh named"


def assert_serving(guest):
    for command, answer in CLIENTS.values():
        eventually(lambda c=command, a=answer: a in guest.run(c, timeout=600).stdout, 90)


def assert_protected(guest, *reasons):
    assert_serving(guest)
    report = enx(guest, "status", status=int(bool(reasons)))
    found = {unit["unit"]: (unit["state"], unit["mode"]) for unit in report["units"]}
    expected = ("reduced" if reasons else "full", "enforce")
    assert found == {f"{unit}.service": expected for unit in UNITS.split()}
    # The released module counts a ring that it has refused.
    ignored = {"io-uring"} if RINGS and "old-release" in reasons else set()
    assert all(set(unit["reasons"]) - ignored == {*reasons} for unit in report["units"])
    logged = [entry for entry in enx(guest, "log")["violations"] if entry.get("unit") in found]
    kinds = {(entry["unit"], entry["syscall"], entry["kills"]) for entry in logged}
    assert kinds <= {(f"{unit}.service", "io_uring_setup", 0) for unit in RINGS}, logged
    return report


def repackage(guest, tree, changes):
    """Installs a later version of the package in `tree`."""
    sh(
        guest,
        f"""cd {tree}; {changes}; rm -f DEBIAN/md5sums
        sed -i 's/^Version: .*/&+later/' DEBIAN/control
        dpkg-deb -Znone -b . {tree}.deb; dpkg -i {tree}.deb""",
    )


def link_headers(machine, guest):
    modules = f"/lib/modules/{guest.module.parent.name}"
    sh(machine, f"mkdir -p {modules}; ln -s {BUILD}/kernels/{guest.kernel}/headers {modules}/build")
    # DKMS runs depmod only for a kernel that seems installed.
    sh(machine, f"touch {modules}/modules.dep")


def build_outside(guest):
    """The emulator would compile for half an hour. So it gets what the package's DKMS build has
    made in the test root, where the module is installed and never loaded."""
    with Root() as root:
        link_headers(root, guest)
        sh(root, f"dpkg -i {DEBS}/enx-dkms_*.deb; dkms status | grep installed")
        sh(root, "cd /var/lib/dkms; rm enx/kernel-*; tar -cf /built enx")
        guest.write("/built", root.read("/built"))
    sh(guest, "tar -xf /built -C /var/lib/dkms")


@pytest.fixture(scope="module")
def guest():
    with SystemdGuest(VERSIONS["linux"], module=False) as guest:
        programs = "/usr/sbin/nginx /usr/bin/redis-server /usr/sbin/sshd /usr/sbin/named"
        helpers = f"{POSTGRES}/postgres {POSTGRES}/pg_ctl /usr/bin/perl /usr/bin/dash"
        files = [*programs.split(), *helpers.split(), STEPS]
        guest.analyse(*files)
        guest.wait_for_boot()
        seed(guest, *files)
        link_headers(guest, guest)
        guest.write("/etc/bind/db.test", ZONE)
        sh(
            guest,
            f"""mkdir -p /root/.ssh
            echo 'zone enx.test {{ type primary; file "/etc/bind/db.test"; }};' \\
                >/etc/bind/named.conf.local
            ssh-keygen -q -t ed25519 -N '' -f /root/key; cp /root/key.pub /root/.ssh/authorized_keys
            systemctl enable nginx redis-server postgresql ssh named
            systemctl start {UNITS}""",
        )
        yield guest


def test_the_packages_are_lintian_clean():
    [changes] = DEBS.glob("*.changes")
    result = subprocess.run(["lintian", "--fail-on", "error,warning", changes], check=False)
    assert result.returncode == 0


def test_the_rpms_are_rpmlint_clean_and_hold_what_the_debs_do():
    packages = sorted((BUILD / "rpm").glob("*RPMS/**/*.rpm"))
    assert len(packages) == 3
    subprocess.run(
        ["rpmlint", "--strict", "--config", REPO / "system/rpmlint.toml", *packages], check=True
    )
    listed = subprocess.check_output(["rpm", "-qlp", *packages], text=True).split()
    assert {"/usr/lib64/libenx.so", "/usr/bin/enx", "/usr/lib/enx/build-module"} <= set(listed)
    [deb] = DEBS.glob("enx-dkms_*.deb")
    sources = re.findall(
        r"\.(/usr/src/\S+[^/\s])$",
        subprocess.check_output(["dpkg-deb", "-c", deb], text=True),
        re.M,
    )
    assert sources and set(sources) <= set(listed)


def test_the_package_works_with_the_source_tree_gone():
    with Root() as root:
        sh(root, f"umount /var/cache/enx; dpkg -i {DEBS}/enx_*.deb; cp {STEPS} /; umount -l {REPO}")
        assert not root.exists(REPO / "Makefile")
        root.run(["enx", "run", "/steps", "create"]).check()
        result = root.run(["/steps", "bad-stack"], env={"LD_PRELOAD": "libenx.so"})
        assert (result.signal, result.reports[0].reason) == (9, "no-call")
        version = sh(root, "dpkg-query -W -f '${Version}' enx")
        assert sh(root, "enx --version") == f"enx {version}\n"


def test_a_clone_installs_and_works_with_its_source_gone(host):
    home = host.tmpdir()
    sh(
        host,
        f"""cd {home}; git -c safe.directory='*' clone -q {REPO} clone
        make -s -j$(nproc) -C clone install PREFIX={home}/usr; rm -rf clone""",
    )
    run, env = [home / "usr/bin/enx", "run", STEPS], {"ENX_STORE": home / "store"}
    assert "active=1 enrolled=0 mapless=0" in host.run([*run, "status"], env=env).check().stdout
    assert host.run([*run, "bad-stack"], env=env).signal == 9


def test_dkms_builds_the_module_and_other_kernels_do_not_jam_apt(guest):
    sh(guest, "mkdir -p /lib/modules/5.10.0-9-amd64/build /lib/modules/6.12.1-broken/build")
    build_outside(guest)
    sh(guest, f"dpkg -i {PACKAGES}")
    assert sh(guest, "dkms status").count("installed") == 1
    for release in "5.10.0-9-amd64", "6.12.1-broken":
        hook = guest.run(["/etc/kernel/postinst.d/enx", release], timeout=600)
        assert (hook.status, hook.stdout) == (0, "") and "no module for" in hook.stderr, hook
        enx(guest, "doctor", "--kernel", release, status=1)
    assert {check["result"] for check in enx(guest, "doctor")["checks"]} == {"ok"}


def test_five_daemons_are_enabled(guest):
    assert_serving(guest)
    for unit in CLIENTS:
        assert enx(guest, "enable", *OPTIONS.get(unit, []), "--now", unit)["restarted"]
    assert_protected(guest)
    named = systemd_says(guest, "named", "MainPID")
    assert guest.read(f"/proc/{named}/attr/current") == "named (enforce)\n"


def test_doctor_finds_a_profile_in_the_way(guest):
    abstraction = "/etc/apparmor.d/abstractions/base.d/enx"
    reload = "apparmor_parser -rK /etc/apparmor.d/usr.sbin.named; systemctl restart named"
    sh(guest, f"mv {abstraction} /; {reload}")
    [found] = [c for c in enx(guest, "doctor", status=1)["checks"] if c["result"] != "ok"]
    sh(guest, f"mv /enx {abstraction}; {reload}")
    assert found["check"] == "apparmor" and "named.service" in found["detail"]


def test_a_login_shell_is_not_protected(guest):
    found = json.loads(sh(guest, f"{SSH} 'enx status --json ssh'"))["units"][0]["processes"]
    roles = {(process["name"], process["role"], process["state"]) for process in found}
    assert ("sshd", "daemon", "full") in roles and len(found) > 1
    assert "state=unprotected" in sh(guest, f"{SSH} 'enx status $$; true'")


def test_each_program_that_handles_a_connection_is_protected(guest):
    """A client that says nothing keeps them waiting. OpenSSH 10 starts two programs by exec."""
    split = guest.exists("/usr/lib/openssh/sshd-auth")
    with guest.spawn(["bash", "-c", "exec 3<>/dev/tcp/127.0.0.1/22; echo SSH-2.0-x >&3; sleep 1d"]):

        def waiting():
            found = json.loads(guest.run("enx status --json ssh").stdout)["units"][0]["processes"]
            # The last of them confines itself with a filter.
            return len(found) == 3 and found[-1]["state"] == "reduced" and found

        found = eventually(waiting, 100)
    assert {process["name"] for process in found} == (
        {"sshd", "sshd-session", "sshd-auth"} if split else {"sshd"}
    )
    assert [process["state"] for process in found] == ["full", "full", "reduced"]
    assert found[-1]["reasons"] == ["unseen-lookups"]
    eventually(lambda: guest.run("enx status ssh").status == 0)


def test_protection_follows_a_binary_upgrade(guest):
    old = systemd_says(guest, "nginx", "MainPID")
    sh(guest, "cd /usr/sbin; cp nginx new; mv new nginx; /etc/init.d/nginx upgrade")
    eventually(lambda: systemd_says(guest, "nginx", "MainPID") != old)
    assert_protected(guest)


def test_a_library_upgrade_needs_no_action(guest):
    """Redis cannot run the analyser, so only a map that was made for it keeps it full."""
    library = sh(guest, "realpath /usr/lib/x86_64-linux-gnu/liblzf.so.1").strip()
    tree = guest.tmpdir()
    sh(
        guest,
        f"""mkdir {tree}/DEBIAN; cp -d --parents {library} {library.split(".so")[0]}.so.1 {tree}
        dpkg-query -s liblzf1 | grep -v ^Status: >{tree}/DEBIAN/control""",
    )
    maps = "ls /var/cache/enx/*.map | wc -l"
    before = int(sh(guest, maps))
    repackage(guest, tree, f"echo >>.{library}")
    assert int(sh(guest, maps)) == before + 1

    # This one comes by no package, so it is left to the unit's start.
    sh(guest, f"cp {library} /new; echo >>/new; mv /new {library}")
    sh(guest, f"systemctl restart {UNITS}")
    assert_protected(guest)


def test_a_false_alarm_from_kill_to_cure(guest):
    live_through_a_false_alarm(guest)
    sh(guest, "systemctl stop 'probe*'")


def test_a_daemon_in_a_container(guest):
    image = guest.tmpdir()
    sh(
        guest,
        f"""mkdir -p {image}/var/cache/enx; cp {STEPS} /usr/bin/redis-server {image}
        ldd /usr/bin/redis-server | grep -o '/[^ ]*' | xargs cp -L --parents -t {image}
        cp --parents /usr/lib/libenx.so {image}""",
    )
    seed(guest, "/usr/bin/redis-server", STEPS, store=f"{image}/var/cache/enx")
    assert enx(guest, "prepare", "--root", image)["analysed"], "the library and the vDSO"
    podman = "podman --storage-driver vfs --cgroup-manager cgroupfs --events-backend none"
    confined = f"--network host --user 65534 --read-only -e LD_PRELOAD=libenx.so --rootfs {image}"
    container = sh(guest, f"{podman} run -d {confined} /redis-server --port 7000").strip()
    pid = sh(guest, f"{podman} inspect -f '{{{{.State.Pid}}}}' {container}").strip()
    eventually(lambda: guest.run("redis-cli -p 7000 ping").stdout == "PONG\n")
    assert enx(guest, "status", pid)["state"] == "full"
    facts = " ".join(guest.read(f"/proc/{pid}/status").split())
    assert "Uid: 65534" in facts and "Seccomp: 2" in facts
    sh(guest, f"{podman} kill {container}")
    hijacked = guest.run(f"{podman} run {confined} /steps bad-origin", timeout=600)
    assert (hijacked.status, hijacked.kernel_reports[0].check) == (137, "origin"), hijacked


def test_a_newer_library_works_with_the_released_module(guest):
    built = build_release(RELEASED[-1], "kmod", f"KDIR={BUILD}/kernels/{guest.kernel}/headers")
    module = built / guest.module.relative_to(BUILD)
    guest.write("/released.ko", module.read_bytes())
    assert not enx(guest, "status")["reboot_pending"]
    sh(guest, f"systemctl stop {UNITS}; until rmmod enx; do sleep 1; done; insmod /released.ko")
    sh(guest, f"systemctl start {UNITS}")

    upgrade = guest.tmpdir()
    sh(guest, f"dpkg-deb -R {DEBS}/enx_*.deb {upgrade}")
    repackage(guest, upgrade, "echo >>usr/lib/libenx.so")
    sh(guest, "systemctl restart redis-server")
    assert assert_protected(guest, "old-release")["reboot_pending"]
    hijacked = guest.run(["enx", "run", STEPS, "bad-origin"], env={"ENX_BACKEND": "module"})
    assert hijacked.signal == 9


def test_protection_holds_after_a_reboot(guest):
    guest.reboot()
    assert not assert_protected(guest)["reboot_pending"]


def test_the_boot_switch_leaves_every_service_running(guest):
    guest.reboot("enx.enable=0")
    assert_serving(guest)
    assert systemd_says(guest, "systemd-modules-load", "Result") == "success"
    report = enx(guest, "status", status=1)
    assert [unit["reasons"] for unit in report["units"]] == [["no-module"]] * len(CLIENTS)
    [module] = [c for c in enx(guest, "doctor", status=1)["checks"] if c["result"] != "ok"]
    assert "enx.enable=0" in module["detail"]


def test_removal_and_purge_leave_every_service_able_to_start(guest):
    enx(guest, "enable", "--require-kernel", "redis-server")
    sh(guest, "dpkg -r enx; systemctl restart redis-server")
    sh(guest, f"dpkg -i {DEBS}/enx_*.deb")
    assert state(guest, "redis-server", status=1)["state"] == "unprotected"
    assert guest.run(["systemctl", "restart", "redis-server"]).status, "its drop-in is back"

    queued = "enx-prepare@nginx.service"
    slow = new_unit(guest, "Type=oneshot", "ExecStart=/bin/sleep 1d", "[Unit]", f"Before={queued}")
    sh(guest, f"systemctl start --no-block {slow}; systemctl start --no-block {queued}")
    # The test root's policy keeps packages from stopping units.
    sh(guest, "rm /usr/sbin/policy-rc.d; dpkg -P enx enx-dkms")
    assert "enx-prepare@" not in sh(guest, "systemctl list-jobs"), "it would make a new store"
    sh(guest, f"systemctl stop {slow}; systemctl reset-failed")
    sh(guest, f"systemctl restart {UNITS}")
    assert_serving(guest)
    places = "/etc /lib/modules /usr/src /var/cache /var/lib/dkms"
    assert not guest.exists("/var/lib/enx")
    assert sh(guest, f"find {places} -name '*enx*'") == ""
