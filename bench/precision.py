"""Counts how often a wrong callee is rejected. docs/performance.md gives the method."""

import os
import struct

from catalogue import QUICK
from harness import REPO, Guest
from workload import Workload, learned

LIBRARY = REPO / "build/bench/libenx.so"
COUNTS = struct.Struct("4Q")


def rejections(guest: Guest, workload: Workload, **env: str) -> str:
    counts = guest.tmpdir() / "counts"
    guest.write(counts, bytes(COUNTS.size))
    env.update(LD_PRELOAD=str(LIBRARY), EDGES_OF=workload.proves, EDGE_COUNTS=str(counts))
    result = workload.run(guest, enx=True, **env)
    assert result.status == 0, result
    trials, rejected, indirect, at_indirect = COUNTS.unpack(os.fsencode(guest.read(counts)))
    return (
        f"{rejected / trials:.2%} of {trials}, "
        f"and {at_indirect / indirect:.2%} of the {indirect / trials:.0%} at indirect calls"
    )


def main() -> None:
    print("\nWrong callees that are rejected")
    with Guest("6.12") as guest:
        guest.analyse(LIBRARY)
        for workload in QUICK:
            if workload.name in ("nginx", "redis"):
                profile = str(learned(workload, guest))
                print(f"  {workload}, by analysis: {rejections(guest, workload)}")
                tighter = rejections(guest, workload, ENX_PROFILE=profile)
                print(f"  {workload}, with a profile: {tighter}")


if __name__ == "__main__":
    main()
