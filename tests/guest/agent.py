"""Runs commands for the harness on the host, in the test root and as PID 1 of a guest.

Requests and replies are lines of JSON, on standard input and output or on the virtio port
named as the argument. A request names a method of Agent and its arguments. Bytes travel
as Latin-1. The agent has one thread, and drains its children's pipes whenever it waits.
"""

import ctypes
import json
import os
import pwd
import select
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

PR_SET_CHILD_SUBREAPER = 36
CLONE_NEWNS = 0x20000
MS_BIND = 0x1000
LIBC = ctypes.CDLL(None, use_errno=True)


def checked(result: int, what: str) -> None:
    if result:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()), what)


class Glibcs:
    """A mount namespace for each directory of libraries, where those hide the machine's own."""

    def __init__(self) -> None:
        self.namespaces: dict[str, int] = {}
        self.current = ""

    def _keep(self, directory: str) -> None:
        self.namespaces[directory] = os.open("/proc/self/ns/mnt", os.O_RDONLY)

    def _make(self, directory: str) -> None:
        self.enter("")
        if not self.namespaces:
            self._keep("")
        checked(LIBC.unshare(CLONE_NEWNS), directory)
        # Enterprise Linux has its converters there.
        os.makedirs("/usr/lib64/gconv", exist_ok=True)
        for name in os.listdir(directory):
            for place in f"/usr/lib/x86_64-linux-gnu/{name}", f"/usr/lib64/{name}":
                if os.path.exists(place):
                    paths = os.fsencode(f"{directory}/{name}"), os.fsencode(place)
                    checked(LIBC.mount(*paths, None, MS_BIND, None), place)
        self._keep(directory)

    def enter(self, directory: str) -> None:
        """An empty name is the machine's own."""
        if directory == self.current:
            return
        if directory not in self.namespaces:
            self._make(directory)
        checked(LIBC.setns(self.namespaces[directory], CLONE_NEWNS), directory)
        self.current = directory


