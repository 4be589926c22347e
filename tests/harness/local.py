"""The two machines that share this kernel, and so never have the module."""

import functools
import hashlib
import os
import socket
import stat
import subprocess
from pathlib import Path

from .machine import Machine
from .paths import AGENT, BUILD, DISASM, REPO

SUDO = ["sudo"] if os.geteuid() else []

# Root's tests also run as "nobody", who must reach a repository in a closed directory such
# as /root. In the agent's own mount namespace, that directory holds nothing else.
REVEAL = """
    cd "$2"
    mount -t tmpfs -o mode=755 open "$1"
    (umask 022 && mkdir -p "$2")
    mount --no-canonicalize --bind . "$2"
    shift 2
    exec "$@"
"""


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
        command = AGENT
        closed = [parent for parent in REPO.parents if not parent.stat().st_mode & stat.S_IXOTH]
        if closed and not SUDO:
            reveal = ["sh", "-ec", REVEAL, "sh", str(closed[-1]), str(REPO)]
            command = ["unshare", "--mount", *reveal, *AGENT]
        return subprocess.Popen(command, stdin=channel.fileno(), stdout=channel.fileno())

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
