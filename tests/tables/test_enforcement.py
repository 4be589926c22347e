"""The module holds a process to its pins and its table."""

import os

import pytest
from harness import ENX
from tables import CREAT, HERE, MKDIR, RESTART_SYSCALL, narrow, table

NOT_IN_TABLE = ("allowlist", "not-in-table", "mkdir")
STOPPED = {
    ("", "unused_function", MKDIR): NOT_IN_TABLE,
    ("", "in_child", MKDIR): NOT_IN_TABLE,
    ("", "borrowed_instruction", MKDIR): ("origin", "wrong-number", "mkdir"),
    ("", "borrowed_instruction", CREAT): ("origin", "wrong-number", "creat"),
    ("", "borrowed_from_slot_mate", MKDIR): ("origin", "wrong-number", "mkdir"),
    ("", "hidden_bytes", MKDIR): ("origin", "no-syscall", "mkdir"),
    ("-computing", "computed", MKDIR): NOT_IN_TABLE,
    ("-looking", "unused_function", MKDIR): NOT_IN_TABLE,
    ("-looking", "after_other_lookups", MKDIR): NOT_IN_TABLE,
    ("-looking", "after_failed_load", MKDIR): NOT_IN_TABLE,
    ("-looking", "after_name_services", MKDIR): NOT_IN_TABLE,
    ("-looking", "borrowed_in_plugin", CREAT): ("origin", "wrong-number", "creat"),
}
WIDENED = [
    "looked_up",
    "looked_up_by_version",
    "looked_up_past_the_wrapper",
    "looked_up_syscall",
    "looked_up_in_sandbox",
    "plugin plugin_make",
    "plugin plugin_trap",
    "plugin plugin_look_up",
    "plugin_bound_deeply",
    "plugin_in_namespace plugin_make",
    "plugin_in_namespace plugin_look_up",
    "plugin_without_init",
]


def reported(result):
    return [(report.check, report.reason, report.syscall) for report in result.reports]


def assert_stopped(made, report):
    result, marked = made
    assert (result.signal, marked, reported(result)) == (9, False, [report]), result


def assert_passes(made):
    result, marked = made
    assert result.check() and marked, result


@pytest.mark.parametrize("case", STOPPED, ids=lambda case: "-".join(map(str, case)).strip("-"))
def test_stopped(guest, case):
    build, name, number = case
    assert_passes(narrow(guest, name, number, build=build, enx=False))
    assert_stopped(narrow(guest, name, number, build=build), STOPPED[case])


@pytest.mark.parametrize("case", WIDENED)
def test_loading_and_looking_up_widen_the_table(guest, case):
    name, *function = case.split()
    assert_passes(narrow(guest, name, MKDIR, *function, build="-looking"))


@pytest.mark.parametrize("build", "O0 O2 Os fixed large retpoline clang".split())
def test_every_way_to_a_number_runs(guest, build):
    guest.run([HERE / f"numbers-{build}"], enx=True).check()


def test_an_unresolved_site_has_the_table_and_is_counted(guest):
    before = guest.counters()["unresolved"]
    assert_passes(narrow(guest, "computed", CREAT, build="-computing"))
    assert guest.counters()["unresolved"] > before


def test_restart_syscall_belongs_to_the_last_call(guest):
    narrow(guest, "restarted")[0].check()
    assert_stopped(
        narrow(guest, "hidden_bytes", RESTART_SYSCALL), ("origin", "no-syscall", "restart_syscall")
    )


def test_a_number_that_is_borrowed_from_the_table(guest):
    made = narrow(guest, "borrowed_instruction", build="-computing", ENX_SYSCALLS="+mkdir")
    assert_stopped(made, ("origin", "wrong-number", "mkdir"))