class Agent:
    def __init__(self, in_guest: bool) -> None:
        self.children: dict[int, subprocess.Popen[bytes]] = {}
        self.outputs: dict[int, list[bytearray]] = {}
        self.pipes: dict[int, bytearray] = {}
        self.log: list[str] = []
        self.kmsg = os.open("/dev/kmsg", os.O_RDONLY | os.O_NONBLOCK) if in_guest else None
        self.scratch = tempfile.mkdtemp(prefix="enx-")
        os.chmod(self.scratch, 0o755)
        LIBC.prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        self.wakeup, waker = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
        signal.set_wakeup_fd(waker, warn_on_full_buffer=False)
        signal.signal(signal.SIGCHLD, lambda *_: None)

    def _reap(self) -> None:
        with suppress(ChildProcessError):
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                if ended[0] in self.children:
                    self.children[ended[0]].returncode = os.waitstatus_to_exitcode(ended[1])

    def _pump(self, timeout: float | None, *others: int) -> list[int]:
        """Waits for output, a child's end or input on `others`; returns what was ready."""
        ready = select.select([self.wakeup, *self.pipes, *others], [], [], timeout)[0]
        for fd in ready:
            if fd == self.wakeup:
                os.read(fd, 4096)
                self._reap()
            elif fd in self.pipes:
                if data := os.read(fd, 1 << 20):
                    self.pipes[fd] += data
                else:
                    del self.pipes[fd]
                    os.close(fd)
        return ready

    def _until(self, done: Callable[[], bool], timeout: float, step: float) -> bool:
        deadline = time.monotonic() + timeout
        while not done():
            if (left := deadline - time.monotonic()) <= 0:
                return False
            self._pump(min(left, step))
        return True

    def _account(self, user: str | None) -> pwd.struct_passwd | None:
        """The account to change to. An agent that is not root is unprivileged already."""
        return pwd.getpwnam(user) if user and os.geteuid() == 0 else None

    def _home(self, user: str | None) -> str:
        home = f"{self.scratch}/home-{user or 'default'}"
        if not os.path.isdir(home):
            os.rename(self.tmpdir(user), home)
        return home

    def _read_log(self) -> None:
        while self.kmsg is not None:
            try:
                record = os.read(self.kmsg, 8192).decode("latin-1")
            except BlockingIOError:
                return
            except BrokenPipeError:
                self.log.append("[older records were overwritten]")
                continue
            self.log.append(record.partition(";")[2].partition("\n")[0])

    def kernel_log(self, since: int) -> list[str]:
        self._read_log()
        return self.log[since:]

    def spawn(
        self, argv: list[str], env: dict[str, str], user: str | None, cwd: str | None, stdin: str
    ) -> dict[str, int]:
        self._read_log()
        account, home = self._account(user), self._home(user)
        pipes = [os.pipe(), os.pipe()]
        try:
            with open(os.memfd_create("stdin"), "w+b") as source:
                source.write(stdin.encode("latin-1"))
                source.seek(0)
                for _, end in pipes:
                    os.fchmod(end, 0o666)  # so that any user may open /dev/stderr
                child = subprocess.Popen(
                    argv,
                    env={"HOME": home, **env},
                    cwd=cwd or home,
                    stdin=source if stdin else subprocess.DEVNULL,
                    stdout=pipes[0][1],
                    stderr=pipes[1][1],
                    start_new_session=True,
                    user=account.pw_uid if account else None,
                    group=account.pw_gid if account else None,
                    extra_groups=[] if account else None,
                )
        finally:
            outputs = [self.pipes.setdefault(start, bytearray()) for start, _ in pipes]
            for _, end in pipes:
                os.close(end)
        self.children[child.pid], self.outputs[child.pid] = child, outputs
        return {"pid": child.pid, "log_start": len(self.log)}

    def wait(self, pid: int, seconds: float, log_start: int) -> dict[str, Any]:
        """The output so far, and the return code if the child ends in time."""
        child = self.children[pid]
        self._until(lambda: child.returncode is not None, seconds, seconds)
        self._pump(0)
        stdout, stderr = (output.decode("latin-1") for output in self.outputs[pid])
        return {
            "returncode": child.returncode,
            "stdout": stdout,
            "stderr": stderr,
            "kernel_log": self.kernel_log(log_start),
        }

    def kill(self, pid: int, number: int, group: bool) -> None:
        with suppress(ProcessLookupError):
            if group:
                os.killpg(pid, number)
            elif self.children[pid].returncode is None:
                os.kill(pid, number)

    def tmpdir(self, user: str | None) -> str:
        path = tempfile.mkdtemp(dir=self.scratch)
        os.chmod(path, 0o755)
        if account := self._account(user):
            os.chown(path, account.pw_uid, account.pw_gid)
        return path

    def read(self, path: str) -> str:
        with open(path, "rb") as file:
            return file.read().decode("latin-1")

    def write(self, path: str, data: str, mode: int | None) -> None:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(path, "wb") as file:
            file.write(data.encode("latin-1"))
        if mode is not None:
            os.chmod(path, mode)

    def exists(self, path: str) -> bool:
        return os.path.lexists(path)

    def elf_files(self, names: list[str], search: str) -> list[str]:
        """The ELF files among commands, files and the contents of directories."""
        paths = set()
        for name in names:
            paths.add(shutil.which(name, path=search) or name)
            for parent, _, files in os.walk(name) if os.path.isabs(name) else ():
                paths.update(os.path.join(parent, file) for file in files)
        found = set()
        for path in filter(os.path.isfile, paths):
            with open(path, "rb") as file:
                head = file.read(20)
            if head[:5] == b"\x7fELF\x02" and head[16:] in (b"\2\0\x3e\0", b"\3\0\x3e\0"):
                found.add(os.path.realpath(path))
        return sorted(found)

    def free_port(self) -> int:
        with socket.create_server(("127.0.0.1", 0)) as server:
            return int(server.getsockname()[1])

    def wait_port(self, pid: int, port: int, seconds: float) -> bool:
        """Whether the port accepts before the time is up or the child fails."""

        def accepts() -> bool:
            with socket.socket() as client:
                return client.connect_ex(("127.0.0.1", port)) == 0

        child = self.children[pid]
        ended = self._until(lambda: bool(child.returncode) or accepts(), seconds, 0.1)
        return ended and not child.returncode

    def serve(self, source: int, sink: int) -> None:
        glibcs = Glibcs()
        with open(source, "rb") as requests, open(sink, "wb") as replies:
            while True:
                while source not in self._pump(None, source):
                    pass
                if not (line := requests.readline()):
                    return
                request = json.loads(line)
                try:
                    glibcs.enter(request.pop("glibc", ""))
                    reply = {"value": getattr(self, request.pop("op"))(**request)}
                except OSError as error:
                    reply = {"error": [error.errno, error.strerror, error.filename]}
                replies.write(json.dumps(reply).encode() + b"\n")
                replies.flush()

    def close(self) -> None:
        """Ends every descendant: as a subreaper, the agent inherits them one by one."""
        while pids := self.read(f"/proc/self/task/{os.getpid()}/children").split():
            for pid in map(int, pids):
                os.kill(pid, signal.SIGKILL)
            os.wait()
        shutil.rmtree(self.scratch, ignore_errors=True)


def main() -> None:
    os.umask(0o022)
    in_guest = len(sys.argv) > 1
    source = os.open(sys.argv[1], os.O_RDWR) if in_guest else 0
    agent = Agent(in_guest)
    try:
        agent.serve(source, os.dup(source if in_guest else 1))
    finally:
        if not in_guest:
            agent.close()


if __name__ == "__main__":
    main()
