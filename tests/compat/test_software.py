"""Daemons, tools and runtimes give the same result with enx as without."""

from dataclasses import replace

import pytest
from catalogue import NODE_EXPORTER, PILLOW, QUICK, SLOW
from workload import check_proofs, native, protected

STRICT = ("nginx", "apache-event", "apache-prefork", "redis", "memcached", "named")


def cases(wanted=lambda _: True):
    return [
        pytest.param(workload, id=workload.name, marks=marks)
        for group, marks in ((QUICK, ()), (SLOW, pytest.mark.full))
        for workload in filter(wanted, group)
    ]


@pytest.mark.sampled
@pytest.mark.parametrize("workload", cases())
def test_same_result(debian, root, workload):
    expected = native(workload, root)
    assert expected
    assert protected(workload, debian).stdout == expected


@pytest.mark.parametrize(
    "workload",
    [
        pytest.param(each, id=each.name, marks=() if each.name == "memcached" else pytest.mark.full)
        for each in [*QUICK, *SLOW]
    ],
)
def test_same_result_with_flow_and_mtd(guest, root, workload):
    assert protected(workload, guest, "+flow,+mtd").stdout == native(workload, root)


@pytest.mark.parametrize("workload", cases(lambda workload: workload.jit))
def test_report_names_the_jit_variable(debian, workload):
    result = workload.run(debian, enx=True)
    assert result.returncode != 0
    reports = result.kernel_reports if debian.has_module else result.reports
    assert reports, result
    for report in reports:
        assert (report.action, report.hint) == ("kill", "ENX_JIT=1")


@pytest.mark.full
@pytest.mark.one_kernel
@pytest.mark.parametrize(
    "workload", [each for each in QUICK + SLOW if each.name in STRICT], ids=str
)
def test_a_common_daemon_uses_no_relaxation(guest, workload):
    assert protected(workload, guest).relaxed == set()


@pytest.mark.full
def test_audit_mode_does_not_harm_a_go_daemon(guest):
    """Without ENX_JIT=1, its calls on goroutine stacks are reported, and must still work."""
    workload = replace(NODE_EXPORTER, jit=False)
    result = workload.run(guest, enx=True, ENX_MODE="audit")
    guest.wait_out_log_limit()
    assert (result.status, result.stdout.split()[0]) == (0, "500"), result
    assert {report.action for report in result.kernel_reports} == {"audit"}
    check_proofs(workload, guest, result, mode="audit")


@pytest.mark.full
@pytest.mark.one_kernel
def test_vector_code_gives_the_same_result_every_time(guest, root):
    for _ in range(12):
        assert PILLOW.run(guest, enx=True).check().stdout == native(PILLOW, root)
