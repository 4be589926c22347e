"""stress-ng's stressors verify their work and complete it, with enx as without."""

import re

import pytest
from catalogue import STRESS_NG, STRESS_NG_AS_ROOT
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
