"""An operator's work under a running systemd: survey, audit, report, enforce and alert."""

import json
import re

import pytest
from harness import ENX, PROGRAMS, REPO, Root, SystemdGuest
from harness.platforms import VERSIONS
from service import (
    LAUNCH,
    STEPS,
    Suspect,
    enx,
    eventually,
    install,
    new_unit,
    refusal,
    seed_all,
    settings,
    sh,
    state,
)

pytestmark = [pytest.mark.full, pytest.mark.kernel(VERSIONS["linux"])]

STATIC = PROGRAMS / "service/launch-static"
ALERTS = REPO / "system/enx-alerts.yml"
SSH = "ssh -i /root/key -o StrictHostKeyChecking=no -o LogLevel=error localhost"


def set_up(guest):
    guest.wait_for_boot()
    install(guest)
    seed_all(guest, f"{ENX} {STEPS} {LAUNCH} sh bash sleep kill cron sshd /usr/lib/*/security")


@pytest.fixture(scope="module")
def guest():
    with SystemdGuest(VERSIONS["linux"], module=True) as guest:
        set_up(guest)
        yield guest


def with_helper(guest, helper, *lines):
    """Its daemon starts the helper with a cleared environment."""
    return new_unit(guest, f"ExecStart={LAUNCH} execve clean fork {helper} stay", *lines)


def test_a_helper_is_protected_or_the_unit_is_not_full(guest):
    unit = with_helper(guest, STEPS)
    assert enx(guest, "enable", "--now", unit)["unprotected"] == []
    found = state(guest, unit)
    assert [(each["state"], "helper" in each) for each in found["processes"]] == [
        ("full", False),
        ("full", True),
    ]

    [named] = enx(guest, "set", "--now", unit, "children=inherit")["unprotected"]
    assert named["unprotected"] == str(STEPS) and "children = helpers" in named["cause"]
    found = state(guest, unit, status=1)
    assert (found["state"], found["reasons"]) == ("reduced", ["unprotected-helper"])
    assert f'enx_unprotected_processes{{unit="{unit}.service"}} 1\n' in metrics(guest, unit)

    enx(guest, "set", "--now", unit, "children=none")
    found = state(guest, unit)
    assert (found["state"], found["unprotected"], found["unprotected_ended"]) == ("full", 0, 1)
    sh(guest, f"systemctl stop {unit}")


def test_an_accepted_reduction_passes_and_is_listed(guest):
    unit = with_helper(guest, STATIC)
    [named] = enx(guest, "enable", "--now", unit)["unprotected"]
    assert "static" in named["cause"] and not named["accepted"]
    enx(guest, "set", "--program", STEPS, unit, "accept=unprotected-helper")
    assert state(guest, unit, status=1)["accepted"] == []
    enx(guest, "set", "--program", STATIC, unit, "accept=unprotected-helper")
    found = state(guest, unit)
    assert found["state"] == "reduced"
    assert found["reasons"] == found["accepted"] == ["unprotected-helper"]
    sh(guest, f"systemctl stop {unit}")


def test_one_program_has_jit_and_the_rest_do_not(guest):
    unit = with_helper(guest, STEPS)
    enx(guest, "enable", "--now", unit)
    assert enx(guest, "set", "--now", "--program", STEPS, unit, "jit=yes")["restarted"]
    assert [each["reasons"] for each in state(guest, unit, status=1)["processes"]] == [[], ["jit"]]
    assert not enx(guest, "set", "--now", unit, "accept=jit")["restarted"]
    assert state(guest, unit)["accepted"] == ["jit"]
    sh(guest, f"systemctl stop {unit}")


def test_login_shells_and_cron_jobs_are_left_alone(guest):
    sh(
        guest,
        """mkdir -p /root/.ssh; ssh-keygen -q -t ed25519 -N '' -f /root/key
        cp /root/key.pub /root/.ssh/authorized_keys
        echo '* * * * * nobody echo $$ >/tmp/job; exec sleep 1d' >/etc/cron.d/job""",
    )
    enx(guest, "enable", "--now", "ssh", "cron")
    with guest.spawn(f"{SSH} 'echo $$ >/tmp/login; exec sleep 1d'"):
        for unit, file in ("ssh", "/tmp/login"), ("cron", "/tmp/job"):
            pid = int(eventually(lambda file=file: guest.exists(file) and guest.read(file)))
            found = state(guest, unit)
            [own] = [each for each in found["processes"] if each["pid"] == pid]
            assert (own["state"], found["state"], found["unprotected"]) == (
                "unprotected",
                "full",
                0,
            )
    enx(guest, "disable", "ssh", "cron")
    sh(guest, "systemctl kill cron; systemctl stop ssh cron")


