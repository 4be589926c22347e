"""What every machine offers, by way of the agent that runs on it."""

import copy
import json
import os
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import PurePosixPath
from typing import Any, Self

from .paths import BUILD, DISASM, LIBENX
from .result import Result

Name = str | os.PathLike[str]
Command = str | Sequence[Name | int]

PATH = "/usr/sbin:/usr/bin:/sbin:/bin"
TIMEOUT = 180.0


class MachineError(Exception):
    """The machine itself failed: it died or hung, or its kernel warned."""


def to_wire(data: str | bytes) -> str:
    return os.fsencode(data).decode("latin-1")


def from_wire(text: str) -> str:
    return os.fsdecode(text.encode("latin-1"))


class Process:
    """A running command. Leaving a `with` block kills what is left of its process group."""

    def __init__(self, machine: "Machine", argv: list[str], pid: int, log_start: int) -> None:
        self.machine, self.argv, self.pid, self._log_start = machine, argv, pid, log_start

    def poll(self, seconds: float = 0) -> Result:
        """The output so far; `returncode` is None if it still runs after `seconds`."""
        reply = self.machine.call("wait", pid=self.pid, seconds=seconds, log_start=self._log_start)
        out, err = from_wire(reply["stdout"]), from_wire(reply["stderr"])
        log = "".join(f"{line}\n" for line in reply["kernel_log"])
        return Result(self.argv, self.pid, reply["returncode"], out, err, log)

    def wait(self, timeout: float = TIMEOUT) -> Result:
        """Waits for the end. Past the timeout, kills the command and raises TimeoutError."""
        result = self.poll(timeout)
        if result.returncode is None:
            self.kill(signal.SIGKILL, group=True)
            raise TimeoutError(f"no end after {timeout:g} s: {result}")
        return result

    def wait_port(self, port: int, timeout: float = TIMEOUT) -> None:
        """Waits until a loopback port accepts; fails at once if the command does."""
        if not self.machine.call("wait_port", pid=self.pid, port=port, seconds=timeout):
            raise AssertionError(f"nothing listens on port {port}: {self.poll()}")

    def wait_until(self, condition: Callable[[], bool], timeout: float = TIMEOUT) -> None:
        """Waits until `condition` holds; fails at once if the command ends."""
        deadline = time.monotonic() + timeout
        while not condition():
            result = self.poll(0.05)
            if result.returncode is not None or time.monotonic() > deadline:
                raise AssertionError(f"waited in vain: {result}")

    def kill(self, number: int, group: bool = False) -> None:
        self.machine.call("kill", pid=self.pid, number=number, group=group)

    def stop(self, number: int = signal.SIGTERM, timeout: float = TIMEOUT) -> Result:
        """Sends a signal and waits for the end."""
        self.kill(number)
        return self.wait(timeout)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self.machine.running:
            self.kill(signal.SIGKILL, group=True)
            self.poll(TIMEOUT)


