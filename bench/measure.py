"""Measures the walk, the analyser and the module. docs/performance.md gives the method."""

import statistics
import time
from collections.abc import Sequence
from pathlib import Path

from harness import DISASM, REPO, Guest, Host, Machine, Root

CALLS = REPO / "build/bench/calls"
RUNS = 7
SHALLOW, DEEP = 16, 1600
# A guest's calls cost more while its kernel finishes booting.
SETTLE_SECONDS = "10"


def cost(machine: Machine, *arguments: str | int, enx: bool = False) -> float:
    return float(machine.run([CALLS, *map(str, arguments)], enx=enx).check().stdout)


def spread(values: Sequence[float]) -> str:
    return f"{statistics.median(values):.2f} ({min(values):.2f} to {max(values):.2f})"


def time_walk(host: Host) -> None:
    print("\nThe library alone, native nanoseconds: median (range)")
    for stack in "local", "mixed":
        per_frame, per_call = [], []
        for _ in range(RUNS):
            native = cost(host, "fchmod", stack, SHALLOW, 20_000)
            shallow = cost(host, "fchmod", stack, SHALLOW, 20_000, enx=True)
            deep = cost(host, "fchmod", stack, DEEP, 2_000, enx=True)
            per_frame.append((deep - shallow) / (DEEP - SHALLOW))
            per_call.append(shallow - native)
        print(f"  {stack} stack, a frame: {spread(per_frame)}")
        print(f"  {stack} stack, added to a call at depth {SHALLOW}: {spread(per_call)}")


def time_analysis(root: Root) -> None:
    seconds = []
    for _ in range(RUNS):
        store = root.tmpdir()
        start = time.perf_counter()
        root.run([DISASM, "--store", store, "/usr/sbin/nginx"]).check()
        seconds.append(time.perf_counter() - start)
    maps = root.run(["ls", store]).check().stdout.count(".map")
    print(f"\nAnalysis of nginx and its libraries ({maps} maps), seconds: {spread(seconds)}")


def count_instructions(guest: Guest) -> None:
    print(f"\nWith the module on Linux {guest.kernel}, guest instructions at depth {SHALLOW}")
    print(f"  {'':12}{'no module':>12}{'seccomp':>12}{'not enrolled':>14}{'enx':>8}")
    works = {call: (call, "local", SHALLOW, 1000) for call in ("getppid", "open")}
    guest.run(["sleep", SETTLE_SECONDS]).check()
    plain = {
        call: (cost(guest, *work), cost(guest, *work, "seccomp")) for call, work in works.items()
    }
    guest.run(["insmod", guest.module]).check()
    guest.has_module = True
    for call, work in works.items():
        native, seccomp = plain[call]
        beside, enx = cost(guest, *work), cost(guest, *work, enx=True)
        print(f"  {call:12}{native:12.0f}{seccomp:12.0f}{beside:14.0f}{enx:8.0f}")


def main() -> None:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    print(next(line for line in lines if line.startswith("model name")).partition(": ")[2])
    with Host() as host:
        time_walk(host)
    with Root() as root:
        time_analysis(root)
    with Guest("6.12", module=False, icount=True) as guest:
        count_instructions(guest)


if __name__ == "__main__":
    main()
