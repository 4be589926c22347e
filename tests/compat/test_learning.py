"""A profile that one run has taught holds on the next."""

import pytest
from catalogue import QUICK
from workload import learned, native

BY_NAME = {workload.name: workload for workload in QUICK}
# Otherwise it depends on which worker gets a request whether malloc makes a guarded call for it.
STEADY = {"GLIBC_TUNABLES": "glibc.malloc.mmap_max=0"}


@pytest.mark.full
@pytest.mark.parametrize("name", ["nginx", "redis"])
def test_a_second_run_keeps_to_the_profile(debian, root, name):
    workload = BY_NAME[name]
    profile = learned(workload, debian, **STEADY)
    assert f"edge {workload.proves}@" in debian.read(profile) or "redis-check-rdb@" in debian.read(
        profile
    )
    debian.write(profile, debian.read(profile).replace("edges audit", "edges enforce"))
    result = workload.run(debian, enx=True, ENX_PROFILE=str(profile), **STEADY)
    assert result.check().stdout == native(workload, root)
