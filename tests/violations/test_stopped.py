"""Each case makes its marker without enx, and dies first with it."""

import pytest
from attempts import VIOLATE, assert_stopped, assert_succeeds, attempt
from violations import CONTEXTS, NONCES, OPEN, STOPPED, Case

ELSEWHERE = """
    gate_halfway library_syscall library_update save_stack stack_of_another_run genuine
    io_uring_between_commands in_generated_code in_home_made_stack calls_after_userfaultfd
""".split()


def test_every_case_is_in_use(host):
    listed = {case.name for case in [*STOPPED, *OPEN]} | set(ELSEWHERE)
    assert set(host.run([VIOLATE]).check().stdout.split()) == listed


@pytest.mark.sampled
@pytest.mark.parametrize("case", STOPPED, ids=str)
def test_with_module(guest, case):
    assert_succeeds(attempt(guest, case, enx=False))
    made = attempt(guest, case)
    assert_stopped(made, STOPPED[case])
    if case in NONCES:
        assert made.result.stdout == "held\n"


@pytest.mark.parametrize("case", [c for c in STOPPED if not STOPPED[c].needs_module], ids=str)
def test_without_module(host, case):
    assert_succeeds(attempt(host, case, enx=False))
    assert_stopped(attempt(host, case), STOPPED[case])


@pytest.mark.parametrize("name", sorted({case.name for case in CONTEXTS}))
def test_context_alone_is_no_violation(machine, name):
    assert_succeeds(attempt(machine, Case(name, "wrapper", "nowhere")))


def test_a_stall_on_userfaultfd_leaves_the_fast_paths_on(guest):
    """Or the nonces' cases would try the full check alone."""

    def checked_in_full(calls):
        before = guest.counters()["checked_in_full"]
        assert_succeeds(attempt(guest, Case("calls_after_userfaultfd", argument=str(calls))))
        return guest.counters()["checked_in_full"] - before

    checked_in_full(0)
    assert checked_in_full(1000) - checked_in_full(0) < 100
