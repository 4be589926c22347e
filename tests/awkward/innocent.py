"""Runs a program without enx and with it, and compares."""

import functools
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from harness import LIBENX, PROGRAMS, Guest, Machine, Result

BUILT = PROGRAMS / "awkward"
AWKWARD = BUILT / "awkward"
EXCEPTIONS = BUILT / "exceptions"
SYSTEM = Path("/usr/lib/x86_64-linux-gnu")

# What the cases start or have glibc load. A guest would be slow to make their maps.
LOADED = [
    BUILT,
    "sh",
    "true",
    SYSTEM / "libnss_compat.so.2",
    *(
        SYSTEM / f"gconv/{name}.so"
        for name in ["CP1250", "EUC-JP", "ISO8859-2", "KOI8-R", "UTF-7", "UTF-16"]
    ),
]


@functools.cache
def cases_of(program: Path) -> list[str]:
    return sorted(subprocess.check_output([program], text=True).split())


def protection(machine: Machine, *, mapless: bool = False, extras: bool = False) -> str:
    """The line with which print_protection ends a protected program's output."""
    checks = 0xFF if extras else 0x3F
    state = f"active=1 enrolled={machine.has_module:d} checks={checks}"
    return f"{state} audit=0 jit=0 mapless={mapless:d}\n"


def run_protected(
    machine: Machine,
    command: Sequence[str | Path],
    env: Mapping[str, str | None],
    *,
    mapless: bool = False,
    unrooted: bool = False,
    early: bool = False,
) -> Result:
    """With the module, also checks that there were walks and that each met a true root.

    With `early`, a walk may meet a plugin that is still being loaded, and has no map yet.
    """
    if not isinstance(machine, Guest):
        return machine.run(command, enx=True, env=env, cwd=machine.tmpdir()).check()
    machine.analyse(*LOADED)
    before = machine.counters()
    result = machine.run(command, enx=True, env=env, cwd=machine.tmpdir()).check()
    grew = {name for name, value in machine.counters().items() if value > before[name]}
    assert "sent_back" in grew, result
    assert ("violations" in grew, "unrooted" in grew) == (False, unrooted), result
    assert early or ("mapless" in grew) == mapless, result
    return result


def assert_same(
    root: Machine,
    machine: Machine,
    command: Sequence[str | Path],
    *,
    preload: Sequence[Path] = (LIBENX,),
    env: Mapping[str, str] | None = None,
    mapless: bool = False,
    unrooted: bool = False,
    early: bool = False,
) -> Result:
    """The command gives under enx on `machine` what it gives natively in `root`."""
    env, root = dict(env or {}), root.with_glibc(machine.glibc)
    others = " ".join(str(library) for library in preload if library != LIBENX)
    native = root.run(command, env={**env, "LD_PRELOAD": others}, cwd=root.tmpdir()).check()
    assert native.stdout.endswith("unprotected\n"), native
    env["LD_PRELOAD"] = " ".join(map(str, preload))
    result = run_protected(machine, command, env, mapless=mapless, unrooted=unrooted, early=early)
    expected = native.stdout.removesuffix("unprotected\n") + protection(
        machine, mapless=mapless, extras="ENX_CHECKS" in env
    )
    if machine.backend == "user":
        # It catches SIGSYS.
        expected = expected.replace("SigCgt:\t000000000", "SigCgt:\t000000004")
    assert (result.stdout, result.stderr) == (expected, native.stderr)
    return result