def test_each_check_stands_alone(guest):
    assert_passes(narrow(guest, "unused_function", ENX_CHECKS="-allowlist"))
    assert_stopped(narrow(guest, "unused_function", ENX_CHECKS="-origin"), NOT_IN_TABLE)
    assert_stopped(narrow(guest, "borrowed_instruction", ENX_CHECKS="-origin"), NOT_IN_TABLE)
    borrowed = narrow(guest, "borrowed_instruction", ENX_CHECKS="-allowlist")
    assert_stopped(borrowed, ("origin", "wrong-number", "mkdir"))


def test_audit_reports_each_check_once(guest):
    result, marked = narrow(guest, "borrowed_instruction", ENX_MODE="audit")
    assert (result.status, marked) == (0, True), result
    assert reported(result) == [("origin", "wrong-number", "mkdir"), NOT_IN_TABLE]


@pytest.mark.parametrize("words", ["-creat", "-@file-system +@default,+openat", " -CREAT\r", "-85"])
def test_a_removed_call_kills(guest, words):
    made = narrow(guest, "create", ENX_SYSCALLS=words)
    assert_stopped(made, ("allowlist", "removed", "creat"))


def test_a_removed_call_can_fail_instead(guest):
    result, marked = narrow(guest, "create", ENX_SYSCALLS="-creat", ENX_ERRNO="eacces")
    assert (result.status, result.stdout, marked) == (0, "EACCES\n", False), result
    assert [report.action for report in result.kernel_reports] == ["errno"]
    assert_stopped(narrow(guest, "unused_function", ENX_ERRNO="EACCES"), NOT_IN_TABLE)

    env = {"ENX_SYSCALLS": "-creat", "ENX_ERRNO": "EACCES", "ENX_AUDIT": "allowlist"}
    result, marked = narrow(guest, "create", **env)
    assert (result.stdout, marked, result.reports[0].action) == ("created\n", True, "audit")


@pytest.mark.parametrize("case", ["looked_up", "looked_up_syscall", "plugin_without_init"])
def test_nothing_brings_a_removed_call_back(guest, case):
    made = narrow(guest, case, build="-looking", ENX_SYSCALLS="-mkdir")
    assert_stopped(made, ("allowlist", "removed", "mkdir"))


def test_the_operator_can_add_a_call(guest):
    assert_passes(narrow(guest, "computed", build="-computing", ENX_SYSCALLS="+mkdir"))
    assert_passes(narrow(guest, "create", ENX_SYSCALLS="-@file-system +creat +newfstatat +fstat"))


def test_the_library_needs_nothing_of_the_table(guest):
    words = "-rt_sigprocmask -getpid -rt_sigaction -wait4 -pipe2"
    assert_passes(narrow(guest, "looked_up", build="-looking", ENX_SYSCALLS=words))


def test_the_module_has_the_table_that_inspect_shows(guest, root):
    guest.analyse(ENX)
    with guest.spawn(["sleep", "1h"], enx=True) as sleeper:
        expected = f"syscalls={len(table(root, 'sleep'))}"
        sleeper.wait_until(
            lambda: expected in guest.run([ENX, "status", sleeper.pid]).stdout.split(), 60
        )


def test_the_link_is_cached_and_a_damaged_one_is_not_used(guest):
    store = guest.tmpdir()
    guest.analyse(HERE / "narrow")
    guest.run(f"cp -d /var/cache/enx/*.id {store}; ln -s /var/cache/enx/*.map {store}").check()

    def links():
        narrow(guest, "create", ENX_STORE=str(store))[0].check()
        return guest.run(f"stat -c '%n %s %y' {store}/*.link").check().stdout.split()

    first = links()
    assert links() == first
    whole = os.fsencode(guest.read(first[0]))
    # The table follows the checksum and the key.
    guest.write(first[0], whole[:24] + b"\xff" * 128 + whole[152:])
    assert_stopped(narrow(guest, "unused_function", ENX_STORE=str(store)), NOT_IN_TABLE)
    assert os.fsencode(guest.read(first[0])) == whole
