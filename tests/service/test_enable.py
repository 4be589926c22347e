"""`enx enable`, `disable` and `check`, where no systemd runs."""

import pytest
from service import MARKER, drop_in, enx, new_unit, refusal, settings, sh

EARLY = "DefaultDependencies=no"


def environment(machine, unit):
    lines = machine.read(drop_in(unit)).splitlines()
    words = " ".join(line[12:] for line in lines if line.startswith("Environment=ENX_")).split()
    return dict(word.strip('"').split("=") for word in words)


def snapshot(machine):
    return sh(machine, "find /etc/enx /etc/systemd -type f -exec sha1sum {} + 2>&1 | sort")


def test_both_commands_are_idempotent(installed):
    unit = new_unit(installed)
    for command in "enable", "disable":
        before = snapshot(installed)
        assert enx(installed, command, "--dry-run", unit)["changed"]
        assert snapshot(installed) == before
        first, second = (enx(installed, command, "--now", unit) for _ in range(2))
        assert (first["changed"], second["changed"], first["restart_needed"]) == (
            True,
            False,
            False,
        )
        assert installed.exists(drop_in(unit)) == (command == "enable")
    assert installed.exists(settings(unit))


def test_the_mode_follows_the_command_and_the_rest_is_kept(installed):
    unit = new_unit(installed)
    enx(installed, "enable", "--audit", "--jit", "--children", "ALL", unit)
    assert environment(installed, unit)["ENX_MODE"] == "audit"
    enx(installed, "enable", unit)
    found = environment(installed, unit)
    assert (found["ENX_MODE"], found["ENX_JIT"], found["ENX_CHILDREN"]) == ("enforce", "1", "all")
    enx(installed, "enable", "--no-jit", unit)
    assert environment(installed, unit)["ENX_JIT"] == "0"


def test_switching_stacks_has_a_setting_of_its_own(installed):
    unit = new_unit(installed)
    enx(installed, "enable", "--switch-stacks", unit)
    enx(installed, "enable", unit)
    found = environment(installed, unit)
    assert (found["ENX_SWITCH_STACKS"], found["ENX_JIT"]) == ("1", "0")
    assert "switch-stacks = yes" in installed.read(settings(unit))
    enx(installed, "enable", "--no-switch-stacks", unit)
    assert "ENX_SWITCH_STACKS" not in environment(installed, unit)


def test_types_can_be_enforced_for_a_unit(installed):
    unit = new_unit(installed)
    enx(installed, "enable", unit)
    assert "ENX_TYPES" not in environment(installed, unit)
    enx(installed, "set", unit, "types=Enforce")
    assert environment(installed, unit)["ENX_TYPES"] == "enforce"
    assert "types = enforce" in installed.read(settings(unit))
    assert "audit, enforce or off" in refusal(installed, "set", unit, "types=yes", status=2)


def test_calls_can_be_removed_by_option_or_by_setting(installed):
    def narrowing():
        found = environment(installed, unit)
        return found["ENX_SYSCALLS"], found["ENX_ERRNO"]

    unit = new_unit(installed)
    enx(installed, "enable", "--syscalls", "-@Mount, -ptrace", "--errno", "eperm", unit)
    enx(installed, "enable", unit)
    assert narrowing() == ("-@mount,-ptrace", "EPERM")
    assert "unknown call" in refusal(installed, "enable", "--syscalls", "-mnt", unit, status=2)
    enx(installed, "enable", "--syscalls", "", "--errno", "kill", unit)
    assert narrowing() == ("", "")
    installed.write(settings(unit), "[enx]\r\nsyscalls = -@swap\r\nSysCalls= +swapon \r\n")
    enx(installed, "enable", unit)
    assert narrowing() == ("-@swap,+swapon", "")


def test_the_extra_checks_are_off_until_they_are_added(installed):
    unit = new_unit(installed)
    installed.write(
        settings(unit), "[enx]\nchecks = +Flow, +mtd -args\nmtd = Write\naudit = flow\n"
    )
    enx(installed, "enable", unit)
    found = environment(installed, unit)
    assert [found[f"ENX_{name}"] for name in ("CHECKS", "MTD", "AUDIT")] == [
        "-args,+flow,+mtd",
        "write",
        "flow",
    ]
    unit = new_unit(installed)
    for option, checks in (("+flow", "+flow"), (None, "+flow"), ("", "")):
        enx(installed, "enable", *([] if option is None else ["--checks", option]), unit)
        assert environment(installed, unit)["ENX_CHECKS"] == checks


def test_a_profile_is_checked_before_a_unit_depends_on_it(installed):
    unit, profile = new_unit(installed), installed.tmpdir() / "100% mine.profile"
    installed.write(profile, "enx-profile 1\nedges of\n")
    assert "line 2" in refusal(installed, "enable", "--profile", profile, unit, status=1)
    installed.write(profile, "enx-profile 1\n", mode=0o600)
    assert "could not read" in refusal(installed, "enable", "--profile", profile, unit, status=1)
    sh(installed, f"chmod 644 '{profile}'; chmod o+x '{profile.parent.parent}'")
    enx(installed, "enable", "--profile", profile, unit)
    enx(installed, "enable", unit)
    assert f'"ENX_PROFILE={profile}"'.replace("%", "%%") in installed.read(drop_in(unit))
    installed.write(profile, "")
    assert not enx(installed, "check", unit, status=1)["files"][1]["valid"]
    enx(installed, "enable", "--profile", "", unit)
    assert environment(installed, unit)["ENX_PROFILE"] == ""


