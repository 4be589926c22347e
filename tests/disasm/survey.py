"""Usage: survey.py ENX-DISASM DIRECTORY...

Maps each x86-64 program and library, and lists the slowest and the largest.
"""

import os
import subprocess
import sys
from pathlib import Path


def is_mappable(path):
    if path.is_symlink() or not path.is_file() or path.suffix == ".debug":
        return False
    with path.open("rb") as file:
        head = file.read(20)
    return head[:6] == b"\x7fELF\2\1" and head[16:] in (b"\2\0\x3e\0", b"\3\0\x3e\0")


def measure(disasm, path):
    with subprocess.Popen([disasm, "--emit", path], stdout=subprocess.PIPE) as child:
        size = len(child.stdout.read())
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"{path}: wait status {status}")
    return usage.ru_utime + usage.ru_stime, size / 1e6, usage.ru_maxrss / 1e3, path


def main(disasm, *tops):
    files = [
        Path(top, name) for start in tops for top, _, names in os.walk(start) for name in names
    ]
    found = [measure(disasm, path) for path in files if is_mappable(path)]
    print(f"files={len(found)} seconds={sum(row[0] for row in found):.0f}")
    for column, title in enumerate(["slowest", "largest"]):
        for row in sorted(found, key=lambda row, column=column: -row[column])[:3]:
            print(title, "{:.2f} s, map {:.1f} MB, memory {:.0f} MB: {}".format(*row))


if __name__ == "__main__":
    main(*sys.argv[1:])
