"""What the tests of relaxations share."""

import functools
import re
import signal
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass

from harness import ENX, LIBENX, PROGRAMS, REPO, Result

HERE = PROGRAMS / "relaxations"
RELAX = HERE / "relax"
LIBC = "/usr/lib/x86_64-linux-gnu/libc.so.6"
LISTED = re.findall(
    r'^RELAXATION\(\w+, "(\S+)", (\w+),', (REPO / "include/enx/relaxations.def").read_text(), re.M
)
WIDE = {word for word, scope in LISTED if scope == "PROCESS"}


@functools.cache
def place(machine, name):
    """Of one of the program's functions, or else of libc's, as place.h takes it."""
    own = subprocess.check_output(["nm", "--defined-only", RELAX], text=True)
    if found := re.search(rf"^(\w+) t {name}$", own, re.M):
        return f"+0x{found[1]}"
    theirs = machine.run(["nm", "-D", "--defined-only", LIBC]).check().stdout
    return "libc.so+0x" + re.search(rf"^(\w+) . {name}@", theirs, re.M)[1]


@functools.cache
def wrapper(name):
    listing = subprocess.check_output(["nm", "-D", LIBENX], text=True)
    return "libenx+0x" + re.search(rf"^(\w+) T {name}$", listing, re.M)[1]


@dataclass
class Outcome:
    result: Result
    marked: bool

    @property
    def reports(self):
        return self.result.kernel_reports or self.result.reports

    def passes(self):
        assert self.result.check().stdout.endswith("done\n") and self.marked, self.result

    def dies(self, *reasons):
        assert (self.result.signal, self.marked) == (signal.SIGKILL, False), self.result
        assert [report.reason in reasons for report in self.reports] == [True], self.result


def run(machine, command, *, enx=True, **env):
    """`command` is a list, or the steps of `relax` with spaces between."""
    machine.analyse(HERE, ENX, "sh", "true")
    home = machine.tmpdir()
    argv = [RELAX, *command.split()] if isinstance(command, str) else command
    result = machine.run(argv, enx=enx, cwd=home, env={"MARKER": home / "marker", **env})
    return Outcome(result, machine.exists(home / "marker"))


@contextmanager
def staying(machine, steps, program=RELAX, **env):
    """Gives the process's ID, once it has done the steps."""
    machine.analyse(HERE, ENX)
    command = [program, *steps.split(), "stay"]
    with machine.spawn(command, enx=True, cwd=machine.tmpdir(), env=env) as process:
        process.wait_until(lambda: "ready" in process.poll().stdout)
        yield process.pid
        assert not process.poll().kernel_reports
