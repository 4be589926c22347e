"""The two machines that share this kernel, and so never have the module."""

import functools
import hashlib
import os
import socket
import subprocess
from pathlib import Path

from .machine import Machine
from .paths import AGENT, BUILD, DISASM, REPO

SUDO = ["sudo"] if os.geteuid() else []


@functools.cache
def store(kind: str) -> Path:
    """A map store that only this build of the analyser has filled."""
    build = hashlib.sha256(DISASM.read_bytes() if DISASM.exists() else b"").hexdigest()[:12]
    path = BUILD / "stores" / f"{kind}-{build}"
    path.parent.mkdir(mode=0o755, exist_ok=True)
    subprocess.run([*(SUDO if kind == "root" else []), "install", "-d", path], check=True)
    return path


def prepare(script: str, *arguments: str) -> None:
    subprocess.run([REPO / "scripts" / script, *arguments], check=True)


class Host(Machine):
    """This machine, as the user who runs the tests."""

    name = "host"

    def _launch(self, channel: socket.socket) -> subprocess.Popen[bytes]:
        return subprocess.Popen(AGENT, stdin=channel.fileno(), stdout=channel.fileno())

    def _enx_env(self, program: str) -> dict[str, str]:
        return {"ENX_STORE": str(store("host"))}


class Root(Machine):
    """A throw-away copy of the Debian test root, with its own processes and loopback.

    The repository is read-only. /var/cache/enx is the store that guests see too.
    """

    name = "root"

    def _launch(self, channel: socket.socket) -> subprocess.Popen[bytes]:
        prepare("root")
        unshare = ["unshare", "--mount", "--pid", "--net", "--ipc", "--uts", "--kill-child"]
        enter = [str(REPO / "tests/guest/enter-root"), str(REPO), str(store("root"))]
        return subprocess.Popen(
            [*SUDO, *unshare, *enter, *AGENT], stdin=channel.fileno(), stdout=channel.fileno()
        )
