"""Runs the programs that do something unusual, and says what became of them."""

import json
import signal
from dataclasses import dataclass

from harness import ENX, PROGRAMS, Report, Result

HERE = PROGRAMS / "unusual"


@dataclass
class Outcome:
    result: Result
    marked: bool

    def passes(self) -> Result:
        assert self.result.check() and self.marked, self.result
        return self.result

    def dies(self, reasons: str = "") -> Report:
        assert (self.result.signal, self.marked) == (signal.SIGKILL, False), self.result
        [report] = self.result.reports
        assert report.action == "kill" and report.cure, self.result
        assert not reasons or report.reason in reasons.split(), self.result
        return report


def argv(command):
    """`command` is a program, its case and any argument, with spaces between."""
    program, *rest = command.split()
    return [HERE / program, *(HERE / word if word.endswith(".so") else word for word in rest)]


def run(machine, command, *, enx=True, **env):
    machine.analyse(HERE)
    home = machine.tmpdir()
    result = machine.run(argv(command), enx=enx, cwd=home, env=env)
    return Outcome(result, machine.exists(home / "marker"))


def learn(machine, command, **env):
    """Gives the profile's path, and what `enx learn` has said."""
    machine.analyse(HERE, ENX)
    profile = machine.tmpdir() / "profile"
    learning = [ENX, "learn", "--output", profile, "--", *argv(command)]
    result = machine.run(learning, cwd=profile.parent, env=env)
    assert result.status == 0, result
    # Each run has a working directory of its own.
    machine.write(profile, machine.read(profile).replace("arguments audit", "arguments off"))
    return profile, result.stderr


def status(machine, command, **env):
    """Of the program, once it has done its work."""
    machine.analyse(HERE, ENX)
    env = {"STAY": "1", **env}
    with machine.spawn(argv(command), enx=True, cwd=machine.tmpdir(), env=env) as process:
        process.wait_until(lambda: "ready" in process.poll().stdout)
        return json.loads(machine.run([ENX, "status", "--json", process.pid]).stdout)


def sees_every_call(machine):
    return machine.backend != "wrappers"
