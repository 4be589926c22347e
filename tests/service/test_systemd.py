"""Services under a running systemd, with the tree's own module and `make install`."""

import pytest
from harness import ENX, KERNELS, SystemdGuest
from service import (
    MARKER,
    STEPS,
    Suspect,
    drop_in,
    enx,
    eventually,
    install,
    live_through_a_false_alarm,
    new_unit,
    refusal,
    seed,
    settings,
    sh,
    state,
    systemd_says,
)

KERNEL = "6.1" if KERNELS == ["6.1"] else "6.12"


@pytest.fixture(scope="module")
def guest():
    with SystemdGuest(KERNEL, module=True) as guest:
        guest.analyse(STEPS, ENX, "redis-server", "sleep", "sh")
        guest.wait_for_boot()
        install(guest)
        seed(guest, "/usr/bin/redis-server", "/usr/bin/sleep", "/usr/bin/dash", STEPS, ENX)
        yield guest


def test_redis_is_protected_in_its_hardened_unit(guest):
    first, second = (enx(guest, "enable", "--now", "redis") for _ in range(2))
    assert (first["restarted"], first["restart_needed"]) == (["redis-server.service"], False)
    assert (second["changed"], second["restarted"]) == (False, [])
    assert sh(guest, "redis-cli set a b; redis-cli save") == "OK\nOK\n"
    [process] = state(guest, "redis")["processes"]
    assert (process["state"], process["violations"]) == ("full", 0) and process["by_wrapper"]
    assert 'enx_protected{unit="redis-server.service"} 1\n' in sh(guest, "enx status --prometheus")
    assert enx(guest, "disable", "redis")["restart_needed"]
    assert enx(guest, "disable", "--now", "redis")["restarted"]
    assert state(guest, "redis", status=1)["state"] == "unprotected"


def test_the_user_back_end_in_the_same_unit(guest):
    """The unit forbids writable code, and has a filter of its own, which costs the seals."""
    assert enx(guest, "enable", "--now", "--backend", "user", "redis")["restarted"]
    assert sh(guest, "redis-cli set a b; redis-cli bgsave").startswith("OK\nBackground")
    eventually(lambda: "rdb_saves:1" in sh(guest, "redis-cli info persistence"))
    eventually(lambda: "rdb_bgsave_in_progress:0" in sh(guest, "redis-cli info persistence"))
    assert "rdb_last_bgsave_status:ok" in sh(guest, "redis-cli info persistence")
    [process] = state(guest, "redis", status=1)["processes"]
    assert (process["backend"], process["denied"]) == ("user", ["seals"])
    assert process["reasons"] == ["no-module"]
    enx(guest, "enable", "--backend", "auto", "redis")
    enx(guest, "disable", "--now", "redis")


@pytest.mark.full
def test_a_service_is_held_to_the_programs_that_it_was_seen_to_start(guest):
    home = guest.tmpdir("nobody")
    seed(guest, "/usr/bin/true", "/usr/bin/touch")
    guest.write(home / "job", "JOB=/usr/bin/true\n")
    unit = new_unit(
        guest,
        f"ExecStart=/bin/sh -c '$$JOB {home}/marker; echo $$? >{home}/status; exec /bin/sleep 1d'",
        f"EnvironmentFile={home}/job",
        "User=nobody",
        "ProtectSystem=strict",
        f"ReadWritePaths={home}",
    )
    profile = f"/etc/enx/{unit}.profile"
    sh(guest, f"enx learn --seconds 10 {unit}")
    assert "exec /usr/bin/true\n" in guest.read(profile)
    assert systemd_says(guest, unit, "ActiveState") == "inactive"
    assert not systemd_says(guest, unit, "DropInPaths") and not sh(
        guest, "find /run -name 'enx-learn*'"
    )

    enx(guest, "enable", "--now", "--profile", profile, unit)
    [process] = state(guest, unit)["processes"]
    assert process["profile"] and guest.read(home / "status") == "0\n"
    guest.write(home / "job", "JOB=/usr/bin/touch\n")
    sh(guest, f"systemctl restart {unit}")
    eventually(lambda: guest.read(home / "status") == "137\n")
    assert not guest.exists(home / "marker")
    found = eventually(lambda: [v for v in enx(guest, "log", unit)["violations"] if v["kills"]])
    assert found[0]["advice"].endswith("exec /usr/bin/touch")

    guest.write(profile, guest.read(profile) + "edges off\nexec /usr/bin/touch\n")
    assert enx(guest, "enable", "--now", unit)["restarted"] and guest.exists(home / "marker")
    enx(guest, "disable", "--now", unit)


@pytest.mark.full
def test_a_false_alarm_from_kill_to_cure(guest):
    live_through_a_false_alarm(guest)


@pytest.mark.full
def test_a_preload_that_the_loader_skipped(guest):
    """Redis may execute nothing outside /usr/lib, and the tree's library is not there."""
    sh(guest, "systemctl start redis-server")
    failed = guest.run([ENX, "enable", "--now", "redis"], timeout=900)
    assert failed.status == 1 and "the loader skipped" in failed.stderr, failed
    assert not guest.exists(drop_in("redis-server")) and sh(guest, "redis-cli ping") == "PONG\n"

    sh(guest, f"{ENX} enable redis; systemctl restart redis-server")
    assert state(guest, "redis", status=1)["state"] == "unprotected"
    assert guest.run(["enx", "status"]).status == 1

    sh(guest, f"{ENX} enable --require-kernel redis")
    assert guest.run(["systemctl", "restart", "redis-server"]).status
    eventually(lambda: "did not enrol" in sh(guest, "journalctl -u redis-server"))
    enx(guest, "enable", "--now", "redis")
    assert "verify" in guest.read(drop_in("redis-server"))
    enx(guest, "disable", "redis")
    sh(guest, "systemctl stop redis-server")


