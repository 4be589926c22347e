"""Daemons, tools and runtimes give the same result with enx as without."""

import pytest
from catalogue import QUICK, SLOW
from workload import native, protected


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
