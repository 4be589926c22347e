"""What a server spends on a request, kernel included. The client's work is not counted."""

import signal
import statistics
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from figures import TIMED, Figure
from harness import Process
from rig import TIMEOUT, Command, Rig, Variant, wait_for

PAGE_SIZE = 6745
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


@dataclass(frozen=True)
class Server:
    command: Command
    port: int
    clients: dict[str, Callable[[Rig, int, int], None]]
    """By the work's name. Each makes that many requests to a port."""


def fetch(*options: str) -> Callable[[Rig, int, int], None]:
    def client(rig: Rig, port: int, count: int) -> None:
        url = f"http://127.0.0.1:{port}/index.html"
        report = rig.machine.run(["ab", "-q", *options, "-n", count, url], timeout=TIMEOUT).check()
        assert f" {count * PAGE_SIZE} bytes" in report.stdout, report

    return client


def ask(test: str) -> Callable[[Rig, int, int], None]:
    def client(rig: Rig, port: int, count: int) -> None:
        rig.shell("redis-benchmark -q -c 1 -P 1 -p {} -n {} -t {}", port, count, test)

    return client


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
    with rig.spawn(variant, server.command) as process:
        process.wait_port(server.port, TIMEOUT)
        for client in server.clients.values():
            client(rig, server.port, 100)
        yield process
        process.stop().check()


def batch_size(rig: Rig) -> int:
    return 100 if rig.quick else 10_000 if rig.unit == TIMED else 1000


def compare(rig: Rig, server: Server) -> Iterator[Figure]:
    count, batches = batch_size(rig), 1 if rig.quick or rig.unit == TIMED else 5

    def spent(process: Process) -> int:
        return sum(map(int, rig.shell(SPENT, process.pid).split()[::3]))

    def batch(process: Process, client: Callable[[Rig, int, int], None]) -> float:
        before = spent(process)
        client(rig, server.port, count)
        return (spent(process) - before) / count

    def measure(variant: Variant) -> Sequence[float]:
        with running(rig, variant, server) as process:
            return [
                statistics.median(batch(process, client) for _ in range(batches))
                for client in server.clients.values()
            ]

    yield from rig.compare("A request", list(server.clients), measure, rig.rounds(9))


def count_calls(rig: Rig, server: Server) -> Iterator[Figure]:
    """For a server that is one process."""
    count, log = 1000, rig.machine.tmpdir() / "calls"
    with running(rig, rig.variants[0], server) as process:
        for work, client in server.clients.items():
            with rig.machine.spawn(["strace", "-o", log, "-p", process.pid]) as tracer:
                wait_for(tracer, "attached")
                client(rig, server.port, count)
                tracer.stop(signal.SIGINT)
            calls = len(rig.machine.read(log).splitlines()) / count
            yield Figure("A request", work, rig.variants[0].name, "system calls", [calls])


def measure(rig: Rig) -> Iterator[Figure]:
    for server in servers(rig):
        rig.prepare(server.command.argv[0], *server.command.loads)
        yield from compare(rig, server)
        if rig.unit == TIMED and "redis GET" in server.clients:
            yield from count_calls(rig, server)