def test_systemd_accepts_what_is_written(installed):
    units = [new_unit(installed), new_unit(installed, "ExecStart=sleep 9", "[Unit]", EARLY)]
    for unit in units:
        enx(installed, "enable", "--require-kernel", unit)
    plain = new_unit(installed)
    installed.write(drop_in(plain), installed.read("/usr/share/enx/zz-enx.conf"))
    names = [f"{unit}.service" for unit in [*units, plain, f"enx-prepare@{plain}"]]
    assert installed.run(["systemd-analyze", "verify", "--man=no", *names]).check().stderr == ""
    assert "enx-prepare@" not in installed.read(drop_in(units[1])), "it would make a cycle"


def test_requiring_full_protection(installed):
    unit = new_unit(installed)
    enx(installed, "enable", "--require-full", unit)
    enx(installed, "enable", "--require-kernel", unit)
    assert environment(installed, unit)["ENX_REQUIRE"] == "full"
    assert "verify" in installed.read(drop_in(unit))
    for option in "--jit", "--checks=-args":
        assert "require-full is set" in refusal(installed, "enable", option, unit, status=2)
    enx(installed, "enable", "--no-require-full", unit)
    assert environment(installed, unit)["ENX_REQUIRE"] == "kernel"
    assert "lock you out" in refusal(installed, "enable", "--require-full", "ssh", status=1)


def test_what_the_unit_had_set_is_kept(installed):
    unit = new_unit(installed, "ExecStart=/bin/sleep \\", "# why", "  1d")
    own = 'Environment="LD_PRELOAD=libenx.so libutil.so.1" \\\r\n ENX_JIT=1 ENX_CHECKS=-Nonce\r\n'
    installed.write(f"/etc/systemd/system/{unit}.service.d/override.conf", f"[Service]\r\n{own}")
    enx(installed, "enable", unit)
    assert '"LD_PRELOAD=/usr/lib/libenx.so libutil.so.1"' in installed.read(drop_in(unit))
    found = environment(installed, unit)
    assert (found["ENX_JIT"], found["ENX_CHECKS"]) == ("1", "-nonce")


def test_aliases_templates_and_instances(installed):
    assert enx(installed, "enable", "--dry-run", "sshd")["unit"] == "ssh.service"
    template = new_unit(installed, "ExecStart=sleep 9", "[Unit]", "PartOf=x.service", name="x@")
    new_unit(installed, "Type=oneshot", "ExecStart=/bin/true", name="x")
    assert enx(installed, "enable", "--jit", "x")["unit"] == "x@.service"
    instance = r"x@a\x2db"
    enx(installed, "enable", "--audit", instance)
    assert environment(installed, template)["ENX_MODE"] == "enforce"
    found = environment(installed, instance)
    assert (found["ENX_MODE"], found["ENX_JIT"]) == ("audit", "1")
    assert "x@.service" in refusal(installed, "disable", "x@other", status=1)


def test_edited_settings_are_used_and_never_rewritten(installed):
    unit = new_unit(installed)
    enx(installed, "enable", unit)
    edited = installed.read(settings(unit)).replace("mode = enforce", "mode = audit")
    installed.write(settings(unit), edited)
    assert not enx(installed, "check", unit)["files"][0]["applied"]
    assert enx(installed, "enable", unit)["mode"] == "audit"
    assert enx(installed, "check", unit)["files"][0]["applied"]
    assert "set jit there" in refusal(installed, "enable", "--jit", unit, status=1)
    assert installed.read(settings(unit)) == edited


def test_a_file_that_the_first_release_wrote_still_counts_as_unedited(installed):
    unit = new_unit(installed)
    first_line = "# Written by enx, which leaves it alone once it is edited. 69beb4fc694477d3"
    installed.write(settings(unit), first_line + "\n[enx]\nmode = audit\njit = yes\n")
    assert enx(installed, "enable", unit)["mode"] == "enforce"
    assert environment(installed, unit)["ENX_JIT"] == "1"


@pytest.mark.parametrize("command", ["enable", "disable"])
def test_an_edited_drop_in_is_left_alone(installed, command):
    unit = new_unit(installed)
    enx(installed, "enable", "--audit", unit)
    sh(installed, f"echo Nice=1 >>{drop_in(unit)}")
    before = snapshot(installed)
    assert "edited" in refusal(installed, command, unit, status=1)
    assert snapshot(installed) == before


