"""The analyser's time and memory, from an empty store."""

import re
from collections.abc import Iterator
from pathlib import Path

from figures import Figure
from harness import DISASM, LIBENX, Root

RUNS, HERD = 3, 50
SIZES = ["libc.so.6", "libcrypto.so.3", "libz3.so.4", "libnode.so.108"]
TIMED = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def analyse(root: Root, *arguments: str | Path) -> tuple[float, float]:
    """Seconds and peak megabytes."""
    argv: list[str | Path] = ["python3", "-c", TIMED, DISASM, *arguments]
    seconds, kilobytes = root.run(argv, env={"ENX_STORE": root.tmpdir()}).stdout.split()
    return float(seconds), int(kilobytes) / 1e3


def start_together(root: Root, count: int) -> float:
    """The CPU time, in seconds, of so many first starts of nginx."""
    script = f"for i in $(seq {count}); do LD_PRELOAD={LIBENX} nginx -v & done; wait; times"
    result = root.run(["bash", "-c", script], env={"ENX_STORE": root.tmpdir()}).check()
    children = re.findall(r"(\d+)m([\d.]+)s", result.stdout.splitlines()[-1])
    return sum(60 * int(minutes) + float(seconds) for minutes, seconds in children)


def measure(root: Root) -> Iterator[Figure]:
    for program in "/usr/sbin/nginx", "/usr/bin/node":
        runs = zip(*(analyse(root, program) for _ in range(RUNS)), strict=True)
        for name, samples in zip(["seconds", "peak MB"], runs, strict=True):
            yield Figure("Analysis", program, name, "with its libraries", samples)
    ratios = [start_together(root, HERD) / start_together(root, 1) for _ in range(RUNS)]
    yield Figure("First starts", f"{HERD} of nginx", "CPU time", "x one", ratios)
    for name in SIZES:
        path = f"/usr/lib/x86_64-linux-gnu/{name}"
        header = root.run(f"{DISASM} --dump {path} | head -1").stdout
        start, end = header.split("code=")[1].split()[0].split("-")
        code = (int(end, 16) - int(start, 16)) / 1e6
        seconds, memory = analyse(root, "--no-deps", path)
        columns = {"MB of code": code, "seconds": seconds / code, "peak MB": memory / code}
        for column, value in columns.items():
            yield Figure("Analysis", name, column, "for each MB of code", [value])