def metrics(guest, unit):
    return guest.run(["enx", "status", "--prometheus", unit]).stdout


def alerts(*scrapes):
    """The alerts that fire after 20 minutes, where all but the last minute has the first scrape."""
    first, last = (dict(re.findall(r"^(enx_\S+) (\d+)$", text, re.M)) for text in scrapes)
    series = [{"series": name, "values": f"{first[name]}x19 {last[name]}"} for name in last]
    names = re.findall(r"alert: (\w+)", ALERTS.read_text())
    case = {
        "input_series": series,
        "interval": "1m",
        "alert_rule_test": [{"eval_time": "20m", "alertname": name} for name in names],
    }
    with Root() as root:
        root.write("/case.yml", json.dumps({"rule_files": [str(ALERTS)], "tests": [case]}))
        root.run(["promtool", "check", "rules", "--lint-fatal", ALERTS]).check()
        root.run(["promtool", "check", "metrics"], stdin=scrapes[-1]).check()
        # The case expects none, so promtool names each that fires.
        result = root.run(["promtool", "test", "rules", "/case.yml"])
    fired = set(re.findall(r"alertname: (\w+), time", result.stdout + result.stderr))
    assert bool(fired) == bool(result.status), result
    return fired


def test_a_killed_child_fails_the_status_and_fires_an_alert(guest):
    home = guest.tmpdir()
    script = f"trap '{STEPS} bad-stack' HUP; while :; do sleep 1d & wait; done"
    unit = new_unit(guest, f'ExecStart=/bin/sh -c "{script}"', f"WorkingDirectory={home}")
    provoke = f"systemctl kill --kill-who=main -s HUP {unit}"
    enx(guest, "enable", "--now", unit)
    before = metrics(guest, unit)
    assert alerts(before, before) == set()

    sh(guest, provoke)
    eventually(lambda: guest.run(["enx", "status"]).status == 1)
    found = state(guest, unit, status=1)
    assert (found["state"], found["kills"], found["ok"]) == ("full", 1, False)
    killed, counter = metrics(guest, unit), f'enx_kills_total{{unit="{unit}.service"}}'
    assert f"{counter} 0\n" in before and f"{counter} 1\n" in killed
    assert alerts(before, killed) == {"EnxKilledAProcess"}
    sh(guest, f"systemctl restart {unit}; sleep 2")
    assert state(guest, unit, status=1)["kills"] == 1
    assert enx(guest, "status", "--since", "1s", unit)["units"][0]["kills"] == 1

    [switched] = enx(guest, "audit", unit)["units"]
    assert switched["mode"] == "audit" and not guest.exists(home / "marker")
    sh(guest, provoke)
    eventually(lambda: guest.exists(home / "marker"))
    audited = metrics(guest, unit)
    assert f'enx_mode{{unit="{unit}.service",mode="audit"}} 1\n' in audited
    assert alerts(killed, audited) == {"EnxKilledAProcess", "EnxWouldHaveKilled"}
    assert not enx(guest, "set", unit, "after-change=audit")["restart_needed"]
    assert state(guest, unit)["mode"] == "audit", "new settings end the alarm, but not the switch"

    line = guest.run(["enx", "run", "enx", "audit", "--end", unit], timeout=900).stderr
    assert "from no protected process" in line
    assert enx(guest, "audit", "--end", unit)["units"][0]["mode"] == "enforce"
    enx(guest, "audit", unit)
    assert "from audit to enforce" in guest.run(["enx", "enable", unit], timeout=900).stderr
    assert state(guest, unit)["mode"] == "enforce"

    enx(guest, "set", "--now", unit, "jit=yes")
    assert alerts(*[metrics(guest, unit)] * 2) == {"EnxProtectionReduced"}
    enx(guest, "disable", "--now", unit)
    assert alerts(*[metrics(guest, unit)] * 2) == {"EnxServiceUnprotected"}
    sh(guest, f"systemctl stop {unit}")


