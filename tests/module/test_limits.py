"""No process makes the module spend time or memory without bound."""

import signal

import pytest
from harness import PROGRAMS
from module import eventually

LIMITS = PROGRAMS / "module/limits"
CGROUPS = "/sys/fs/cgroup"


def test_seals_that_would_take_long_to_look_through_count_as_broken(guest):
    result = guest.run([LIMITS, "seals_times_mappings"], user="nobody")
    assert (result.signal, result.stdout) == (signal.SIGKILL, ""), result
    assert [report.reason for report in result.kernel_reports] == ["sealed"]


def test_a_cgroups_limit_bounds_what_its_processes_hand_over(guest):
    group = f"{CGROUPS}/hoard"
    guest.run(f"echo +memory >{CGROUPS}/cgroup.subtree_control; mkdir {group}").check()
    try:
        result = guest.run([LIMITS, "memory_past_the_limit"], env={"GROUP": group})
    finally:
        eventually(lambda: guest.run(["rmdir", group]).status, 0)
    kilobytes, refused = map(int, result.check().stdout.split())
    assert refused and kilobytes < 1024


@pytest.mark.parametrize("case", ["report_that_spins", "report_that_blocks"])
def test_a_report_that_never_ends_does_not_save_the_process(guest, case):
    result = guest.run([LIMITS, case], user="nobody", timeout=60)
    assert (result.signal, result.stdout) == (signal.SIGKILL, ""), result


def test_a_report_that_blocks_does_not_hang_an_audited_process(guest):
    result = guest.run([LIMITS, "audit_report_that_blocks"], user="nobody", timeout=60)
    assert (result.status, result.stdout) == (0, "carried on\n"), result


def test_a_thread_waits_its_turn_for_a_gate_stack(guest):
    result = guest.run([LIMITS, "gate_stacks_all_taken"], user="nobody", timeout=60)
    assert result.check().stdout == "2\n"


def test_enrolment_while_the_executable_is_replaced(guest):
    guest.run([LIMITS, "executable_replaced"], cwd=guest.tmpdir()).check()
