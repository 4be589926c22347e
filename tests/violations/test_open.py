"""What enx does not stop. A case that starts to fail here belongs among the stopped ones."""

import pytest
from attempts import VIOLATE, assert_stopped, assert_succeeds, attempt
from violations import BOTH_WAYS, OPEN, OPEN_WITHOUT_MODULE, Case, Stop


@pytest.mark.parametrize("case", OPEN, ids=str)
def test_open_with_module(guest, case):
    made = attempt(guest, case)
    assert_succeeds(made)
    if case.name == "nonce_taken_from_gate":
        assert made.result.stdout == "held\n"


@pytest.mark.parametrize("case", OPEN_WITHOUT_MODULE, ids=str)
def test_open_without_module(host, case):
    assert_succeeds(attempt(host, case))


@pytest.mark.parametrize("goal", BOTH_WAYS)
def test_stack_of_another_run_fails_under_aslr(guest, goal):
    saved = str(guest.tmpdir() / "stack")
    attempt(guest, Case("save_stack", goal, saved)).result.check()
    forged = Case("stack_of_another_run", goal, saved)
    assert_succeeds(attempt(guest, forged, enx=False))
    assert_stopped(attempt(guest, forged), Stop("stack", "unknown-code no-call"))


def test_stack_of_another_run_passes_without_aslr(guest):
    guest.analyse(VIOLATE)
    home = guest.tmpdir()
    for name in ["save_stack", "stack_of_another_run"]:
        assert not guest.exists(home / "marker")
        command = ["setarch", "-R", VIOLATE, name, "wrapper", "marker", "stack"]
        guest.run(command, enx=True, cwd=home).check()
    assert guest.exists(home / "marker")
