"""The program can tell no difference."""

import pytest
from harness import LIBENX
from unusual import learn, run, sees_every_call, status

pytestmark = pytest.mark.sampled

LIBC = "/lib/x86_64-linux-gnu/libc.so.6"
LOADER = "/lib64/ld-linux-x86-64.so.2"


@pytest.mark.parametrize(
    "case",
    ["lock_all plugin.so", "lock_too_much", "bad_environment", "overrun_into_hole plugin.so"],
)
def test_same_result(debian, case):
    run(debian, f"ordinary {case}", enx=False).passes()
    assert not run(debian, f"ordinary {case}", ENX_CHILDREN="all").passes().stderr
    assert status(debian, f"ordinary {case}")["backend"] == debian.backend


def test_setjmp_in_a_handler_is_not_learned_as_a_switch(debian):
    profile, _ = learn(debian, "ordinary setjmp_in_handler")
    assert "object ordinary" in debian.read(profile)
    assert "switch-stacks" not in debian.read(profile)
    run(debian, "ordinary setjmp_in_handler", ENX_PROFILE=profile).passes()


def test_a_range_that_runs_into_a_map_fails_and_one_that_aims_at_it_is_fatal(debian):
    if sees_every_call(debian):
        run(debian, "ordinary overrun_into_map").passes()
        run(debian, "ordinary discard_map").dies("sealed")
    else:
        run(debian, "ordinary discard_map").passes()


@pytest.mark.parametrize("children", ["inherit", "all"])
def test_a_chroot_without_the_library_is_quiet(debian, children):
    tree = debian.tmpdir()
    debian.run(["cp", "--parents", "-L", "/bin/sh", LIBC, LOADER, tree]).check()
    command = f"ordinary start_in_chroot {tree}"
    result = run(debian, command, ENX_CHILDREN=children).passes()
    assert (result.stdout.split(), result.stdout.count("\n"), result.stderr) == ([], 3, "")

    debian.run(["cp", "--parents", LIBENX, tree]).check()
    result = run(debian, command, ENX_CHILDREN=children).passes()
    assert result.stdout.split() == [str(LIBENX)] * 3
