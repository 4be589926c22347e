"""Counts how often a wrong callee is rejected. docs/performance.md gives the method."""

import os
import struct
from collections.abc import Iterator

from catalogue import QUICK
from figures import Figure
from harness import REPO, Guest, Machine, Root
from workload import Workload, learned, with_dwarf

LIBRARY = REPO / "build/bench/libenx.so"
COUNTS = struct.Struct("4Q")


def rejections(guest: Machine, workload: Workload, name: str, **env: str) -> Iterator[Figure]:
    counts = guest.tmpdir() / "counts"
    guest.write(counts, bytes(COUNTS.size))
    env.update(LD_PRELOAD=str(LIBRARY), EDGES_OF=workload.proves, EDGE_COUNTS=str(counts))
    result = workload.run(guest, enx=True, **env)
    assert result.status == 0 and not result.reports + result.kernel_reports, result
    trials, rejected, indirect, at_indirect = COUNTS.unpack(os.fsencode(guest.read(counts)))
    shares = {
        "rejected": rejected / trials,
        "rejected at indirect calls": at_indirect / indirect,
        "indirect calls": indirect / trials,
    }
    for column, share in shares.items():
        yield Figure("Wrong callees", f"{workload}, {name}", column, "%", [100 * share])


def measure(_: Root) -> Iterator[Figure]:
    with Guest("6.12") as guest:
        guest.analyse(LIBRARY)
        for workload in QUICK:
            if workload.name in ("nginx", "redis"):
                # Each run has its files in another directory.
                profile = str(learned(workload, guest))
                guest.write(
                    profile, guest.read(profile).replace("arguments audit", "arguments off")
                )
                yield from rejections(guest, workload, "by analysis")
                yield from rejections(guest, workload, "with DWARF", **with_dwarf(guest))
                yield from rejections(guest, workload, "with a profile", ENX_PROFILE=profile)
