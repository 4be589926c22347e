"""Counts the states and transitions of real programs' flows, for docs/checks.md."""

import json
import statistics
from collections.abc import Iterator
from pathlib import PurePosixPath

from catalogue import QUICK
from figures import Figure
from harness import ENX, Guest, Machine, Root
from workload import learned


def count(machine: Machine, *arguments: str | PurePosixPath) -> tuple[float, float, float]:
    """The calls in the table, the states, and the mean of their transitions."""
    report = json.loads(machine.run([ENX, "inspect", "--json", *arguments], timeout=900).stdout)
    return (
        report["allowlist"]["count"],
        report["flow"]["states"],
        report["flow"]["mean_transitions"],
    )


def summary(name: str, rows: list[tuple[float, float, float]]) -> Iterator[Figure]:
    columns = ["calls in the table", "states", "mean transitions", "% fewer than the table"]
    whole = [(*row, 100 * (1 - row[2] / row[0])) for row in rows]
    for column, values in zip(columns, zip(*whole, strict=True), strict=True):
        yield Figure("Flow", name, column, "counts", [statistics.mean(values)])


def measure(root: Root) -> Iterator[Figure]:
    files = root.run("dpkg -L coreutils | grep bin/").check().stdout.split()
    yield from summary("coreutils, the mean", [count(root, path) for path in files])
    with Guest("6.12") as guest:
        for workload in QUICK:
            if workload.name in ("nginx", "redis"):
                profile = root.tmpdir() / "flow.profile"
                root.write(profile, guest.read(learned(workload, guest, "--flow")))
                yield from summary(workload.name, [count(root, workload.proves)])
                tighter = count(root, "--profile", profile, workload.proves)
                yield from summary(f"{workload}, learned", [tighter])
