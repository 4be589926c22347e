"""The CPU time of whole programs, with the inputs of the e-NeXSh paper."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from figures import TIMED, Figure
from rig import TIMEOUT, Command, Rig, Variant, printed

GLIBC = "/usr/src/glibc/glibc-2.36.tar.xz"
ROW = "INSERT INTO t VALUES (NULL, hex(randomblob(50)));\n"


def inputs(rig: Rig) -> PurePosixPath:
    """An emulator gets a small part of each."""
    whole, home = rig.unit == TIMED and not rig.quick, rig.machine.tmpdir()
    part = [] if whole else ["--occurrence", "glibc-2.36/elf"]
    rig.machine.run(["tar", "-C", home, "-xf", GLIBC, *part], timeout=TIMEOUT).check()
    rig.shell("head -c {} /dev/urandom >{} && sync", "50MB" if whole else "2MB", home / "random")
    script = "PRAGMA synchronous=OFF; DROP TABLE IF EXISTS t; CREATE TABLE t (a, b);\n"
    rig.machine.write(home / "script", script + ROW * (5000 if whole else 500))
    return home


def commands(home: PurePosixPath, variant: Variant) -> dict[str, Command]:
    source, output = home / "glibc-2.36", f"/dev/shm/{variant.name}"
    return {
        "tar": Command(["/usr/bin/tar", "-C", source, "-cf", f"{output}.tar", "."]),
        "gzip": Command(["/usr/bin/gzip", "-c", home / "random"]),
        "ctags": Command(["/usr/bin/ctags", "--sort=no", "-f", "-", "-R", source]),
        "sqlite3": Command(["/usr/bin/sqlite3", f"{output}.db", f".read {home / 'script'}"]),
    }


def time_together(rig: Rig, home: PurePosixPath, name: str) -> Iterator[Figure]:
    """A CPU's speed drifts by more than is to be measured, so the variants share one at once."""
    times: dict[Variant, list[float]] = {variant: [] for variant in rig.variants}
    for index in range(1 + rig.rounds(15)):
        order = rig.variants[:: -1 if index % 2 else 1]
        runs = {variant: rig.spawn(variant, commands(home, variant)[name], 1) for variant in order}
        for variant, run in runs.items():
            times[variant].append(printed(run)[1])
    for variant, samples in times.items():
        # The first round only fills the caches.
        yield Figure("A run", name, variant.name, rig.unit, samples[1:])


def count(rig: Rig, home: PurePosixPath, name: str) -> Iterator[Figure]:
    def last_of_two(variant: Variant) -> list[float]:
        return rig.numbers(variant, commands(home, variant)[name], 2)[-1:]

    return rig.compare("A run", [name], last_of_two, 1)


def measure(rig: Rig) -> Iterator[Figure]:
    home = inputs(rig)
    for name, command in commands(home, rig.variants[0]).items():
        rig.prepare(command.argv[0])
        yield from (time_together if rig.unit == TIMED else count)(rig, home, name)
