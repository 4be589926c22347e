"""A machine to measure on, and the variants that it can run."""

import functools
import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from figures import COUNTED, TIMED, Figure
from harness import BUILD, DISASM, ENX, LIBENX, Guest, Machine, Process

PROGRAMS = BUILD / "bench"
TIMEOUT = 1800
# A guest's calls cost more while its kernel finishes booting.
SETTLE_SECONDS = 10


@dataclass(frozen=True)
class Variant:
    name: str
    module: bool
    checks: str | None = None
    """ENX_CHECKS, if the library is preloaded."""
    backend: str = "module"


NATIVE = Variant("native", False)
SECCOMP = Variant("seccomp", False)
BESIDE = Variant("not enrolled", True)
LIBRARY = Variant("library only", False, "", "wrappers")
USER = Variant("user", False, "", "user")
DEFAULT = Variant("default checks", True, "")
EVERYTHING = Variant("all checks", True, "+flow,+mtd")
WITHOUT_MODULE = [NATIVE, SECCOMP, LIBRARY, USER]
VARIANTS = [*WITHOUT_MODULE, BESIDE, DEFAULT, EVERYTHING]
# A machine's own module is never unloaded.
WITH_MODULE = [
    BESIDE,
    *(replace(variant, module=True) for variant in (SECCOMP, LIBRARY, USER)),
    DEFAULT,
    EVERYTHING,
]


@dataclass(frozen=True)
class Command:
    argv: Sequence[object]
    loads: Sequence[object] = ()
    """Its plugins, and the programs that it starts."""
    env: Mapping[str, str] = field(default_factory=dict)
    cpu: int | None = None
    """The only one that it may run on."""


def printed(process: Process) -> list[float]:
    return list(map(float, process.wait(TIMEOUT).check().stdout.split()))


def wait_for(process: Process, word: str) -> None:
    def has_said_it() -> bool:
        so_far = process.poll()
        return word in so_far.stdout + so_far.stderr

    process.wait_until(has_said_it, TIMEOUT)


@functools.cache
def table_of(machine: Machine, *files: str) -> str:
    export = machine.run([ENX, "export", "--systemd", *files], timeout=TIMEOUT).check()
    return export.stdout.partition("SystemCallFilter=")[2].splitlines()[0]


class Rig:
    """Times on `machine`. It takes the module as it finds it."""

    unit = TIMED

    def __init__(self, machine: Machine, quick: bool) -> None:
        self.machine, self.quick, self.library = machine, quick, str(LIBENX)
        machine.has_module = machine.exists("/proc/enx/counters")
        self.variants = WITH_MODULE if machine.has_module else WITHOUT_MODULE

    @property
    def has_module(self) -> bool:
        return DEFAULT in self.variants

    def rounds(self, timed: int) -> int:
        return 2 if self.quick else timed

    def set_up(self, variant: Variant) -> None:
        assert variant.module == self.machine.has_module

    def prepare(self, *files: object) -> None:
        """Fills the system store, as the packages do."""
        self.machine.analyse(LIBENX, *map(str, files))
        self.machine.run([ENX, "prepare", self.library, *map(str, files)], timeout=TIMEOUT).check()

    def spawn(self, variant: Variant, command: Command, runs: int = 0) -> Process:
        """With `runs`, it is run that often by bench/spent.c, and always on the same CPU."""
        argv, env = list(map(str, command.argv)), dict(command.env)
        preload = "" if variant.checks is None else self.library
        self.set_up(variant)
        if variant.name == SECCOMP.name:
            table = table_of(self.machine, argv[0], *map(str, command.loads))
            argv = [str(PROGRAMS / "filtered"), table, *argv]
        if variant.checks is not None:
            env |= {"ENX_CHECKS": variant.checks, "ENX_BACKEND": variant.backend}
        if runs:
            argv = [str(PROGRAMS / "spent"), str(runs), preload, *argv]
        elif command.cpu is not None:
            argv = ["taskset", "-c", str(command.cpu), "env", f"LD_PRELOAD={preload}", *argv]
        elif preload:
            env["LD_PRELOAD"] = preload
        return self.machine.spawn(argv, env=env)

    def numbers(self, variant: Variant, command: Command, runs: int = 0) -> list[float]:
        return printed(self.spawn(variant, command, runs))

    def shell(self, script: str, *arguments: object) -> str:
        command = script.format(*(shlex.quote(str(argument)) for argument in arguments))
        return self.machine.run(command, timeout=TIMEOUT).check().stdout

    def compare(
        self,
        table: str,
        works: Sequence[str],
        measure: Callable[[Variant], Sequence[float]],
        rounds: int,
        variants: Sequence[Variant] = (),
    ) -> Iterator[Figure]:
        """Measures all the works under each variant in turn, in alternating order."""
        variants = variants or self.variants
        runs: dict[Variant, list[Sequence[float]]] = {variant: [] for variant in variants}
        for index in range(rounds):
            for variant in variants[:: -1 if index % 2 else 1]:
                runs[variant].append(measure(variant))
        for variant in variants:
            columns = zip(*runs[variant], strict=True)
            for work, samples in zip(works, columns, strict=True):
                yield Figure(table, work, variant.name, self.unit, samples)


class CountingRig(Rig):
    """Counts instructions in a guest with -icount, and loads the module there as needed."""

    unit = COUNTED

    def __init__(self, guest: Guest, quick: bool) -> None:
        super().__init__(guest, quick)
        self.guest, self.variants = guest, VARIANTS
        # The repository and the store come by 9p, which no real machine would pay for.
        self.library = "/usr/lib/libenx.so"
        self.shell("cp {} {} && cp {} /usr/bin", LIBENX, self.library, DISASM)
        guest.run(["sleep", SETTLE_SECONDS]).check()

    def prepare(self, *files: object) -> None:
        super().prepare(*files)
        copy_up = "find /var/cache/enx -name '*.id' -newer {} -exec chmod 644 {{}} + && sync"
        self.shell(copy_up, self.library)

    def rounds(self, timed: int) -> int:
        return 1

    def set_up(self, variant: Variant) -> None:
        if variant.module != self.guest.has_module:
            change = "insmod {}" if variant.module else "until rmmod enx; do sleep 1; done"
            self.shell(f"{change} && sleep 1", self.guest.module)
            self.guest.has_module = variant.module
