"""`enx set`, `enx apply`, several units at once, and settings files with a wrong name."""

import re
import shlex

import pytest
from service import STEPS, drop_in, enx, new_unit, refusal, settings, sh


@pytest.fixture(autouse=True)
def clean(installed):
    sh(installed, "rm -rf /etc/enx/* /etc/systemd/system/*.service.d/zz-enx.conf")


def modes(report):
    return {unit["unit"].removesuffix(".service"): unit.get("mode") for unit in report["units"]}


def test_set_changes_one_setting_and_keeps_the_mode(installed):
    unit = new_unit(installed)
    assert "not enabled" in refusal(installed, "set", unit, "jit=yes", status=1)
    enx(installed, "enable", "--audit", "--checks", "+flow", "--syscalls", "-ptrace", unit)
    assert enx(installed, "set", unit, " JIT = 'Yes'", "checks=-args")["mode"] == "audit"
    text = installed.read(drop_in(unit)).replace("Environment=", "")
    for word in "ENX_MODE=audit", "ENX_JIT=1", "ENX_CHECKS=-args", "ENX_SYSCALLS=-ptrace":
        assert word in text.split()
    assert not enx(installed, "set", unit, "jit=yes")["changed"]
    assert enx(installed, "set", unit, "mode=enforce", "syscalls=")["mode"] == "enforce"
    assert "ENX_SYSCALLS= " in installed.read(drop_in(unit))


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("jit", "expected KEY=VALUE"),
        ("jti=yes", "unknown setting"),
        ("mode=off", "expected enforce or audit"),
        ("prepare=/a\nmode = audit", "cannot hold that path"),
    ],
)
def test_a_bad_setting_changes_nothing(installed, setting, cause):
    unit = new_unit(installed)
    enx(installed, "enable", unit)
    before = installed.read(settings(unit))
    assert cause in refusal(installed, "set", unit, "children=all", setting, status=2)
    assert installed.read(settings(unit)) == before


def test_set_leaves_an_edited_file_alone(installed):
    unit = new_unit(installed)
    installed.write(settings(unit), "mode = audit\n")
    enx(installed, "enable", unit)
    assert "run enx apply" in refusal(installed, "set", unit, "jit=yes", status=1)


def test_set_gives_an_instance_settings_of_its_own(installed):
    template = new_unit(installed, name="each@")
    enx(installed, "enable", "--audit", template)
    assert enx(installed, "set", "each@a", "jit=yes")["mode"] == "audit"
    assert "ENX_JIT=1" in installed.read(drop_in("each@a"))
    assert "ENX_JIT=0" in installed.read(drop_in(template))
    assert modes(enx(installed, "disable", "--all")) == {template: "off", "each@a": "off"}


def test_enable_says_when_it_ends_an_audit(installed):
    unit = new_unit(installed)
    said = [
        "from audit to enforce" in installed.run(["enx", "enable", *options, unit]).check().stderr
        for options in ([], ["--audit"], ["--dry-run"], [], [])
    ]
    assert said == [False, False, True, True, False]


def test_quoted_values(installed):
    unit = new_unit(installed)
    installed.write(settings(unit), "mode = audit\nchecks = -args, +flow\nprepare = /usr/lib/ssl\n")
    enx(installed, "enable", unit)
    quoted = 'mode = "audit"\nchecks = \'-args, +flow\' # why\nprepare = "/usr/lib/ssl"\n'
    installed.write(settings(unit), quoted)
    assert not enx(installed, "enable", unit)["changed"]


@pytest.mark.parametrize("stray", ["mail.ini", "mail@.service.ini", "Mail@.ini", "mail@.INI"])
def test_a_file_that_was_meant_for_the_unit_is_used_or_an_error(installed, stray):
    new_unit(installed, "ExecStart=sleep 9", "[Unit]", "PartOf=mail.service", name="mail@")
    new_unit(installed, "Type=oneshot", "ExecStart=/bin/true", name="mail")
    installed.write(f"/etc/enx/{stray}", "mode = audit\n")
    cure = "rename it to /etc/enx/mail@.ini"
    assert cure in refusal(installed, "enable", "mail", status=1)
    assert cure in enx(installed, "check", f"/etc/enx/{stray}", status=1)["files"][0]["error"]
    assert enx(installed, "apply", status=1)["units"] == []
    sh(installed, f"mv /etc/enx/{stray} /etc/enx/mail@.ini")
    assert enx(installed, "enable", "mail")["mode"] == "audit"


