"""The order of system calls."""

import json

import pytest
from harness import ENX
from order import SEQUENCE, assert_passes, assert_stopped, run

FLOW = {"ENX_CHECKS": "+flow"}
CASES = """plain in_handler in_nested_handler first_in_handler around_handler after_longjmp
    in_thread in_child under_filter""".split()


@pytest.mark.parametrize("case", CASES)
def test_an_order_that_the_program_cannot_produce(guest, case):
    assert_passes(run(guest, case, **FLOW))
    assert_passes(run(guest, case, "skip"))
    report = assert_stopped(run(guest, case, "skip", **FLOW), "flow")
    before = "signal" if case == "first_in_handler" else "getppid"
    assert (report.reason, report.after, report.syscall) == ("wrong-order", before, "mkdir")


def test_flow_can_report_while_the_others_enforce(guest):
    result, marked = run(guest, "plain", "skip", ENX_AUDIT="flow", **FLOW)
    assert marked and [(each.check, each.action) for each in result.reports] == [("flow", "audit")]


def test_one_step_can_be_exempted(guest):
    report = assert_stopped(run(guest, "plain", "skip", **FLOW), "flow")
    assert report.cure == f"ENX_ALLOW={report.id}"
    assert_passes(run(guest, "plain", "skip", ENX_ALLOW=report.id, **FLOW))
    assert_stopped(run(guest, "first_in_handler", "skip", ENX_ALLOW=report.id, **FLOW), "flow")


def test_a_removed_call_that_fails_is_still_a_step(guest):
    result, marked = run(guest, "plain", ENX_SYSCALLS="-getuid", ENX_ERRNO="EPERM", **FLOW)
    assert marked and [each.action for each in result.kernel_reports] == ["errno"]


def inspect(machine, *arguments):
    return machine.run([ENX, "inspect", *arguments], env=machine.store_env()).check().stdout


def test_a_learned_order_is_tighter(guest):
    guest.analyse(ENX, SEQUENCE)
    profile = guest.tmpdir() / "order.profile"
    learn = [ENX, "learn", "--flow", "--output", profile, "--", SEQUENCE, "in_handler"]
    guest.run(learn, env={"MARKER": guest.tmpdir() / "marker"}).check()
    assert " signal getppid\n" in guest.read(profile)
    guest.write(profile, guest.read(profile) + "edges off\narguments off\n")
    assert_passes(run(guest, "in_handler", ENX_PROFILE=profile, **FLOW))
    assert_passes(run(guest, "plain", ENX_PROFILE=profile))
    assert_stopped(run(guest, "plain", ENX_PROFILE=profile, **FLOW), "flow")
    flow = json.loads(inspect(guest, "--json", "--profile", profile, SEQUENCE))["flow"]
    assert flow["source"] == "learned" and flow["mean_transitions"] < 5


def test_inspect_counts_and_draws_the_graph(host):
    report = json.loads(inspect(host, "--json", SEQUENCE))
    assert 20 < report["flow"]["states"] <= report["allowlist"]["count"]
    assert 1 < report["flow"]["mean_transitions"] < report["allowlist"]["count"]
    lines = inspect(host, "--dot", SEQUENCE).splitlines()
    assert (lines[0], lines[-1]) == ("digraph flow {", "}")
    assert [line for line in lines if '-> "mkdir"' in line] == ['\t"getuid" -> "mkdir";']


def test_a_damaged_graph_in_the_store_is_not_used(guest):
    store = guest.tmpdir()
    guest.analyse(SEQUENCE)
    guest.run(f"cp -d /var/cache/enx/*.id {store}; ln -s /var/cache/enx/*.map {store}").check()
    assert_passes(run(guest, "plain", ENX_STORE=store, **FLOW))
    [path] = guest.run(f"ls {store}/*.flow").check().stdout.split()
    guest.write(path, b"\xff" * 40000)
    assert_stopped(run(guest, "plain", "skip", ENX_STORE=store, **FLOW), "flow")
