"""Counts the states and transitions of real programs' flows, for docs/order.md."""

import json
import statistics
from pathlib import PurePosixPath

from catalogue import QUICK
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


def show(name: str, rows: list[tuple[float, float, float]]) -> None:
    table, states, mean = (statistics.mean(column) for column in zip(*rows, strict=True))
    fewer = statistics.mean(1 - row[2] / row[0] for row in rows)
    print(f"  {name:30}{table:8.1f}{states:8.1f}{mean:8.1f}{fewer:8.1%}")


def main() -> None:
    print("\nFlow: calls in the table, states, mean transitions, and how many fewer that is")
    with Root() as root, Guest("6.12") as guest:
        files = root.run("dpkg -L coreutils | grep bin/").check().stdout.split()
        show("coreutils, mean", [count(root, path) for path in files])
        for workload in QUICK:
            if workload.name in ("nginx", "redis"):
                profile = root.tmpdir() / "flow.profile"
                root.write(profile, guest.read(learned(workload, guest, "--flow")))
                show(workload.name, [count(root, workload.proves)])
                show(f"{workload}, learned", [count(root, "--profile", profile, workload.proves)])


if __name__ == "__main__":
    main()