def test_the_user_back_ends_kills_are_counted_from_the_journal(guest):
    suspect = Suspect(guest)
    enx(guest, "enable", "--backend", "user", suspect.unit)
    assert not suspect.survives("bad-stack") and suspect.survives("create")
    eventually(lambda: state(guest, suspect.unit, status=1)["kills"] == 1)
    enx(guest, "set", suspect.unit, "accept=no-module")
    assert state(guest, suspect.unit, status=1)["accepted"] == ["no-module"]
    assert enx(guest, "status", "--since", "1s", suspect.unit)["units"][0]["ok"]
    assert "has not run with a module" in guest.run(["enx", "audit", suspect.unit]).stderr
    enx(guest, "disable", suspect.unit)


def test_the_log_of_a_unit_that_never_ran_under_enx(guest):
    unit = new_unit(guest)

    def never_ran():
        result = guest.run(["enx", "log", unit], timeout=900).check()
        assert ("never run under enx" in result.stderr) != ("violations=0" in result.stdout)
        return enx(guest, "log", unit).get("ran_under_enx") is False

    sh(guest, f"systemctl start {unit}")
    assert never_ran()
    enx(guest, "enable", unit)
    sh(guest, f"systemctl start {unit}")
    assert never_ran()
    sh(guest, f"systemctl restart {unit}")
    state(guest, unit)
    sh(guest, f"systemctl stop {unit}")
    assert not never_ran()


def test_following_the_log_by_cause(guest):
    suspect = Suspect(guest)
    enx(guest, "enable", "--audit", "--syscalls", "-creat", suspect.unit)
    with guest.spawn(["enx", "log", "--follow", "--json", suspect.unit]) as follower:

        def counts():
            lines = follower.poll().stdout.split("\n")[:-1]
            return {entry["reason"]: entry["count"] for entry in map(json.loads, lines)}

        assert suspect.survives("create")
        eventually(lambda: counts() == {"removed": 1})
        middle = sh(guest, "sleep 1; date '+%F %T'").strip()
        assert suspect.survives("bad-stack bad-stack")
        eventually(lambda: counts() == {"removed": 3, "no-call": 2})
    lines = sh(guest, f"enx log --json-lines --since '{middle}' {suspect.unit}").splitlines()
    assert [json.loads(line)["count"] for line in lines] == [2, 2]
    assert enx(guest, "log", "--since", "2100-01-01", suspect.unit)["violations"] == []

    # Two sites, in two builds, that one setting would cure.
    assert suspect.survives("foreign-stack")
    sh(guest, f"systemctl stop {suspect.unit}; echo >>{suspect.program}")
    assert suspect.survives("foreign-stack")
    suspect.logged(9)
    by_site, by_cause = (
        [
            each
            for each in enx(guest, "log", *options, suspect.unit)["violations"]
            if "JIT" in each["cure"]
        ]
        for options in ([], ["--by-cause"])
    )
    assert [each["count"] for each in by_site] == [1, 1]
    assert [(each["count"], each["sites"]) for each in by_cause] == [(2, 2)]
    sh(guest, f"systemctl stop {suspect.unit}")


