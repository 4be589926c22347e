"""Single calls, at several depths and with several threads; and the walk beside unwinders."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from figures import TIMED, Figure, Figures
from rig import BESIDE, DEFAULT, LIBRARY, PROGRAMS, Command, Rig, Variant, wait_for

CALLS = "getppid brk open mmap mprotect socket connect chmod fork execve fopen".split()
DEPTHS, THREADS = [4, 16, 160, 1600], [1, 4, 16, 64]
USUAL_DEPTH, CROWD = 16, 2000
# The call types are checked by the walk, so it ends only when both are dropped.
CHANGES = "-stack,-calltype -calltype -args -origin -allowlist -nonce +flow +mtd".split()
UNWINDERS = ["backtrace", "unw_backtrace", "unw_step"]


class Case(NamedTuple):
    call: str
    stack: str = "local"
    depth: int = USUAL_DEPTH
    threads: int = 1

    def __str__(self) -> str:
        threads = f", {self.threads} threads" if self.threads > 1 else ""
        shape = "" if self.stack == "local" else f", {self.stack}"
        return f"{self.call}, depth {self.depth}{shape}{threads}"


def command(rig: Rig, cases: Sequence[Case], program: str = "calls", **env: str) -> Command:
    batch = 2e6 if rig.quick or rig.unit != TIMED else 5e6
    return Command([PROGRAMS / program, batch, *itertools.chain(*cases)], ["/bin/true"], env)


def compare(
    rig: Rig, table: str, cases: Sequence[Case], variants: Sequence[Variant] = (), **env: str
) -> Figures:
    def measure(variant: Variant) -> list[float]:
        return rig.numbers(variant, command(rig, cases, **env))

    return Figures(rig.compare(table, list(map(str, cases)), measure, rig.rounds(5), variants))


def calls(rig: Rig) -> Iterator[Figure]:
    depths, threads = ([USUAL_DEPTH], [4]) if rig.quick else (DEPTHS, THREADS[1:])
    cases = [Case(call, depth=depth) for call in CALLS for depth in depths]
    cases += [Case(call, threads=count) for call in CALLS for count in threads]
    cases += [Case("open", "mixed"), Case("open", "handed")]
    yield from compare(rig, "Calls", cases)


def checks(rig: Rig) -> Iterator[Figure]:
    """A check's own cost is what it adds to the default checks, or to the rest of them."""
    cases = [Case("getppid"), Case("open"), Case("fopen")]
    variants = [DEFAULT, *(Variant(change, True, change) for change in CHANGES)]
    found = compare(rig, "Each check", cases, variants)
    for case, change in itertools.product(map(str, cases), CHANGES):
        changed, usual = (
            found.find("Each check", case, name, rig.unit) for name in (change, DEFAULT.name)
        )
        cost = changed.less(usual, per=-1 if change.startswith("-") else 1)
        yield Figure(cost.table, case, change.replace("-", "").strip("+"), rig.unit, cost.samples)


def one_time_numbers(rig: Rig) -> Iterator[Figure]:
    cases = [Case("getppid", depth=1), Case("getppid")]
    for picks in "getppid", "@system-service":
        yield from compare(rig, "With mtd", cases, [Variant(picks, True, "+mtd")], ENX_MTD=picks)


def crowds(rig: Rig) -> Iterator[Figure]:
    size = 20 if rig.quick else CROWD
    for kind in "threads", "processes":
        with rig.spawn(DEFAULT, Command([PROGRAMS / "crowd", kind, size])) as crowd:
            wait_for(crowd, "ready")
            table = f"Beside {size:,} enrolled {kind}"
            yield from compare(rig, table, [Case("getppid"), Case("open")], [BESIDE, DEFAULT])


def walkers(rig: Rig) -> Iterator[Figure]:
    """A frame costs the slope between two depths. The call fails at once, after its walk."""
    library = next(variant for variant in rig.variants if variant.name == LIBRARY.name)
    stacks, span = ["local", "mixed"], DEPTHS[-1] - USUAL_DEPTH

    def measure(walker: Variant) -> list[float]:
        ours = walker.name == "enx"
        call, program = ("fchmod", "calls") if ours else (walker.name, "unwinders")
        cases = [
            Case(call, stack, depth) for stack in stacks for depth in (USUAL_DEPTH, DEPTHS[-1])
        ]
        times = rig.numbers(library if ours else rig.variants[0], command(rig, cases, program))
        return [
            (deep - shallow) / span for shallow, deep in zip(times[::2], times[1::2], strict=True)
        ]

    names = [Variant(name, False) for name in ["enx", *UNWINDERS]]
    yield from rig.compare("A frame", stacks, measure, rig.rounds(9), names)


def measure(rig: Rig) -> Iterator[Figure]:
    rig.prepare(PROGRAMS / "calls", PROGRAMS / "crowd", "/bin/true")
    yield from calls(rig)
    if rig.unit == TIMED:
        yield from walkers(rig)
    if rig.has_module:
        yield from checks(rig)
        yield from one_time_numbers(rig)
        yield from crowds(rig)