def test_check_judges_a_file_elsewhere_by_its_content(installed):
    installed.write("/tmp/staged.ini", "mode = audit\n")
    enx(installed, "check", "/tmp/staged.ini")


def test_one_unit_that_fails_does_not_hold_up_the_others(installed):
    first, last = new_unit(installed), new_unit(installed)
    report = enx(installed, "enable", "--audit", first, "ngnix", last, status=2)
    assert modes(report) == {first: "audit", "ngnix": None, last: "audit"}
    assert report["units"][1]["failed"]
    assert modes(enx(installed, "disable", first, last)) == {first: "off", last: "off"}
    assert enx(installed, "disable", "--all")["units"] == []
    assert "--all" in refusal(installed, "disable", "--all", first, status=2)


def test_apply_makes_the_machine_match(installed):
    new, changed, gone, off, by_hand = (new_unit(installed) for _ in range(5))
    enx(installed, "enable", changed, gone, off)
    enx(installed, "disable", off)
    installed.write(drop_in(by_hand), installed.read("/usr/share/enx/zz-enx.conf"))
    for unit in new, changed:
        installed.write(settings(unit), "mode = audit\r\n")
    sh(installed, f"rm {settings(gone)}")
    wanted = {new: "audit", changed: "audit", gone: "off", off: "off"}

    assert modes(enx(installed, "apply", "--dry-run")) == wanted
    assert installed.exists(drop_in(gone)) and not installed.exists(drop_in(new))
    assert modes(enx(installed, "apply")) == wanted
    assert "ENX_MODE=audit" in installed.read(drop_in(changed))
    has_drop_in = [installed.exists(drop_in(unit)) for unit in (new, gone, off, by_hand)]
    assert has_drop_in == [True, False, False, True]
    assert not any(unit["changed"] for unit in enx(installed, "apply")["units"])

    enx(installed, "enable", off)
    assert modes(enx(installed, "apply"))[off] == "enforce"


def test_apply_keeps_the_protection_of_a_unit_whose_file_is_wrong(installed):
    broken, renamed = new_unit(installed), new_unit(installed)
    enx(installed, "enable", broken, renamed)
    installed.write(settings(broken), "mdoe = audit\n")
    sh(installed, f"mv {settings(renamed)} {settings(f'{renamed}.service')}")
    assert modes(enx(installed, "apply", status=1)) == {broken: None}
    assert installed.exists(drop_in(broken)) and installed.exists(drop_in(renamed))


def variables(machine, unit):
    lines = re.findall("^Environment=(.*)", machine.read(drop_in(unit)), re.MULTILINE)
    return dict(word.replace("%%", "%").split("=", 1) for word in shlex.split(" ".join(lines)))


def test_only_a_newly_enabled_unit_gets_helpers(installed):
    new, stored, inherited = (new_unit(installed) for _ in range(3))
    installed.write(settings(stored), "mode = audit\n")
    own = f"/etc/systemd/system/{inherited}.service.d/own.conf"
    installed.write(own, "[Service]\nEnvironment=ENX_CHILDREN=none\n")
    enx(installed, "enable", new, stored, inherited)
    found = [variables(installed, unit)["ENX_CHILDREN"] for unit in (new, stored, inherited)]
    assert found == ["helpers", "inherit", "none"]


