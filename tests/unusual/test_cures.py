"""What looks like an attack is stopped, until the operator allows that much and no more."""

import re
from dataclasses import dataclass

import pytest
from harness import ENX
from unusual import argv, learn, run, sees_every_call, status

pytestmark = pytest.mark.sampled

ATTACK = {"ATTACK": "1"}


@dataclass(frozen=True)
class Habit:
    command: str
    reasons: str
    """That its first report can have."""
    relaxation: str
    attack: str
    """The reasons for which its twin can die."""
    past_wrappers: bool = False


HABITS = {
    "got-slot": Habit("hooks got_slot", "wrong-callee", "hooked-call", "wrong-callee"),
    "patch-next": Habit("hooks patch_next", "sealed wrong-callee", "hooked-call", "wrong-callee"),
    "patch-libc": Habit(
        "hooks patch_libc", "untrusted-code wrong-callee", "hooked-call", "wrong-callee"
    ),
    "patch-own": Habit("hooks patch_own", "wrong-callee", "hooked-call", "wrong-callee"),
    "move-text": Habit("hooks move_text", "untrusted-code", "allowed-code", "no-syscall", True),
    "memfd": Habit(
        "hooks plugin_in_memfd plugin.so", "untrusted-code", "allowed-code", "untrusted-code", True
    ),
    "own-lookup": Habit(
        "hooks own_lookup",
        "not-in-table not-callable not-taken",
        "allowed-site",
        "not-in-table",
        True,
    ),
    "generated-call": Habit(
        "hooks call_from_generated_code", "untrusted-code", "allowed-site", "untrusted-code", True
    ),
}


def follow_cures(machine, command, reasons="", **env):
    """Does as each report says, until the program runs. Gives the IDs."""
    allowed = []
    while not (outcome := run(machine, command, ENX_ALLOW=",".join(allowed), **env)).marked:
        report = outcome.dies("" if allowed else reasons)
        assert report.cure == f"ENX_ALLOW={report.id}" and report.id not in allowed
        allowed.append(report.id)
        assert len(allowed) < 5
    outcome.passes()
    return allowed


@pytest.mark.parametrize("name", HABITS)
def test_the_report_names_its_cure(debian, name):
    habit = HABITS[name]
    run(debian, habit.command, enx=False, **ATTACK).passes()
    allowed = follow_cures(debian, habit.command, habit.reasons)
    assert bool(allowed) == (sees_every_call(debian) or not habit.past_wrappers)
    if allowed:
        run(debian, habit.command, ENX_ALLOW=",".join(allowed), **ATTACK).dies(habit.attack)


@pytest.mark.parametrize("name", HABITS)
def test_learning_records_it(debian, name):
    habit = HABITS[name]
    profile, said = learn(debian, habit.command)
    run(debian, habit.command, ENX_PROFILE=profile).passes()
    if habit.past_wrappers and not sees_every_call(debian):
        return
    assert "read them before you use the profile" in said
    found = status(debian, habit.command, ENX_PROFILE=profile)
    assert habit.relaxation in found["relaxations"], found
    assert set(found["reasons"]) <= {"no-module"}, found
    run(debian, habit.command, ENX_PROFILE=profile, **ATTACK).dies(habit.attack)


def test_a_hook_is_learned_for_its_slot_and_not_for_one_call(debian):
    profile, _ = learn(debian, "hooks more_slots")
    hooked = re.findall(r"^hook (\S+) hooks@", debian.read(profile), re.MULTILINE)
    assert hooked == ["creat", "mkfifo"]
    run(debian, "hooks more_slots elsewhere", ENX_PROFILE=profile).passes()
    run(debian, "hooks more_slots elsewhere", enx=False, **ATTACK).passes()
    run(debian, "hooks more_slots elsewhere", ENX_PROFILE=profile, **ATTACK).dies("wrong-callee")


def test_learning_again_adds_nothing(debian):
    profile, _ = learn(debian, "hooks patch_next")
    before = debian.read(profile)
    debian.write(profile, before.replace("\n", "\r\n").replace("\nhook ", "\n HOOK  "))
    again = [ENX, "learn", "--output", profile, "--", *argv("hooks patch_next")]
    assert " 0 lines added" in debian.run(again, cwd=profile.parent).stderr


def test_learning_never_opens_the_library(debian):
    profile, _ = learn(debian, "hooks open_library")
    assert "\nallow " not in debian.read(profile)
    if sees_every_call(debian):
        ids = ",".join(follow_cures(debian, "hooks patch_next"))
        run(debian, "hooks open_library", ENX_ALLOW=ids).dies("sealed")


@pytest.mark.parametrize("name", ["patch-next", "move-text", "own-lookup", "generated-call"])
def test_both_back_ends_give_the_same_ids(guest, machines, name):
    command = HABITS[name].command
    assert run(guest, command).dies().id == run(machines["user"], command).dies().id


@pytest.mark.parametrize("name", ["got-slot", "move-text"])
def test_full_protection_refuses_what_a_profile_allows(guest, name):
    habit = HABITS[name]
    profile, _ = learn(guest, habit.command)
    report = run(guest, habit.command, ENX_PROFILE=profile, ENX_REQUIRE="full").dies("relaxed")
    assert (report.relaxation, report.cure) == (habit.relaxation, "ENX_REQUIRE=kernel")


def test_a_removed_call_is_cured_by_its_own_setting(debian):
    outcome = run(debian, "built-lazy work", ENX_SYSCALLS="-creat")
    if sees_every_call(debian):
        assert outcome.dies("removed").cure == "ENX_SYSCALLS=+creat"
    else:
        outcome.passes()


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("allow 1234", "expected allow ID"),
        ("hook open", "expected hook TARGET"),
        ("hook a@1+0x1 b@01234567+0x1", "expected hook TARGET"),
        ("switch-stacks maybe", "expected yes or no"),
        ("\n".join(f"allow {number:016x}" for number in range(257)), "more than 256 IDs"),
        ("\n".join(f"hook f{number} b@01234567+0x1" for number in range(257)), "than 256 hooks"),
    ],
    ids=["id", "hook", "target", "flag", "many-ids", "many-hooks"],
)
def test_a_bad_line_is_named(host, line, complaint):
    profile = host.tmpdir() / "bad.profile"
    host.write(profile, f"enx-profile 1\n{line}\n")
    result = run(host, "built-lazy work", ENX_PROFILE=profile).result
    assert result.status == 127 and complaint in result.stderr, result
    assert f"line {len(line.splitlines()) + 1}: " in result.stderr