CLEAN = "[enx]\nmode = audit\nrequire-kernel = yes\nchecks = -nonce\n[allow]\n0123456789abcdef =\n"
AS_SAVED = {
    "crlf": CLEAN.replace("\n", "\r\n"),
    "bom": "\ufeff" + CLEAN,
    "case": CLEAN.upper().replace("-K", "_K"),
    "spaces": "\n\n" + CLEAN.replace("\n", " \t\n\n  "),
    "comments": "; ours\n" + CLEAN.replace("audit", "audit # for now").rstrip(),
    "no section": CLEAN.removeprefix("[enx]\n").replace(" = ", "="),
}


@pytest.mark.parametrize("variant", AS_SAVED)
def test_settings_as_they_are_really_saved(installed, variant):
    unit = new_unit(installed)
    installed.write(settings(unit), CLEAN)
    enx(installed, "enable", unit)
    assert environment(installed, unit)["ENX_ALLOW"] == "0123456789abcdef"
    installed.write(settings(unit), AS_SAVED[variant])
    assert not enx(installed, "enable", unit)["changed"]


BAD = {
    "mode = off": "line 2: mode = off: expected enforce or audit",
    "mode =": "expected enforce or audit",
    "mdoe = audit": "unknown setting",
    "jit = maybe": "expected yes or no",
    "checks = stack": "needs a + or a -",
    "checks = -stak": "unknown check",
    "audit = -stack": "unknown check",
    "children = some": "expected none, inherit, helpers or all",
    "prepare = plugins": "absolute path",
    "jit = no\njit = yes": "line 3: jit = yes: it is set twice",
    "audit": "line 2: expected KEY = VALUE",
    "[service]\nmode = audit": "unknown section",
    "[allow]\n1234 =": "16 digits",
    "[allow]\n" + "".join(f"{n:016x} =\n" for n in range(257)): "more than 256",
    "m\0o\0d\0e\0": "UTF-16",
    "#" * 2**20: "1 MiB",
}


@pytest.mark.parametrize("text", BAD, ids=lambda text: ascii(text[:20]))
def test_a_typo_is_named_and_changes_nothing(installed, text):
    installed.write(settings("typo"), "")
    unit = new_unit(installed, name="typo")
    enx(installed, "enable", unit)
    installed.write(settings(unit), f"[enx]\n{text}\n")
    before = snapshot(installed)
    assert BAD[text] in refusal(installed, "enable", unit, status=1)
    assert BAD[text] in enx(installed, "check", settings(unit), status=1)["files"][0]["error"]
    assert snapshot(installed) == before
    sh(installed, f"rm {settings(unit)}")


def test_check_finds_settings_that_no_unit_would_read(installed):
    enx(installed, "check")
    installed.write(settings("ngnix"), CLEAN)
    found = enx(installed, "check", status=1)["files"]
    sh(installed, f"rm {settings('ngnix')}")
    assert [entry["file"] for entry in found if not entry["valid"]] == [settings("ngnix")]


@pytest.mark.parametrize("command", ["enable", "disable", "status", "log", "check", "prepare"])
def test_an_unknown_unit_gets_the_cause_and_the_cure(installed, command):
    assert "no such unit; systemctl list" in refusal(installed, command, "ngnix", status=2)


@pytest.mark.parametrize("name", ["../nginx", "a\nb", "nginx\n", "", "a*", "x" * 300, "ssh.socket"])
def test_a_name_that_is_no_service_is_refused(installed, name):
    before = snapshot(installed)
    refusal(installed, "enable", name, status=2)
    assert snapshot(installed) == before


@pytest.mark.parametrize(
    "command", ["enable nginx", "disable nginx", "allow nginx 123456", "prepare nginx", "log"]
)
def test_a_missing_privilege_gets_the_cause_and_the_cure(installed, command):
    assert "root" in refusal(installed, *command.split(), status=2, user="nobody")


def test_what_cannot_be_protected_is_not_enabled(installed):
    static = new_unit(installed, f"ExecStart=-{MARKER}-static")
    assert "static" in refusal(installed, "enable", static, status=1)
    sh(installed, "ln -s /dev/null /etc/systemd/system/hidden.service")
    assert "masked" in refusal(installed, "enable", "hidden", status=2)
    assert "lock you out" in refusal(installed, "enable", "--require-kernel", "ssh", status=1)
    assert not any(installed.exists(drop_in(unit)) for unit in [static, "hidden", "ssh"])


def test_a_unit_whose_file_has_gone_can_be_disabled(installed):
    unit = new_unit(installed)
    enx(installed, "enable", unit)
    sh(installed, f"rm /etc/systemd/system/{unit}.service")
    assert enx(installed, "disable", unit)["changed"] and not installed.exists(drop_in(unit))
    sh(installed, f"rm {settings(unit)}")


def test_a_failed_write_leaves_nothing_half_done(installed):
    unit = new_unit(installed)
    directory = drop_in(unit).rpartition("/")[0]
    sh(installed, f"mkdir {directory}; mount -t tmpfs -o ro full {directory}")
    assert "Read-only" in refusal(installed, "enable", unit, status=1)
    assert not installed.exists(settings(unit))
