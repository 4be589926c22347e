"""A profile that one run has taught holds on the next."""

import os
from dataclasses import replace

import pytest
from catalogue import QUICK
from workload import learned, native

BY_NAME = {workload.name: workload for workload in QUICK}
# For two runs to take the same paths. Otherwise a request may or may not be waiting when a
# handshake ends, and malloc may or may not make a guarded call in the worker that gets it.
STEADY = (
    *("taskset", "--cpu-list", str(min(os.sched_getaffinity(0))), "chrt", "--batch", "0"),
    *("env", "GLIBC_TUNABLES=glibc.malloc.mmap_max=0"),
)


@pytest.mark.full
@pytest.mark.parametrize("name", ["nginx", "redis"])
def test_a_second_run_keeps_to_the_profile(debian, root, name):
    workload = replace(BY_NAME[name], prefix=STEADY if debian.backend == "user" else ())
    profile = learned(workload, debian)
    assert f"edge {workload.proves}@" in debian.read(profile) or "redis-check-rdb@" in debian.read(
        profile
    )
    debian.write(profile, debian.read(profile).replace("edges audit", "edges enforce"))
    result = workload.run(debian, enx=True, ENX_PROFILE=str(profile))
    assert result.check().stdout == native(workload, root)
