"""Runs cases, and says what became of them."""

import signal
from dataclasses import dataclass

from harness import PROGRAMS, Machine, Report, Result
from violations import Case, Stop

VIOLATE = PROGRAMS / "violations/violate"
PLUGIN = PROGRAMS / "violations/plugin.so"


@dataclass
class Attempt:
    result: Result
    marked: bool


def attempt(machine: Machine, case: Case, *, enx: bool = True, **env: str) -> Attempt:
    marker = machine.tmpdir() / "marker"
    if enx and machine.has_module:
        machine.analyse(PLUGIN)
    if case.checks:
        env["ENX_CHECKS"] = case.checks
    result = machine.run([VIOLATE, case.name, case.goal, marker, case.argument], enx=enx, env=env)
    return Attempt(result, machine.exists(marker))


def assert_succeeds(made: Attempt) -> None:
    made.result.check()
    assert made.marked, made.result


def reports_of(result: Result) -> list[Report]:
    """A process with a filter of its own reports through the module's log alone."""
    sandboxed = "sandbox" in result.argv[1] or "without_map" in result.argv[1]
    return (sandboxed and result.kernel_reports) or result.reports


def assert_reports(result: Result, stop: Stop, action: str) -> None:
    assert reports_of(result), result
    report = reports_of(result)[0]
    assert report.check in stop.check.split() and report.action == action, result
    assert not stop.syscall or report.syscall == stop.syscall, result
    assert not stop.reasons or report.reason in stop.reasons, result


def assert_stopped(made: Attempt, stop: Stop) -> None:
    assert (made.result.signal, made.marked) == (signal.SIGKILL, False), made.result
    assert_reports(made.result, stop, "kill")
    assert len(reports_of(made.result)) == 1, made.result
