"""Under the `user` back end, each case that the module stops is stopped, or is listed here."""

import signal

import pytest
from attempts import assert_reports, assert_succeeds, attempt
from harness import REPO
from violations import NONCES, STOPPED, Case

# The threat model gives the reason for each.
NEEDS_MODULE = """
    root_in_plugin_without_map thread_root_at_entry_position thread_root_moved_down
    thread_root_in_main_thread root_of_another_thread entry_root_in_thread
    signal_frame_over_generated_code signal_frame_over_genuine_stack signal_frame_rewritten
    sigreturn_without_delivery sigreturn_twice sigreturn_from_another_place
    tables_written_by_proc_mem
""".split()
OPEN = [case for case in STOPPED if case.name in NEEDS_MODULE]
# These steal the module's answer from a gate stack. Here there is none to steal.
NO_COUNTERPART = [case for case in NONCES if case.argument == "redirect"]
# The gate's first push faults, as the program's own next one would.
FAULTS = Case("pivot_to_read_only_memory", "syscall")
# Another check comes first than with the module.
OTHER_CHECK = {"number_swapped": "nonce"}


@pytest.mark.sampled
@pytest.mark.parametrize(
    "case", [c for c in STOPPED if c not in [*OPEN, *NO_COUNTERPART, FAULTS]], ids=str
)
def test_stopped(user, case):
    made = attempt(user, case)
    assert (made.result.signal, made.marked) == (signal.SIGKILL, False), made.result
    [report] = made.result.reports
    assert report.check in OTHER_CHECK.get(case.name, STOPPED[case].check).split(), made.result


@pytest.mark.sampled
@pytest.mark.parametrize("case", NO_COUNTERPART, ids=str)
def test_there_is_no_nonce_to_steal(user, case):
    made = attempt(user, case)
    assert made.result.returncode and not made.marked, made.result


def test_a_stack_that_cannot_be_written(user):
    made = attempt(user, FAULTS)
    assert (made.result.signal, made.marked) == (signal.SIGSEGV, False)


@pytest.mark.parametrize("case", OPEN, ids=str)
def test_open(user, case):
    assert_succeeds(attempt(user, case))


def test_those_are_few_and_explained():
    assert len(OPEN) <= len(STOPPED) / 10
    threats = (REPO / "docs/threat-model.md").read_text()
    assert [name for name in NEEDS_MODULE if f"`{name}`" not in threats] == []


@pytest.mark.parametrize(
    "case",
    [
        Case("return_to_goal", "libc"),
        Case("anonymous_code"),
        Case("code_made_writable"),
        Case("entry_32_bit"),
        Case("in_vfork_child", "libc", "inside"),
    ],
    ids=str,
)
def test_audit_reports_and_carries_on(user, case):
    made = attempt(user, case, ENX_MODE="audit")
    assert (made.result.status, made.marked) == (0, True), made.result
    assert_reports(made.result, STOPPED[case], "audit")


def test_an_exemption(user):
    case = Case("wrong_callee", "libc")
    [report] = attempt(user, case).result.reports
    assert_succeeds(attempt(user, case, ENX_ALLOW=report.id))
