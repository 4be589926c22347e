"""What the tests of call types, edges, arguments and profiles share."""

import functools
import subprocess
from dataclasses import dataclass

from harness import ENX, LIBENX, PROGRAMS, Result

HERE = PROGRAMS / "calls"
POINTERS = HERE / "pointers"
LIBC = "/usr/lib/x86_64-linux-gnu/libc.so.6"


@functools.cache
def offsets(machine, path):
    if path == LIBC:
        lines = machine.run(["nm", "-D", "--defined-only", path]).check().stdout
    else:
        lines = subprocess.check_output(["nm", "--defined-only", path], text=True)
    return {row[2].split("@")[0]: row[0] for row in map(str.split, lines.splitlines())}


def place(machine, where, name, program=POINTERS):
    """As place.h takes it. `where` is "own", "wrapper" or "libc"."""
    path = {"own": program, "wrapper": LIBENX, "libc": LIBC}[where]
    return {"own": "", "wrapper": "libenx", "libc": "libc.so"}[
        where
    ] + f"+0x{offsets(machine, path)[name]}"


@dataclass
class Outcome:
    result: Result
    marked: bool

    @property
    def reports(self):
        found = self.result.kernel_reports or self.result.reports
        return [(report.check, report.reason, report.action) for report in found]

    def passes(self):
        assert self.result.check() and self.marked, self.result

    def dies(self, check, reason):
        assert (self.result.signal, self.marked) == (9, False), self.result
        assert self.reports == [(check, reason, "kill")], self.result

    def is_audited(self, check, reason):
        assert self.marked and self.reports, self.result
        assert set(self.reports) == {(check, reason, "audit")}, self.result


@functools.cache
def prepare(machine):
    """A guest would be slow to make the maps of what the cases start."""
    machine.analyse(ENX, "sh", "true", "touch", "env")


def attempt(machine, *command, enx=True, **env):
    prepare(machine)
    home = machine.tmpdir()
    result = machine.run(command, enx=enx, cwd=home, env={"MARKER": home / "marker", **env})
    return Outcome(result, machine.exists(home / "marker"))


def ways(machine):
    return ["wrapper", "libc"] if machine.backend != "wrappers" else ["wrapper"]


def learn(machine, *command, profile=None, status=0):
    profile = profile or machine.tmpdir() / "learned.profile"
    prepare(machine)
    machine.analyse(command[0])
    env = {**machine.store_env(), "MARKER": machine.tmpdir() / "marker"}
    argv = [ENX, "learn", "--output", profile, "--", *command]
    result = machine.run(argv, env=env, cwd=machine.tmpdir())
    assert result.status == status and not result.reports, result
    return profile


def edit(machine, profile, old, new):
    machine.write(profile, machine.read(profile).replace(old, new))
    return profile


def written(machine, text):
    profile = machine.tmpdir() / "own.profile"
    machine.write(profile, text)
    return profile


def learn_edges(machine, *command, **options):
    """Each run has its marker in another place, so the arguments are left unchecked."""
    return edit(machine, learn(machine, *command, **options), "arguments audit", "arguments off")