class Machine:
    """Starts on first use, and again after a failure. Use it from one thread."""

    name: str
    has_module = False
    glibc = ""
    """The version that stands in for the machine's own, if any."""
    backend = "wrappers"
    """The one that enx uses there."""
    patience = 120.0
    """Seconds that the agent may be late before the machine counts as hung."""

    def __init__(self) -> None:
        self._agent: tuple[subprocess.Popen[bytes], socket.socket] | None = None
        self._base: Machine | None = None

    def with_glibc(self, version: str) -> Self:
        """The same machine, but its commands find that glibc in place of the test root's."""
        if not version:
            return self
        view = self._view(f"{self.name}+{version}")
        view.glibc = version
        return view

    def with_user_backend(self) -> Self:
        """The same machine, but enx must use the `user` back end there."""
        view = self._view("user")
        view.backend = "user"
        return view

    def _view(self, name: str) -> Self:
        view = copy.copy(self)
        view.name, view._base, view._agent = name, self._base or self, None
        return view

    def _launch(self, channel: socket.socket) -> subprocess.Popen[bytes]:
        """Starts the agent on the far end of `channel`."""
        raise NotImplementedError

    def _enx_env(self, program: str) -> dict[str, str]:
        """What this machine adds to the environment of a protected program."""
        return {}

    def _diagnosis(self) -> str:
        return ""

    def _fault(self) -> str | None:
        """Why the machine is unfit although its agent answers."""
        return None

    def _halt(self, process: subprocess.Popen[bytes]) -> None:
        process.wait()

    @property
    def running(self) -> bool:
        return (self._base or self)._agent is not None

    def close(self) -> None:
        """Ends the machine and everything on it."""
        if self._agent:
            (process, channel), self._agent = self._agent, None
            channel.close()
            self._halt(process)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return self.name

    def call(self, op: str, **arguments: Any) -> Any:
        """Calls a method of the agent."""
        if self._base:
            glibc = self.glibc and str(BUILD / "glibcs" / self.glibc)
            return self._base.call(op, glibc=glibc, **arguments)
        if not self._agent:
            near, far = socket.socketpair()
            with far:
                self._agent = self._launch(far), near
        channel = self._agent[1]
        channel.settimeout(self.patience + arguments.get("seconds", 0))
        try:
            channel.sendall(json.dumps({"op": op, **arguments}).encode() + b"\n")
            with channel.makefile("rb") as replies:
                line = replies.readline()
            fault = self._fault() or (None if line.endswith(b"\n") else "died")
        except TimeoutError:
            fault = "hangs"
        except ConnectionError:
            fault = self._fault() or "died"
        if fault:
            message = f"{self.name} {fault}\n{self._diagnosis()}"
            self.close()
            raise MachineError(message)
        reply = json.loads(line)
        if "error" in reply:
            raise OSError(*reply["error"])
        return reply["value"]

    def spawn(
        self,
        command: Command,
        *,
        enx: bool = False,
        env: Mapping[str, Name | None] | None = None,
        user: str | None = None,
        cwd: Name | None = None,
        stdin: str | bytes = "",
    ) -> Process:
        """Starts a command: a list of arguments, or a string for `sh -c`.

        enx    preloads the library; with the module, also sets ENX_REQUIRE=kernel
        env    is added to PATH, HOME, LANG and those; a value of None removes a name
        user   such as "nobody"; the default is root (on the host, whoever runs the tests)
        cwd    is by default the user's HOME, a temporary directory
        """
        argv = ["sh", "-c", command] if isinstance(command, str) else [str(a) for a in command]
        merged: dict[str, Name | None] = {"PATH": PATH, "LANG": "C.UTF-8"}
        if not self.has_module:
            merged["ENX_BACKEND"] = self.backend
        if enx:
            merged.update(self._enx_env(argv[0]), LD_PRELOAD=LIBENX)
        merged |= env or {}
        started = self.call(
            "spawn",
            argv=argv,
            env={name: str(value) for name, value in merged.items() if value is not None},
            user=user,
            cwd=cwd and str(cwd),
            stdin=to_wire(stdin),
        )
        return Process(self, argv, **started)

    def run(self, command: Command, *, timeout: float = TIMEOUT, **options: Any) -> Result:
        """Runs a command to its end, with the options of `spawn`."""
        return self.spawn(command, **options).wait(timeout)

    def analyse(self, *names: Name) -> None:
        """Puts maps in the store for commands, files or whole directories, and their libraries.

        What is not an x86-64 program or library is passed over.
        """
        if files := self.call("elf_files", names=[str(name) for name in names], search=PATH):
            self.run([DISASM, *files], env=self.store_env(), timeout=1200).check()

    def store_env(self) -> dict[str, str]:
        """The variables by which a tool finds this machine's store."""
        return self._enx_env("")

    def tmpdir(self, user: str | None = None) -> PurePosixPath:
        """A new directory (mode 755) that `user` owns. It goes when the machine does."""
        return PurePosixPath(self.call("tmpdir", user=user))

    def read(self, path: Name) -> str:
        """A file's text; os.fsencode gives its exact bytes."""
        return from_wire(self.call("read", path=str(path)))

    def write(self, path: Name, data: str | bytes, mode: int | None = None) -> None:
        """Writes a file, and makes its directory if need be."""
        self.call("write", path=str(path), data=to_wire(data), mode=mode)

    def exists(self, path: Name) -> bool:
        return bool(self.call("exists", path=str(path)))

    def free_port(self) -> int:
        return int(self.call("free_port"))
