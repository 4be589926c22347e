"""What a process pays to start from the system store: time, and private memory."""

import statistics
from collections.abc import Iterator

import servers
from figures import TIMED, Figure
from rig import SECCOMP, Command, Rig, Variant

STARTS = {"true": Command(["/bin/true"]), "nginx": Command(["/usr/sbin/nginx", "-v"])}


def private_kib(status: str) -> float:
    """Anonymous pages and page tables. Root's maps are shared."""
    fields = dict(line.split(":", 1) for line in status.splitlines())
    return sum(int(fields[name].split()[0]) for name in ("RssAnon", "VmPTE"))


def measure(rig: Rig) -> Iterator[Figure]:
    variants = [variant for variant in rig.variants if variant.name != SECCOMP.name]
    runs = 7
    # A guest that waits skips ahead, so only its CPU time is a count.
    column = 0 if rig.unit == TIMED else 1
    nginx = next(servers.servers(rig))

    def start(variant: Variant) -> list[float]:
        return [
            statistics.median(rig.numbers(variant, command, runs)[column::2])
            for command in STARTS.values()
        ]

    def memory(variant: Variant) -> list[float]:
        cat = rig.spawn(variant, Command(["/bin/cat", "/proc/self/status"])).wait().check()
        with servers.running(rig, variant, nginx) as master:
            status = rig.machine.read(f"/proc/{master.pid}/status")
        return [private_kib(cat.stdout), private_kib(status)]

    rig.prepare("/bin/true", "/bin/cat", "/usr/sbin/nginx")
    yield from rig.compare("Start-up", list(STARTS), start, rig.rounds(101), variants)
    table = f"Private memory{'' if rig.unit == TIMED else ' in the guest'}"
    for figure in rig.compare(table, ["cat", "nginx"], memory, 5, variants):
        yield figure.derived("KiB", figure.samples)
