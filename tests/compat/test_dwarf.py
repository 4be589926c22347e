"""Real daemons, built with DWARF, break no rule about types."""

import json

import pytest
from catalogue import QUICK
from harness import ENX
from workload import DWARF, check_proofs, native, with_dwarf

pytestmark = [pytest.mark.full, pytest.mark.one_kernel]


@pytest.mark.parametrize("workload", [w for w in QUICK if w.name in ("nginx", "redis")], ids=str)
def test_a_workload_passes_with_types_enforced(debian, workload):
    env = with_dwarf(debian)
    result = workload.run(debian, enx=True, ENX_TYPES="enforce", **env).check()
    assert result.stdout == native(workload, debian)
    check_proofs(workload, debian, result)

    command = [ENX, "inspect", "--json", "--surface", DWARF / "bin" / workload.proves]
    report = json.loads(debian.run(command, env={**debian.store_env(), **env}).check().stdout)
    own = [s["targets"] for s in report["surface"]["sites"] if s["site"].startswith(workload.name)]
    narrowed = [count for count in own if count < report["indirect_sites"]["worst_targets"]]
    assert len(narrowed) > len(own) / 2
