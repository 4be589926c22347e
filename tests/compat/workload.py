"""Runs a script from workloads/ with and without enx, and checks that it was protected."""

import functools
import re
from dataclasses import dataclass
from pathlib import PurePosixPath

from harness import ENX, REPO, Guest, Machine, Process, Result
from harness.machine import PATH

SCRIPTS = REPO / "tests/compat/workloads"
DWARF = REPO / "build/dwarf"
TIMEOUT = 900
PROOF = re.compile(r"proof (\S+) (pid=.*|$)", re.MULTILINE)
SHELL_TOOLS = "cat chmod grep mkdir mkfifo mktemp rm seq setsid sh sha256sum sleep"


@dataclass(frozen=True)
class Workload:
    name: str
    command: str
    """A script's name and its arguments."""
    proves: str
    """The programs that the script must show to be protected."""
    uses: str = ""
    """Other programs and plugins. A guest gets their maps ready-made, which is faster."""
    stdin: str = ""
    user: str | None = None
    jit: bool = False
    switches: bool = False
    """It needs ENX_SWITCH_STACKS=1."""
    relaxations: str = ""
    """Those that every run uses, in any of its processes, besides its setting's and `no-module`."""
    by_chance: str = ""
    """Those that a run uses only if a signal comes at a certain moment."""
    with_flow: str = ""
    """Those that the check `flow` adds. With either setting it always adds `no-flow`."""
    warnings: str = ""
    """What `enx status` may warn of, besides its relaxations."""
    prefix: tuple[str, ...] = ()
    """A command that runs the script."""

    def __str__(self) -> str:
        return self.name

    @property
    def argv(self) -> list[str]:
        script, *arguments = self.command.split()
        return [*self.prefix, "bash", str(SCRIPTS / f"{script}.sh"), *arguments]

    @property
    def by_setting(self) -> set[str]:
        return {"jit"} if self.jit else {"switched-stack"} if self.switches else set()

    def certain(self, checks: str = "") -> set[str]:
        """The relaxations that a run with the module must use, under ENX_CHECKS=`checks`."""
        names = words(self.relaxations) | self.by_setting
        if "+flow" in checks:
            names |= words(self.with_flow) | ({"no-flow"} if self.by_setting else set())
        return names

    def analyse(self, machine: Machine) -> None:
        if isinstance(machine, Guest):
            machine.analyse(ENX, "bash", *f"{SHELL_TOOLS} {self.proves} {self.uses}".split())

    def spawn(self, machine: Machine, *, enx: bool, **env: str) -> Process:
        if enx:
            env["ENX_COMMAND"] = str(ENX)
            self.analyse(machine)
        return machine.spawn(self.argv, enx=enx, env=env, user=self.user, stdin=self.stdin)

    def run(self, machine: Machine, *, enx: bool, **env: str) -> Result:
        with self.spawn(machine, enx=enx, **env) as process:
            return process.wait(TIMEOUT)


@dataclass(frozen=True)
class Run:
    stdout: str
    counted: dict[str, int]
    """How far each of the module's counters rose; empty without the module."""
    relaxed: set[str]
    """The relaxations that the module counted, or that `enx status` showed."""


def counters(machine: Machine) -> dict[str, int]:
    return machine.counters() if isinstance(machine, Guest) else {}


def relaxations(machine: Machine) -> dict[str, int]:
    return machine.relaxations() if isinstance(machine, Guest) else {}


def words(listed: str) -> set[str]:
    return set(re.findall(r"[^, ]+", listed))


def check_proofs(
    workload: Workload, machine: Machine, result: Result, checks: str = "", mode: str = "enforce"
) -> set[str]:
    """Each line of `enx status` must show all the protection that the workload can have.

    Returns the relaxations that the lines show.
    """
    shown = set()
    needed = workload.by_setting
    if not machine.has_module:
        needed.add("no-module")
    possible = needed | workload.certain(checks) | words(workload.by_chance)
    proofs = PROOF.findall(result.stderr)
    assert {name for name, _ in proofs} == set(workload.proves.split()), result
    for name, line in proofs:
        status = dict(field.split("=") for field in line.split())
        reasons, used, warnings = (
            words(status.get(key, "")) for key in ("reasons", "relaxations", "warnings")
        )
        assert status.get("state") == ("reduced" if reasons else "full"), (name, line)
        assert needed <= reasons, (name, line)
        assert reasons | used <= possible, (name, line)
        assert warnings <= words(workload.warnings) | reasons, (name, line)
        assert (status["mode"], status["mapless"]) == (mode, "0"), (name, line)
        assert status["backend"] == machine.backend, (name, line)
        assert not words(status.get("denied", "")) & {"patches", "dispatch"}, (name, line)
        shown |= reasons | used
    return shown


@functools.cache
def native(workload: Workload, machine: Machine) -> str:
    """What the workload prints without enx."""
    return workload.run(machine, enx=False).check().stdout


@functools.cache
def protected(workload: Workload, machine: Machine, checks: str = "") -> Run:
    """Runs under enforcement. Fails on any violation, and on any lapse of protection."""
    before, relaxed_before = counters(machine), relaxations(machine)
    settings = {"ENX_JIT": f"{workload.jit}", "ENX_SWITCH_STACKS": f"{workload.switches}"}
    result = workload.run(machine, enx=True, ENX_CHECKS=checks, **settings)
    counted = {name: value - before[name] for name, value in counters(machine).items()}
    relaxed = {name for name, _ in relaxations(machine).items() - relaxed_before.items()}
    result.check()
    relaxed |= check_proofs(workload, machine, result, checks)
    if machine.has_module:
        assert (counted["by_wrapper"] > 0) != ("+mtd" in checks) and counted[
            "sent_back"
        ] > 0, counted
        assert counted["violations"] == counted["mapless"] == 0, counted
        assert workload.by_setting or counted["unrooted"] == 0, counted
        assert relaxed - words(workload.by_chance) == workload.certain(checks)
    return Run(result.stdout, counted, relaxed)


def learned(workload: Workload, machine: Machine, *options: str) -> PurePosixPath:
    """The profile of one run."""
    profile = machine.tmpdir() / "workload.profile"
    workload.analyse(machine)
    command = [str(ENX), "learn", *options, "--output", str(profile), "--", *workload.argv]
    machine.run(command, env={"ENX_COMMAND": ENX}, timeout=TIMEOUT).check()
    return profile


def with_dwarf(machine: Machine) -> dict[str, str]:
    """The variables under which a workload runs the builds of scripts/dwarf-builds."""
    machine.analyse(DWARF / "bin", DWARF / "lib")
    return {"PATH": f"{DWARF}/bin:{PATH}", "LD_LIBRARY_PATH": f"{DWARF}/lib"}