def test_shipped_settings_are_applied_once_and_printed(installed):
    unit = new_unit(installed, name="postgresql-{}")
    shipped = enx(installed, "enable", unit)["shipped"]
    assert [entry["setting"] for entry in shipped] == ["jit=yes", "accept=jit"]
    assert all(entry["why"] for entry in shipped)
    assert variables(installed, unit)["ENX_JIT"] == "1"
    assert "shipped" not in enx(installed, "enable", "--no-jit", unit)
    assert not enx(installed, "enable", unit)["changed"]
    assert variables(installed, unit)["ENX_JIT"] == "0"

    for option in "--no-shipped", "--require-full":
        unit = new_unit(installed, name="postgresql-{}")
        assert "shipped" not in enx(installed, "enable", option, unit)
        assert variables(installed, unit)["ENX_JIT"] == "0"

    unit = new_unit(installed, name="postgresql-{}")
    installed.write(settings(unit), "mode = enforce\n")
    assert "lacks settings that enx ships" in installed.run(["enx", "enable", unit]).check().stderr
    assert variables(installed, unit)["ENX_JIT"] == "0"


def test_settings_for_one_program_reach_the_library(installed):
    unit, home = new_unit(installed), installed.tmpdir()
    helper = home / f'a "{"long" * 20}" 100% [name]'
    installed.write(helper, STEPS.read_bytes(), 0o755)
    enx(installed, "enable", unit)

    def survives(program):
        env = variables(installed, unit)
        return installed.run([program, "bad-stack"], env=env, cwd=home).status == 0

    enx(installed, "set", "--program", helper, unit, "mode=Audit", "checks=-args, +args")
    assert (survives(helper), survives(STEPS)) == (True, False)
    assert enx(installed, "check", unit)["files"][0]["applied"]
    assert not enx(installed, "enable", unit)["changed"]
    enx(installed, "set", "--program", helper, unit, "mode=", "checks=")
    assert not survives(helper) and "[program]" not in installed.read(settings(unit))
    assert "no such file" in refusal(installed, "set", "--program", "/x", unit, "jit=1", status=2)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[program]\njit = yes", "begin [program] with path"),
        ("[program]\npath = sleep", "absolute path"),
        ("[program]\npath = /bin/sleep\nchildren = all", "not a setting for one program"),
        ("[program]\npath = /bin/sleep\njit = yes\nJIT = no", "set twice"),
        ("[program]\npath = /bin/sleep\n[program]\npath = /usr/bin/sleep", "named twice"),
        ("mode = audit\n[program]\npath = /bin/sleep\nmode = enforce", "expected audit"),
        ("require-full = yes\n[program]\npath = /bin/sleep\njit = yes", "require-full is set"),
        ("[program]\npath = /bin/sleep\nprofile = /no.profile", "no.profile"),
        ("".join(f"[program]\npath = /{n:0100}\n" for n in range(90)), "pass 8 KiB"),
        ("accept = many-tails", "expected reasons"),
        ("after-change = yes", "expected enforce or audit"),
    ],
    ids=range(11),
)
def test_bad_settings_for_one_program(installed, text, cause):
    installed.write("/tmp/staged.ini", text)
    result = installed.run(["enx", "check", "/tmp/staged.ini"])
    assert result.status == 1 and cause in result.stderr, result


def test_a_stored_path_with_a_tab_still_opens(installed):
    installed.write("/tmp/staged.ini", "prepare = /opt/a\tb\n")
    enx(installed, "check", "/tmp/staged.ini")


def test_only_the_first_run_after_a_change_audits(installed):
    program = installed.tmpdir() / "daemon"
    installed.write(program, STEPS.read_bytes(), 0o755)
    unit = new_unit(installed, f"ExecStart={program}")
    enx(installed, "enable", unit)
    enx(installed, "set", unit, "after-change=audit")

    def audits():
        said = enx(installed, "begin", unit)["after_change"]
        assert said == installed.exists(f"/run/enx/{unit}.env")
        return said

    assert [audits(), audits()] == [False, False]
    sh(installed, f"touch {program}")
    assert not audits()
    sh(installed, f"echo >>{program}")
    assert [audits(), audits()] == [True, False]


@pytest.mark.parametrize("time", ["soon", "5", "-3h", "2026-13-01", "9999999d", ""])
@pytest.mark.parametrize("command", ["log", "status", "report"])
def test_a_time_that_makes_no_sense(installed, command, time):
    unit = new_unit(installed)
    assert "expected an age" in refusal(installed, command, f"--since={time}", unit, status=2)