@pytest.mark.full
def test_a_service_that_is_killed_is_put_back(guest):
    suspect = Suspect(guest)
    enx(guest, "enable", "--audit", suspect.unit)
    assert suspect.survives("bad-stack")
    before = [guest.read(path(suspect.unit)) for path in (settings, drop_in)]
    line = refusal(guest, "enable", "--now", suspect.unit, status=1)
    assert "killed for violation" in line and line.endswith("everything is as it was")
    assert [guest.read(path(suspect.unit)) for path in (settings, drop_in)] == before
    assert state(guest, suspect.unit)["mode"] == "audit"

    # The operator's own text survives an exemption.
    own = "# ours\r\n[enx]\r\nmode = enforce"
    guest.write(settings(suspect.unit), own)
    [entry] = suspect.logged(1)
    assert enx(guest, "allow", "--now", suspect.unit, entry["id"])["restarted"]
    assert guest.read(settings(suspect.unit)).startswith(own + "\r\n\r\n[allow]\r\n")
    assert not enx(guest, "allow", suspect.unit, entry["id"])["changed"]
    assert "no such violation" in refusal(guest, "allow", suspect.unit, "abcdef12", status=2)


@pytest.mark.full
@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (["ExecStart=/bin/sh -c 'echo no licence >&2; exit 1'", "Type=notify"], "no licence"),
        (["ExecStart=/bin/sleep 1d", "EnvironmentFile=/run/no-preload"], "did not get LD_PRELOAD"),
    ],
)
def test_a_stopped_service_that_fails_is_put_back(guest, lines, cause):
    unit = new_unit(guest, *lines)
    guest.write("/run/no-preload", "LD_PRELOAD=\n")
    assert cause in refusal(guest, "enable", "--now", unit, status=1)
    assert not guest.exists(drop_in(unit)) and not guest.exists(settings(unit))
    assert systemd_says(guest, unit, "ActiveState") == "inactive"


@pytest.mark.full
def test_systemd_says_which_drop_ins_apply(guest):
    """It goes by what it has read. A drop-in that is newer than that is searched for."""
    first, second = (new_unit(guest, name="asked-{}") for _ in range(2))
    preload = "[Service]\nEnvironment=LD_PRELOAD=libutil.so.1\n"
    guest.write("/run/systemd/system/asked-.service.d/own.conf", preload)
    enx(guest, "enable", "--now", first, second)
    assert 'libutil.so.1"' in guest.read(drop_in(first))
    found = enx(guest, "status", first, second)["units"]
    assert [unit["state"] for unit in found] == ["full", "full"]

    guest.write(f"/run/systemd/system/{first}.service.d/zzz.conf", preload)
    assert "zzz.conf comes after" in refusal(guest, "enable", first, status=1)
    sh(guest, "systemctl daemon-reload")
    assert "zzz.conf comes after" in refusal(guest, "enable", first, status=1)
    enx(guest, "disable", first, second)
    sh(guest, f"systemctl stop {first} {second}")


@pytest.mark.full
def test_a_template_covers_its_running_instances(guest):
    template = new_unit(guest, name="many@")
    sh(guest, r"systemctl start many@a 'many@b\x2dc'")
    assert enx(guest, "enable", "--dry-run", template)["restart_needed"]
    names = ["many@a.service", r"many@b\x2dc.service"]
    assert sorted(enx(guest, "enable", "--now", template)["restarted"]) == names
    found = enx(guest, "status", template)["units"]
    assert sorted((unit["unit"], unit["state"]) for unit in found) == [(n, "full") for n in names]
    assert r'enx_protected{unit="many@b\\x2dc.service"} 1' in sh(guest, "enx status --prometheus")
    sh(guest, "systemctl stop 'many@*'")
    assert state(guest, template, status=1)["state"] == "stopped"
    enx(guest, "status")


@pytest.mark.full
def test_a_failed_analysis_does_not_block_a_start(guest):
    unit = new_unit(guest)
    guest.write(settings(unit), "prepare = /usr/local/bin/broken\n")
    guest.write("/usr/local/bin/broken", MARKER.read_bytes()[:5000])
    enx(guest, "enable", unit)
    sh(guest, f"systemctl start {unit}")
    assert state(guest, unit)["state"] == "full"
    assert "broken" in sh(guest, f"journalctl -u enx-prepare@{unit}")


@pytest.mark.full
def test_without_the_module_a_unit_is_reduced_or_refused(guest):
    sh(guest, "systemctl stop 'probe*' redis-server; until rmmod enx; do sleep 1; done")
    suspect, strict = Suspect(guest), new_unit(guest)
    assert "not loaded" in refusal(guest, "enable", "--now", suspect.unit, status=1)
    enx(guest, "enable", suspect.unit)
    enx(guest, "enable", "--require-kernel", strict)
    assert guest.run(["systemctl", "start", strict]).status
    assert suspect.survives("create")
    assert state(guest, suspect.unit, status=1)["reasons"] == ["no-module"]
    assert not suspect.survives("bad-stack")
    [entry] = suspect.logged(1)
    assert entry["kills"] == 1
    enx(guest, "allow", suspect.unit, entry["id"])
    assert not suspect.survives("bad-origin")
    assert suspect.survives("bad-stack")
    assert enx(guest, "enable", "--now", "--backend", "user", suspect.unit)["changed"]
    sh(guest, f"insmod {guest.module}")
