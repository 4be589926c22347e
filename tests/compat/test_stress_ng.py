"""stress-ng's stressors verify their work and complete it, with enx as without."""

import re

import pytest
from catalogue import STRESS_NG, STRESS_NG_AS_ROOT, STRESS_NG_AT_LENGTH, STRESS_NG_UNMAPPING
from workload import native, protected

pytestmark = pytest.mark.full


def unfinished(job, output):
    """The stressors that did fewer operations than the job asks for. Some overshoot."""
    done = dict(map(str.split, output.splitlines()))
    asked = re.findall(r"(\S+)-ops (\d+)", job.stdin)
    assert asked
    return [name for name, operations in asked if int(done.get(name, 0)) < int(operations)]


@pytest.mark.parametrize("job", STRESS_NG, ids=str)
def test_stressors_complete(debian, root, job):
    assert unfinished(job, native(job, root)) == []
    assert unfinished(job, protected(job, debian).stdout) == []


def test_privileged_stressors_complete(guest):
    job = STRESS_NG_AS_ROOT
    assert unfinished(job, native(job, guest)) == []
    assert unfinished(job, protected(job, guest).stdout) == []


@pytest.mark.one_kernel
def test_a_long_run_completes(guest, record_property):
    run = protected(STRESS_NG_AT_LENGTH, guest)
    record_property("counters", run.counted)
    assert unfinished(STRESS_NG_AT_LENGTH, run.stdout) == []


@pytest.mark.parametrize("job", STRESS_NG_UNMAPPING, ids=str)
def test_unmapping_the_librarys_tables_is_stopped(guest, job):
    assert int(native(job, guest).split()[1]) > 0, "it unmaps without enx"
    reports = job.run(guest, enx=True).kernel_reports
    assert {(report.syscall, report.reason) for report in reports} == {("munmap", "sealed")}
    guest.wait_out_log_limit()