def test_the_report_weighs_what_the_audit_has_met(guest):
    home = guest.tmpdir()
    script = f"""trap 'exec 3>>log' HUP; trap '{STEPS} bad-stack' USR1
        exec 3>>log; while :; do sleep 1d 3>&- & wait; done"""
    guest.write(home / "daemon", f"#!/bin/sh\n{script}\n", 0o755)
    unit = new_unit(
        guest,
        f"ExecStart={home}/daemon",
        "ExecReload=/bin/kill -HUP $MAINPID",
        f"WorkingDirectory={home}",
        "Environment=TOKEN=hunter2",
    )

    def report(*options, status=1):
        found = enx(guest, "report", *options, unit, status=status)
        return found | {"doubts": [each["doubt"] for each in found["doubts"]]}

    def later_report(*options, status=1):
        """The audit's length is given in whole seconds."""
        sh(guest, "sleep 1")
        return report(*options, status=status)

    assert "not enabled" in refusal(guest, "report", unit, status=2)
    enx(guest, "enable", "--audit", "--now", unit)
    first = later_report()
    assert (first["verdict"], first["starts"], first["logs"]) == ("unproven", 1, 1)
    assert first["doubts"] == ["too-short", "no-reload", "no-rotation"]

    sh(guest, f"mv {home}/log {home}/log.1; systemctl reload {unit}")
    eventually(lambda: guest.exists(home / "log"))
    second = later_report("--min-hours", "0", status=0)
    assert (second["verdict"], second["reloads"], second["rotations"]) == ("safe", 1, 1)
    assert second["audit_seconds"] > first["audit_seconds"] > 0
    assert second["calls_checked"] > first["calls_checked"] > 0
    assert "/usr/bin/kill" in second["programs"]

    sh(guest, f"systemctl kill --kill-who=main -s USR1 {unit}")
    [violation] = eventually(lambda: report()["violations"])
    assert report("--min-hours", "0", "--bundle", home / "bundle")["verdict"] == "unsafe"
    text = guest.read(home / "bundle")
    bundle = json.loads(text)
    assert "hunter2" not in text and "mode = audit" in bundle["settings"]
    assert bundle["violations"][0]["objects"][0]["build_id"] and bundle["doctor"]
    assert "exists" in refusal(guest, "report", "--bundle", home / "bundle", unit, status=2)

    enx(guest, "allow", "--now", unit, violation["id"])
    last = later_report("--min-hours", "0", status=0)
    assert (last["starts"], last["since"]) == (2, first["since"])
    assert last["audit_seconds"] > second["audit_seconds"]
    enx(guest, "enable", "--now", unit)
    assert (report()["audit_seconds"], report()["violations"]) == (0, [])
    sh(guest, f"systemctl stop {unit}")


def test_the_first_run_after_a_change_only_audits(guest):
    suspect = Suspect(guest)
    unit = suspect.unit
    guest.write(settings(unit), "after-change = audit\n")
    enx(guest, "enable", unit)
    sh(guest, f"echo >>{suspect.program}")
    assert suspect.survives("bad-stack")
    found = state(guest, unit)
    assert (found["mode"], found["after_change"]) == ("audit", True)
    assert f"{suspect.program} has changed" in sh(guest, f"journalctl -u {unit}")
    applied = {each["unit"]: each for each in enx(guest, "apply", "--dry-run")["units"]}
    assert not applied[f"{unit}.service"]["restart_needed"]
    assert not suspect.survives("bad-stack")
    enx(guest, "disable", unit)


def test_survey(guest):
    go = "/usr/bin/prometheus-node-exporter --web.listen-address=127.0.0.1:9100"
    units = {
        "plain": new_unit(guest),
        "protected": new_unit(guest),
        "static": new_unit(guest, f"ExecStart={STATIC} stay"),
        "mixed": with_helper(guest, STATIC),
        "go": new_unit(guest, f"ExecStart={go}"),
        "ring": new_unit(guest, f"ExecStart={STEPS} io-uring stay"),
        "ids": new_unit(guest, f"ExecStart={LAUNCH} execve real-ids fork {LAUNCH} stay"),
        "shipped": new_unit(guest, name="postgresql-{}"),
    }
    enx(guest, "enable", units["protected"])
    sh(guest, f"systemctl start {' '.join(units.values())}; sleep 10")
    listed = {each["unit"]: each for each in enx(guest, "survey")["units"]}
    found = {kind: listed[f"{unit}.service"] for kind, unit in units.items()}
    assert {
        kind: (each["protectable"], each["state"], *(need["setting"] for need in each["needs"]))
        for kind, each in found.items()
    } == {
        "plain": ("yes", "unprotected"),
        "protected": ("yes", "full"),
        "static": ("no", "unprotected"),
        "mixed": ("partly", "unprotected"),
        "go": ("yes", "unprotected", "jit=yes"),
        "ring": ("yes", "unprotected", "accept=io-uring"),
        "ids": ("yes", "unprotected", "align-ids=yes"),
        "shipped": ("yes", "unprotected", "jit=yes", "accept=jit"),
    }
    assert "static" in found["mixed"]["obstacles"][0]["obstacle"]
    assert "root" in refusal(guest, "survey", status=2, user="nobody")
