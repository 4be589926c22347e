"""The module's fast paths and its full check, given the same calls, do the same with each."""

import signal

import pytest
from harness import PROGRAMS, SEED
from module import quiet_console


def transcript(guest, way, count):
    before = guest.counters()["checked_in_full"]
    result = guest.run([PROGRAMS / "module/fastpath", way, SEED, count], timeout=900)
    assert result.status == 0, result
    return result.stdout.splitlines(), guest.counters()["checked_in_full"] - before


@pytest.mark.parametrize("count", [300, pytest.param(5000, marks=pytest.mark.full)])
def test_a_fast_path_never_passes_what_the_full_check_refuses(guest, count):
    with quiet_console(guest):
        short, checked = transcript(guest, "short", count)
        full, all_checked = transcript(guest, "full", count)
    guest.wait_out_log_limit()
    assert short == full
    calls = sum(line.count(" ") for line in full)
    killed = sum(line.startswith("killed") for line in full)
    assert all_checked - checked > calls / 2 > 4 * count, "the fast paths took most calls"
    assert count / 2 < killed < count


def test_a_new_seal_holds_where_a_call_has_just_passed(guest):
    result = guest.run([PROGRAMS / "module/late-seal"])
    assert (result.stdout, result.signal) == ("passed\n", signal.SIGKILL), result
    assert [report.reason for report in result.kernel_reports] == ["sealed"], result
