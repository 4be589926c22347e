"""ENX_SWITCH_STACKS=1 covers each way of switching stacks, and less than ENX_JIT=1."""

import pytest
from harness import ENX
from unusual import HERE, argv, learn, run, status

pytestmark = pytest.mark.sampled

SWITCH = {"ENX_SWITCH_STACKS": "1"}
WAYS = [
    "slices slices",
    "switches fiber",
    "switches on_top_of_another",
    "switches in_signal_stack",
    "switches in_signal_stack jumps_out",
    "switches out_of_clone_child",
    "switches into_clone_child",
    "switches preempted_and_moved",
    "switches injected_call",
    "switches injected_call after_a_call",
]
# Only the module knows where a thread's stack must end.
SEEN_BY_MODULE = {"switches out_of_clone_child", "switches into_clone_child"}
ATTACKS = {
    "swap_slot": "wrong-callee",
    "swap_slot_in_fiber": "wrong-callee",
    "false_return_address": "no-call",
}


@pytest.mark.parametrize("way", WAYS)
def test_the_report_names_the_setting_that_cures_it(debian, way):
    run(debian, way, enx=False).passes()
    if debian.has_module or way not in SEEN_BY_MODULE:
        report = run(debian, way).dies()
        assert (report.hint, report.cure) == ("ENX_JIT=1", "ENX_SWITCH_STACKS=1")
    run(debian, way, **SWITCH).passes()
    run(debian, way, ENX_JIT="1").passes()


@pytest.mark.parametrize("attack", ATTACKS)
def test_neither_setting_passes_an_attack(debian, attack):
    run(debian, f"switches {attack}", enx=False).passes()
    for setting in SWITCH, {"ENX_JIT": "1"}:
        assert "hint" not in run(debian, f"switches {attack}", **setting).dies(ATTACKS[attack])


@pytest.mark.parametrize("case", ["generated_code", "pivot_into_libc"])
def test_it_gives_up_less_than_jit(debian, case):
    assert run(debian, f"switches {case}", enx=False).marked
    assert run(debian, f"switches {case}", ENX_JIT="1").marked
    assert run(debian, f"switches {case}", **SWITCH).dies("unknown-code").cure == "ENX_JIT=1"


def test_the_process_is_reduced(debian):
    found = status(debian, "switches fiber", **SWITCH)
    assert "switched-stack" in found["reasons"] and "jit" not in found["reasons"]
    assert found["relaxed_switched_stack"] > 0


def test_learning_finds_the_narrower_setting(debian):
    profile, _ = learn(debian, "slices slices")
    lines = debian.read(profile).splitlines()
    assert "switch-stacks yes" in lines
    assert not [line for line in lines if line.startswith(("jit", "allow", "hook"))]
    run(debian, "slices slices", ENX_PROFILE=profile).passes()


def test_enx_run_has_a_flag(debian):
    debian.analyse(HERE, ENX)
    command = [ENX, "run", "--switch-stacks", *argv("switches fiber")]
    debian.run(command, cwd=debian.tmpdir()).check()


def test_it_does_not_go_with_full_protection(guest):
    result = run(guest, "switches fiber", ENX_REQUIRE="full", **SWITCH).result
    assert result.status == 127 and "switch-stacks reduces protection" in result.stderr
