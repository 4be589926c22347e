"""What compilers, linkers and the loader really make needs no setting."""

import pytest
from unusual import HERE, run, sees_every_call

pytestmark = pytest.mark.sampled

BUILDS = ["large-model", "inline-retpoline", "split-stack", "split-stack-bfd", "text-relocations"]
SYNCFS = 306


@pytest.mark.parametrize("build", BUILDS)
def test_it_runs_and_its_whole_stack_is_checked(debian, build):
    run(debian, f"built-{build} work").passes()
    run(debian, f"built-{build} damage_far_frame", enx=False).passes()
    run(debian, f"built-{build} damage_far_frame").dies("no-call")


@pytest.mark.parametrize(
    "command", ["built-text-relocations own_call{}", "built-lazy plugin_call{} relocated.so"]
)
def test_only_the_loader_may_write_to_code(debian, command):
    run(debian, command.format("")).passes()
    run(debian, command.format("_after_writing"), enx=False).passes()
    written = run(debian, command.format("_after_writing"))
    if sees_every_call(debian):
        written.dies("untrusted-code")
    else:
        written.passes()


def test_an_auditor_that_sees_functions_return(debian):
    audit = {"LD_AUDIT": HERE / "auditor.so"}
    assert run(debian, "built-lazy work", **audit).passes().stdout == "creat"
    run(debian, "built-lazy damage_far_frame", **audit).dies("no-call")
    run(debian, "hooks got_slot", **audit).dies("wrong-callee")


def test_call_numbers_in_a_table(debian):
    run(debian, "built-lazy numbers_from_table").passes()
    run(debian, "built-lazy numbers_from_stack").passes()
    run(debian, f"built-lazy number_from_outside {SYNCFS}", enx=False).passes()
    if sees_every_call(debian):
        run(debian, f"built-lazy number_from_outside {SYNCFS}").dies("not-in-table")
