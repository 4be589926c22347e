"""The `user` back end: its layers, each alone, and what it leaves to other programs."""

import json
import signal
from contextlib import contextmanager

import pytest
from harness import ENX, LIBENX, PROGRAMS

CASES = PROGRAMS / "user/cases"
DENY = PROGRAMS / "user/deny"
VIOLATE = PROGRAMS / "violations/violate"
INNOCENT = """
    own_sigsys_handler masks_read_back bad_pointers handler_under_sigsuspend threads_and_children
""".split()
# What a sandbox refuses, and the layers that are then lost. Any sandbox costs the seals.
SANDBOXES = {
    "dispatch": ["dispatch", "seals"],
    "filters": ["filter", "seals"],
    "writable-code,memory-file": ["patches", "seals"],
}


def confined(denied, *command):
    return {"command": [DENY, denied, *command], "env": {"FOR_COMMAND": f"LD_PRELOAD={LIBENX}"}}


@contextmanager
def staying(machine, command, **options):
    machine.analyse(CASES, LIBENX)
    with machine.spawn(command, **options) as process:
        process.wait_until(lambda: process.poll().stdout)
        yield json.loads(machine.run([ENX, "status", "--json", process.pid]).stdout), process.pid


def has_mseal(machine):
    return machine.run([CASES, "kernel_has_mseal"]).status == 0


def test_it_is_the_default(user):
    with staying(user, [CASES, "stay"], enx=True, env={"ENX_BACKEND": None}) as (found, _):
        assert (found["backend"], found["state"], found["reasons"]) == (
            "user",
            "reduced",
            ["no-module"],
        )
        assert found["denied"] == ([] if has_mseal(user) else ["seals"])
        assert 40 < found["syscalls"] < 100


def test_the_module_comes_first_and_can_be_declined(guest):
    for choice, expected in {"auto": "module", " User\r": "user", "wrappers": "wrappers"}.items():
        env = {"ENX_BACKEND": choice, "ENX_REQUIRE": None}
        with staying(guest, [CASES, "stay"], enx=True, env=env) as (found, _):
            assert (found["backend"], found["state"] == "full") == (expected, expected == "module")


@pytest.mark.parametrize(
    ("env", "words"),
    [
        ({"ENX_BACKEND": "kernel"}, "expected auto, module, user or wrappers"),
        ({"ENX_BACKEND": "module"}, "not loaded"),
        ({"ENX_BACKEND": "wrappers", "ENX_REQUIRE": "user"}, "stronger"),
        ({"ENX_NO_NEW_PRIVS": "2"}, "expected yes or no"),
    ],
)
def test_a_wish_that_cannot_be_met(user, env, words):
    result = user.run(["true"], enx=True, env=env)
    assert result.status == 127 and words in result.stderr


@pytest.mark.parametrize("asked", ["0", "1"])
def test_no_new_privs_only_if_asked(user, asked):
    options = {"enx": True, "user": "nobody", "env": {"ENX_NO_NEW_PRIVS": asked}}
    with staying(user, [CASES, "stay"], **options) as (found, pid):
        assert f"NoNewPrivs:\t{asked}" in user.read(f"/proc/{pid}/status")
        assert ("filter" in found["denied"]) == (asked == "0")


def test_a_setuid_child_keeps_its_rights(user):
    home = user.tmpdir()
    user.run("cp /usr/bin/id . && chmod u+s id", cwd=home).check()
    user.analyse("sh")
    assert user.run("./id -u; true", enx=True, user="nobody", cwd=home).check().stdout == "0\n"


@pytest.mark.parametrize("child", ["marker-static", "marker-musl", "marker"])
def test_a_child_that_is_not_protected(user, child):
    """Without ASLR its code lies where its parent's did, and it inherits the filter."""
    home = user.tmpdir()
    command = ["setarch", "-R", "sh", "-c", f"LD_PRELOAD= {PROGRAMS}/service/{child} marker; true"]
    user.run(command, enx=True, cwd=home).check()
    assert user.exists(home / "marker")


