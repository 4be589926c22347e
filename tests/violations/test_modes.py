"""Audit mode, dropped checks, ENX_JIT=1 and io_uring."""

import pytest
from attempts import assert_reports, assert_stopped, assert_succeeds, attempt
from harness import ENX
from violations import BOTH_WAYS, STOPPED, Case, Stop

RETURN = Case("return_to_goal")
PAST_WRAPPER = Case("return_to_goal", "libc")
INJECTED = Case("anonymous_code")
AUDITED = [
    RETURN,
    PAST_WRAPPER,
    INJECTED,
    Case("return_address", "trap", "heap"),
    Case("in_vfork_child", "libc", "inside"),
    Case("signal_frame_over_generated_code"),
    Case("sigreturn_without_delivery"),
    Case("code_made_writable"),
    Case("proc_mem_pwrite"),
    Case("entry_32_bit"),
    Case("entry_x32"),
    Case("tables_made_writable", argument="settings"),
    Case("io_uring_set_up"),
]
GENERATED = ["in_generated_code", "in_home_made_stack"]


def assert_audited(made, stop):
    assert (made.result.status, made.marked) == (0, True), made.result
    assert_reports(made.result, stop, "audit")
    assert {report.action for report in made.result.reports} == {"audit"}


@pytest.mark.parametrize("case", AUDITED, ids=str)
def test_audit_reports_and_carries_on(guest, case):
    assert_audited(attempt(guest, case, ENX_MODE="audit"), STOPPED[case])


@pytest.mark.sampled
@pytest.mark.parametrize("case", [*AUDITED, Case("pivot_to_read_only_memory", "syscall")], ids=str)
def test_the_cures_that_reports_name_let_it_pass(guest, case):
    cures = {}
    while (made := attempt(guest, case, **cures)).result.reports:
        name, value = made.result.reports[0].cure.split("=")
        assert name != "ENX_AUDIT" and value not in cures.get(name, ""), made.result
        cures[name] = f"{cures.get(name, '')} {value}"
    assert cures and made.marked, made.result


def test_audit_without_module(host):
    assert_audited(attempt(host, RETURN, ENX_MODE="audit"), STOPPED[RETURN])


@pytest.mark.parametrize(
    ("relaxed", "other"), [(PAST_WRAPPER, INJECTED), (INJECTED, RETURN)], ids=str
)
def test_relaxing_one_check_leaves_the_other(guest, relaxed, other):
    check = STOPPED[relaxed].check
    assert_audited(attempt(guest, relaxed, ENX_AUDIT=check), STOPPED[relaxed])
    assert_stopped(attempt(guest, other, ENX_AUDIT=check), STOPPED[other])
    assert_succeeds(attempt(guest, relaxed, ENX_CHECKS=f"-{check}"))
    assert_stopped(attempt(guest, other, ENX_CHECKS=f"-{check}"), STOPPED[other])


@pytest.mark.parametrize("name", GENERATED)
def test_report_names_the_jit_setting(machine, name):
    case = Case(name, argument="nowhere")
    made = attempt(machine, case)
    assert_stopped(made, Stop("stack"))
    assert made.result.reports[0].hint == "ENX_JIT=1"
    assert_succeeds(attempt(machine, case, ENX_JIT="1"))


@pytest.mark.parametrize("name", GENERATED)
def test_jit_passes_the_redirect_path(guest, name):
    assert_succeeds(attempt(guest, Case(name, "libc", "nowhere"), ENX_JIT="1"))


NATIVE_FAULTS = {
    Case("return_to_goal"): "no-call",
    Case("far_no_call"): "no-call",
    Case("far_zero"): "unknown-code",
    Case("far_wrong_callee"): "wrong-callee",
    Case("got_slot"): "wrong-callee",
    Case("entry_root_moved_down"): "false-root",
    Case("in_generated_code", argument="inside"): "no-call",
    Case("in_generated_code", argument="callee"): "wrong-callee",
    Case("in_home_made_stack", argument="callee"): "wrong-callee",
}


@pytest.mark.parametrize("case", NATIVE_FAULTS, ids=str)
def test_jit_still_checks_native_frames(machine, case):
    for goal in BOTH_WAYS if machine.has_module else ["wrapper"]:
        made = attempt(machine, Case(case.name, goal, case.argument), ENX_JIT="1")
        assert_stopped(made, Stop("stack", NATIVE_FAULTS[case]))
        assert "hint" not in made.result.reports[0]


@pytest.mark.parametrize(
    "case", [INJECTED, Case("function_pointer", "trap", "heap"), Case("memfd_shared")], ids=str
)
def test_jit_allows_no_system_call_from_generated_code(guest, case):
    assert_stopped(attempt(guest, case, ENX_JIT="1"), STOPPED[case])


def test_walk_refuses_generated_code_by_itself(guest):
    made = attempt(guest, Case("genuine", "trap"), ENX_JIT="1", ENX_CHECKS="-origin")
    assert_stopped(made, Stop("stack", "unknown-code"))


def test_io_uring_reduces_protection(guest):
    guest.analyse("sh", ENX)
    case = Case("io_uring_between_commands", argument=f"{ENX} status $PPID")
    before, after = attempt(guest, case).result.check().stdout.splitlines()
    assert "state=full" in before.split()
    assert {"state=reduced", "reasons=io-uring"} <= set(after.split())
