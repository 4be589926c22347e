"""What the core tests share."""

from dataclasses import dataclass

from harness import ENX, PROGRAMS, Result

STEPS = PROGRAMS / "core/steps"
FIND_MAP = PROGRAMS / "core/find-map"


@dataclass
class Outcome:
    result: Result
    marked: bool


def steps(machine, *names, user=None, **env):
    """Runs the steps under enx, in a directory of their own."""
    home = machine.tmpdir(user)
    result = machine.run([STEPS, *names], enx=True, env=env, cwd=home, user=user)
    return Outcome(result, machine.exists(home / "marker"))


def assert_clean(outcome):
    assert outcome.result.check().stdout.endswith("done\n")
    assert outcome.marked


def assert_killed(outcome, check):
    result = outcome.result
    assert (result.signal, outcome.marked, result.stdout) == (9, False, ""), result
    assert [(report.check, report.action) for report in result.reports] == [(check, "kill")]


def assert_audited(outcome, *checks):
    result = outcome.result
    assert (result.status, outcome.marked, result.stdout) == (0, True, "done\n"), result
    found = [(report.check, report.action) for report in result.reports]
    assert found == [(check, "audit") for check in checks], result


def status(machine, pid, user=None):
    """The fields that `enx status` prints."""
    result = machine.run([ENX, "status", pid], user=user)
    fields = dict(field.split("=") for field in result.stdout.split())
    assert fields.get("pid") == str(pid), result
    assert (result.status == 0) == (fields["state"] == "full"), result
    return fields


def map_name(machine, file):
    return machine.run([FIND_MAP, file]).check().stdout.strip()
