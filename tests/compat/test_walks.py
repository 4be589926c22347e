"""Over all the software that runs without ENX_JIT=1, every walk ends at a true root."""

from collections import Counter

import pytest
from catalogue import CPYTHON, QUICK, SLOW, STRESS_NG, STRESS_NG_AS_ROOT, STRESS_NG_AT_LENGTH
from workload import protected


@pytest.mark.full
@pytest.mark.one_kernel
def test_a_million_walks_are_rooted(guest, record_property):
    """Workloads that the other tests have run on this guest are not run again."""
    total = Counter()
    for workload in [*QUICK, *SLOW, *CPYTHON, *STRESS_NG, STRESS_NG_AS_ROOT, STRESS_NG_AT_LENGTH]:
        if not workload.jit:
            total.update(protected(workload, guest).counted)
    record_property("counters", dict(total))
    assert total["by_wrapper"] + total["sent_back"] >= 1_000_000, total
    assert total["unrooted"] == total["mapless"] == total["violations"] == 0, total
