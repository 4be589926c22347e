"""The project's own limits on cost, each beside what was measured."""

from collections.abc import Callable, Iterator

from figures import COUNTED, TIMED, Figure, Figures
from rig import BESIDE, DEFAULT, LIBRARY, NATIVE, SECCOMP, USER, Variant


def limits(figures: Figures) -> Iterator[tuple[str, float, Callable[[], Figure]]]:
    def counted(table: str, work: str, variant: Variant) -> Figure:
        return figures.find(table, work, variant.name, COUNTED)

    def timed(table: str, work: str, variant: Variant = LIBRARY) -> Figure:
        return figures.find(table, work, variant.name, TIMED)

    def ratio(table: str, work: str, base: Variant = NATIVE) -> Callable[[], Figure]:
        return lambda: counted(table, work, DEFAULT).over(counted(table, work, base))

    def per_call(work: str) -> Callable[[], Figure]:
        return lambda: counted("A request", work, DEFAULT).less(
            counted("A request", work, NATIVE),
            figures.find("A request", work, NATIVE.name, "system calls").value,
        )

    def cpu(work: str) -> Callable[[], Figure]:
        return lambda: timed("A run", work).over(timed("A run", work, NATIVE))

    def frame(stack: str, walker: str = "enx") -> Callable[[], Figure]:
        return lambda: figures.find("A frame", stack, walker, TIMED)

    def start(work: str) -> Callable[[], Figure]:
        return lambda: timed("Start-up", work).less(timed("Start-up", work, NATIVE), 1e6)

    def memory(work: str) -> Callable[[], Figure]:
        table = "Private memory in the guest"
        return lambda: figures.find(table, work, DEFAULT.name, "KiB").less(
            figures.find(table, work, NATIVE.name, "KiB")
        )

    getppid = "getppid, depth 16"
    yield "getppid, x seccomp", 1.10, ratio("Calls", getppid, SECCOMP)
    yield "open and close, x native", 1.20, ratio("Calls", "open, depth 16")
    yield "the same, pointer handed down", 1.25, ratio("Calls", "open, depth 16, handed")
    yield "fopen and fclose, x native", 1.30, ratio("Calls", "fopen, depth 16")
    yield "fork, x native", 1.10, ratio("Calls", "fork, depth 16")
    yield "nginx, x native", 1.032, ratio("A request", "nginx, keep-alive")
    yield "Apache, x native", 1.045, ratio("A request", "Apache, keep-alive")
    yield "sqlite3, library only, x native CPU time", 1.04, cpu("sqlite3")
    yield (
        "1,000 plugins, library only, x native CPU time",
        3,
        lambda: timed("Plugins", "load and close").over(timed("Plugins", "load and close", NATIVE)),
    )
    yield "a repeated dlsym among them, ns", 2000, lambda: timed("Plugins", "a repeated dlsym")
    for work in "redis GET", "redis SET":
        yield f"{work}, more instructions a system call", 230, per_call(work)
    for work in "tar", "gzip", "ctags":
        yield f"{work}, library only, x native CPU time", 1.02, cpu(work)
    yield (
        "not enrolled, beside 2,000 threads, more instructions a call",
        120,
        lambda: counted("Beside 2,000 enrolled threads", getppid, BESIDE).less(
            counted("Calls", getppid, NATIVE)
        ),
    )
    for stack in "local", "mixed":
        yield f"a frame of a {stack} stack, ns", 8, frame(stack)
    yield (
        "a frame of a mixed stack, x backtrace",
        1 / 15,
        lambda: frame("mixed")().over(frame("mixed", "backtrace")()),
    )
    for work in "true", "nginx":
        yield f"start-up of {work}, library only, ms more", 1, start(work)
    for work in "cat", "nginx":
        yield f"private memory of {work}, KiB more", 256, memory(work)


def user_limits(figures: Figures) -> Iterator[tuple[str, float, Callable[[], Figure]]]:
    def pair(table: str, work: str, base: Variant = NATIVE, unit: str = TIMED) -> list[Figure]:
        return [figures.find(table, work, variant.name, unit) for variant in (USER, base)]

    def request(work: str) -> Callable[[], Figure]:
        return lambda: Figure.over(*pair("A request", work))

    def more(
        table: str, work: str, base: Variant = NATIVE, unit: str = TIMED, per: float = 1
    ) -> Callable[[], Figure]:
        def difference() -> Figure:
            ours, theirs = pair(table, work, base, unit)
            return ours.less(theirs, per)

        return difference

    for work in "nginx, keep-alive", "nginx, new connection", "redis GET", "redis SET":
        yield f"user: {work}, x native CPU time", 1.04, request(work)
    yield "user: getppid, ns more than seccomp", 60, more("Calls", "getppid, depth 16", SECCOMP)
    for work in "true", "nginx":
        yield f"user: start-up of {work}, ms more", 1.5, more("Start-up", work, per=1e6)
    for work in "cat", "nginx":
        yield (
            f"user: private memory of {work}, KiB more",
            256,
            more("Private memory", work, unit="KiB"),
        )


def targets(figures: Figures) -> Iterator[Figure]:
    """Those whose parts have been measured."""
    for name, limit, derive in [*limits(figures), *user_limits(figures)]:
        try:
            measured = derive()
        except LookupError:
            continue
        yield Figure("Targets", name, "measured", "default checks", measured.samples)
        yield Figure("Targets", name, "at most", "default checks", [limit])
