"""Runs enx-disasm and reads what it writes."""

import subprocess
from pathlib import Path

from harness import DISASM, PROGRAMS, REPO

BUILT = PROGRAMS / "disasm"
SHAPES = BUILT / "analysis-shapes.so"
SMALL = REPO / "tests/disasm/small.c"
LIBC = Path("/lib/x86_64-linux-gnu/libc.so.6")
LOADER = Path("/lib64/ld-linux-x86-64.so.2")


def run(*arguments, env=None, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    return subprocess.run([DISASM, *arguments], env=env or {}, timeout=120, check=False, **options)


def succeed(*arguments, **options):
    result = run(*arguments, **options)
    assert (result.returncode, result.stderr) == (0, b"")
    return result.stdout


def complaint(result, status=1):
    """The one line that a failure prints."""
    assert result.returncode == status, result.stderr
    [line] = result.stderr.decode().splitlines()
    return line


def dump(path):
    return succeed("--dump", path).decode().splitlines()


def map_name(path):
    """What the map of a file is called in a store."""
    header = succeed("--emit", path)
    version, content = (int.from_bytes(field, "little") for field in (header[8:12], header[24:40]))
    return f"{content ^ version:032x}.map"


def maps(store):
    return {path.name for path in store.glob("*.map")}


def build(output, *flags, source=SMALL, compiler="gcc"):
    subprocess.run([compiler, "-o", output, source, *flags], check=True)
    return output
