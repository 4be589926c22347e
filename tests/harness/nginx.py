"""Debian's nginx under enx, serving one page on loopback."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import PurePosixPath

from .machine import Machine, Name, Process
from .paths import PROGRAMS

PAGE = "served under enx"
CONFIGURATION = """
daemon off;
worker_processes 2;
pid {home}/pid;
error_log {home}/errors notice;
events {{}}
http {{
    access_log off;
    server {{ listen 127.0.0.1:{port}; root {home}; }}
}}
"""


@dataclass
class Nginx:
    master: Process
    home: PurePosixPath
    port: int

    def fetch(self, connections: int, requests: int) -> Process:
        """Starts a client, which prints how many good answers it got."""
        arguments: list[Name | int] = [self.port, connections, requests, PAGE]
        return self.master.machine.spawn([PROGRAMS / "core/fetch", *arguments])

    def workers(self) -> set[int]:
        pid = self.master.pid
        return set(map(int, self.master.machine.read(f"/proc/{pid}/task/{pid}/children").split()))

    def errors(self) -> list[str]:
        """The lines of its log that are worse than a notice."""
        lines = self.master.machine.read(self.home / "errors").splitlines()
        return [line for line in lines if "[notice]" not in line]


@contextmanager
def nginx(machine: Machine, env: Mapping[str, Name] | None = None) -> Iterator[Nginx]:
    home, port = machine.tmpdir(), machine.free_port()
    machine.write(home / "index.html", PAGE)
    machine.write(home / "nginx.conf", CONFIGURATION.format(home=home, port=port))
    with machine.spawn(["nginx", "-c", home / "nginx.conf"], enx=True, env=env) as master:
        master.wait_port(port)
        server = Nginx(master, home, port)
        master.wait_until(lambda: len(server.workers()) == 2)
        yield server
