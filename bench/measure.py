"""Measures the walk, the analyser and the module. docs/performance.md gives the method."""

import statistics
from collections.abc import Sequence
from pathlib import Path

from harness import DISASM, REPO, Guest, Host, Machine, Root

CALLS = REPO / "build/bench/calls"
RUNS = 7
SHALLOW, DEEP = 16, 1600
# A guest's calls cost more while its kernel finishes booting.
SETTLE_SECONDS = "10"
EXTRAS = {
    "none": {"ENX_CHECKS": ""},
    "flow": {"ENX_CHECKS": "+flow"},
    "mtd, picked": {"ENX_CHECKS": "+mtd", "ENX_MTD": "getppid"},
    "mtd, hundreds picked": {"ENX_CHECKS": "+mtd", "ENX_MTD": "@system-service"},
}
SIZES = ["libc.so.6", "libcrypto.so.3", "libz3.so.4", "libnode.so.108"]
TIMED = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def cost(machine: Machine, *arguments: str | int, enx: bool = False, **env: str) -> float:
    return float(machine.run([CALLS, *map(str, arguments)], enx=enx, env=env).check().stdout)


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


def analyse(root: Root, *command: str | Path) -> tuple[float, float]:
    """Seconds and peak megabytes, from an empty store."""
    argv = ["python3", "-c", TIMED, *command]
    seconds, kilobytes = root.run(argv, env={"ENX_STORE": root.tmpdir()}).stdout.split()
    return float(seconds), int(kilobytes) / 1e3


def time_analysis(root: Root) -> None:
    print("\nA program and its libraries, analysed: seconds, and peak MB")
    for program in "/usr/sbin/nginx", "/usr/bin/node":
        runs = [analyse(root, DISASM, program) for _ in range(RUNS)]
        print(f"  {program}: {spread([run[0] for run in runs])}, {max(run[1] for run in runs):.0f}")
    print("\nOne file: MB of code, and for each of those, seconds and peak MB")
    for name in SIZES:
        path = f"/usr/lib/x86_64-linux-gnu/{name}"
        header = root.run(f"{DISASM} --dump {path} | head -1").stdout
        start, end = header.split("code=")[1].split()[0].split("-")
        code = (int(end, 16) - int(start, 16)) / 1e6
        seconds, memory = analyse(root, DISASM, "--no-deps", path)
        print(f"  {name}: {code:.1f}, {seconds / code:.2f}, {memory / code:.1f}")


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
    print("  getppid, with further checks")
    for depth in 1, SHALLOW:
        for name, env in EXTRAS.items():
            count = cost(guest, "getppid", "local", depth, 1000, enx=True, **env)
            print(f"    depth {depth}, {name}: {count:.0f}")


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
