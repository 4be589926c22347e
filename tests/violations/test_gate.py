"""No way into the middle of the library gets a bad stack's call through."""

import pytest
from attempts import assert_succeeds, attempt
from violations import Case

GATE_FRAMES, ALL_FRAMES = "160", "4096"


def sweep(guest, case):
    assert_succeeds(attempt(guest, case, enx=False))
    made = attempt(guest, case)
    assert (made.result.status, made.marked) == (0, False), made.result
    counts = {name: int(n) for name, n in (f.split("=") for f in made.result.stdout.split())}
    assert len(made.result.reports) == counts["killed"], made.result
    return counts


@pytest.mark.parametrize("goal", ["wrapper", "libc"])
@pytest.mark.parametrize("depth", [GATE_FRAMES, pytest.param(ALL_FRAMES, marks=pytest.mark.full)])
def test_entering_at_each_instruction(guest, goal, depth):
    counts = sweep(guest, Case("gate_halfway", goal, depth))
    assert counts["killed"] == counts["entries"] > 20


@pytest.mark.parametrize("name", ["library_syscall", "library_update"])
def test_using_the_librarys_system_calls(guest, name):
    assert sweep(guest, Case(name))["killed"] >= 3