def test_filters_do_not_pile_up_without_end(user):
    result = user.run([*["env"] * 40, "grep", "Seccomp_filters", "/proc/self/status"], enx=True)
    assert result.check().stdout.split()[1] == "16"


def test_the_filters_of_a_hardened_unit_do_not_count(user):
    sandboxes = [DENY, "memory-file"] * 30
    command = [*sandboxes, "env", f"LD_PRELOAD={LIBENX}", CASES, "stay"]
    with staying(user, command) as (found, pid):
        assert "Seccomp_filters:\t31" in user.read(f"/proc/{pid}/status")
        assert found["denied"] == ["seals"]


@pytest.mark.parametrize("case", [*INNOCENT, "secret_is_not_in_memory"])
def test_innocent(user, case):
    assert user.run([CASES, case], enx=True).check().stdout == "done\n"


def test_sigsys_still_kills_by_default(user):
    assert user.run([CASES, "default_sigsys"], enx=True).signal == signal.SIGSYS


@pytest.mark.parametrize(
    ("case", "reason"),
    [
        ("borrow_routed_instruction", "no-secret"),
        ("borrow_for_call_outside_table", "no-secret"),
        ("turn_dispatch_off", "untrusted-code"),
        ("turn_dispatch_off_by_routed_instruction", "no-secret"),
        ("inject_with_own_handler", "untrusted-code"),
    ],
)
def test_stopped(user, case, reason):
    home = user.tmpdir()
    result = user.run([CASES, case], enx=True, cwd=home)
    assert (result.signal, user.exists(home / "marker")) == (signal.SIGKILL, False), result
    assert [report.reason for report in result.reports] == [reason]


def test_the_filter_knows_each_guarded_call(user):
    result = user.run([CASES, "borrow_for_each_guarded_call"], enx=True)
    assert (result.status, result.stdout) == (0, "done\n"), result
    assert len(result.reports) > 40 and {each.reason for each in result.reports} == {"no-secret"}


def test_without_the_filter_its_own_instruction_can_be_borrowed(user):
    home = user.tmpdir()
    user.run(**confined("filters", CASES, "borrow_routed_instruction"), cwd=home).check()
    assert user.exists(home / "marker")


@pytest.mark.parametrize("denied", SANDBOXES)
def test_the_other_layers_stay(user, denied):
    with staying(user, **confined(denied, CASES, "stay")) as (found, _):
        assert (found["backend"], found["denied"]) == ("user", SANDBOXES[denied])
    for case in INNOCENT:
        assert user.run(**confined(denied, CASES, case)).check().stdout == "done\n"
    home = user.tmpdir()
    result = user.run(**confined(denied, VIOLATE, "return_to_goal", "libc", home / "marker"))
    assert (result.signal, user.exists(home / "marker")) == (signal.SIGKILL, False), result


def test_a_thread_without_dispatch_is_shown(user):
    with staying(user, [CASES, "stay_after_thread_under_own_filter"], enx=True) as (found, _):
        assert "no-dispatch" in found["reasons"] and found["relaxed_no_dispatch"] == 1


def test_requiring_it_needs_dispatch(user):
    options = confined("dispatch", "true")
    options["env"]["ENX_REQUIRE"] = "user"
    result = user.run(**options)
    assert result.status == 127 and "Syscall User Dispatch" in result.stderr


@pytest.mark.parametrize("denied", ["nothing", "writable-code,memory-file"])
def test_patched_sites_need_no_signal(user, denied):
    home = user.tmpdir()
    options = confined(denied, CASES, "threads_and_children")
    options["command"] = ["strace", "-f", "-e", "trace=none", "-o", "trace", *options["command"]]
    user.analyse(CASES, LIBENX, "sh")
    user.run(**options, cwd=home).check()
    assert ("SIGSYS" in user.read(home / "trace")) == (denied != "nothing")
