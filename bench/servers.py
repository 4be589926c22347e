"""What a server spends on a request, kernel included. The client's work is not counted."""

import os
import signal
import statistics
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace

from figures import TIMED, Figure
from harness import Process
from rig import TIMEOUT, Command, Rig, Variant, wait_for

PAGE_SIZE = 6745
# A request costs twice as much on some placements as on others, so a timed server keeps to the
# first CPU and its client to the last.
CPUS = sorted(os.sched_getaffinity(0))
NGINX = """
daemon off;
pid {home}/pid;
events {{}}
http {{
    access_log off;
    keepalive_requests 1000000;
    server {{ listen 127.0.0.1:{port}; root {home}; }}
}}
"""
MODULES = [f"/usr/lib/apache2/modules/mod_{name}.so" for name in ("mpm_event", "authz_core")]
APACHE = f"""
LoadModule mpm_event_module {MODULES[0]}
LoadModule authz_core_module {MODULES[1]}
ServerName localhost
DefaultRuntimeDir {{home}}
PidFile {{home}}/pid
ErrorLog {{home}}/errors
User www-data
Group www-data
DocumentRoot {{home}}
<Directory />
    AllowOverride None
</Directory>
MaxKeepAliveRequests 0
StartServers 1
MinSpareThreads 1
Listen 127.0.0.1:{{port}}
"""
# Every thread of a process and of its children.
SPENT = "for p in {0} $(cat /proc/{0}/task/*/children); do cat /proc/$p/task/*/schedstat; done"


Client = Callable[[Rig, int, int], Process]
"""Starts to make so many requests to a port."""


@dataclass(frozen=True)
class Server:
    command: Command
    port: int
    clients: dict[str, Client]
    """By the work's name."""


def pinned(rig: Rig) -> list[str]:
    return ["taskset", "-c", str(CPUS[-1])] if rig.unit == TIMED else []


def fetch(*options: str) -> Client:
    def client(rig: Rig, port: int, count: int) -> Process:
        url = f"http://127.0.0.1:{port}/index.html"
        return rig.machine.spawn([*pinned(rig), "ab", "-q", *options, "-n", count, url])

    return client


def ask(test: str) -> Client:
    def client(rig: Rig, port: int, count: int) -> Process:
        argv = f"redis-benchmark -q -c 1 -P 1 -p {port} -n {count} -t {test}".split()
        return rig.machine.spawn([*pinned(rig), *argv])

    return client


def finish(client: Process, count: int) -> None:
    report = client.wait(TIMEOUT).check()
    is_ab = "ApacheBench" in report.stdout
    assert (f" {count * PAGE_SIZE} bytes" if is_ab else "per second") in report.stdout, report


def servers(rig: Rig) -> Iterator[Server]:
    home, port = rig.machine.tmpdir(), rig.machine.free_port()
    rig.machine.write(home / "index.html", "x" * PAGE_SIZE)
    rig.machine.write(home / "nginx.conf", NGINX.format(home=home, port=port))
    rig.machine.write(home / "apache.conf", APACHE.format(home=home, port=port))
    nginx = Command(["/usr/sbin/nginx", "-c", home / "nginx.conf"])
    yield Server(nginx, port, {"nginx, keep-alive": fetch("-k"), "nginx, new connection": fetch()})
    apache = ["/usr/sbin/apache2", "-D", "FOREGROUND", "-f", home / "apache.conf"]
    unwinder = "/usr/lib/x86_64-linux-gnu/libgcc_s.so.1"
    yield Server(Command(apache, [*MODULES, unwinder]), port, {"Apache, keep-alive": fetch("-k")})
    redis = ["/usr/bin/redis-server", "--bind", "127.0.0.1", "--port", port, "--save", ""]
    yield Server(Command(redis), port, {"redis SET": ask("set"), "redis GET": ask("get")})


@contextmanager
def running(rig: Rig, variant: Variant, server: Server) -> Iterator[Process]:
    command = replace(server.command, cpu=CPUS[0]) if rig.unit == TIMED else server.command
    with rig.spawn(variant, command) as process:
        process.wait_port(server.port, TIMEOUT)
        for client in server.clients.values():
            finish(client(rig, server.port, 100), 100)
        yield process
        process.stop().check()


def spent(rig: Rig, process: Process) -> int:
    return sum(map(int, rig.shell(SPENT, process.pid).split()[::3]))


def batch(rig: Rig, server: Server, process: Process, work: str) -> float:
    count, before = 100 if rig.quick else 1000, spent(rig, process)
    finish(server.clients[work](rig, server.port, count), count)
    return (spent(rig, process) - before) / count


def count_instructions(rig: Rig, server: Server) -> Iterator[Figure]:
    def measure(variant: Variant) -> Sequence[float]:
        with running(rig, variant, server) as process:
            return [
                statistics.median(batch(rig, server, process, work) for _ in range(batches))
                for work in server.clients
            ]

    batches = 1 if rig.quick else 5
    yield from rig.compare("A request", list(server.clients), measure, 1)


def time_at_once(rig: Rig, copies: dict[Variant, Server]) -> Iterator[Figure]:
    """A CPU's speed drifts by more than is to be measured, so the variants share one."""
    works = next(iter(copies.values())).clients
    times: dict[tuple[str, Variant], list[float]] = {(w, v): [] for w in works for v in copies}
    count = 100 if rig.quick else 5000
    for _ in range(rig.rounds(9)):
        with ExitStack() as stack:
            started = {v: stack.enter_context(running(rig, v, copies[v])) for v in copies}
            for work in works:
                before = {variant: spent(rig, started[variant]) for variant in copies}
                asking = [each.clients[work](rig, each.port, count) for each in copies.values()]
                for client in asking:
                    finish(client, count)
                for variant in copies:
                    used = spent(rig, started[variant]) - before[variant]
                    times[work, variant].append(used / count)
    for (work, variant), samples in times.items():
        yield Figure("A request", work, variant.name, rig.unit, samples)


def count_calls(rig: Rig, server: Server) -> Iterator[Figure]:
    """For a server that is one process."""
    requests, log = 1000, rig.machine.tmpdir() / "calls"
    with running(rig, rig.variants[0], server) as process:
        for work, client in server.clients.items():
            with rig.machine.spawn(["strace", "-o", log, "-p", process.pid]) as tracer:
                wait_for(tracer, "attached")
                finish(client(rig, server.port, requests), requests)
                tracer.stop(signal.SIGINT)
            calls = len(rig.machine.read(log).splitlines()) / requests
            yield Figure("A request", work, rig.variants[0].name, "system calls", [calls])


def measure(rig: Rig) -> Iterator[Figure]:
    for copies in zip(*(servers(rig) for _ in rig.variants), strict=True):
        server = copies[0]
        rig.prepare(server.command.argv[0], *server.command.loads)
        if rig.unit != TIMED:
            yield from count_instructions(rig, server)
            continue
        yield from time_at_once(rig, dict(zip(rig.variants, copies, strict=True)))
        if "redis GET" in server.clients:
            yield from count_calls(rig, server)
