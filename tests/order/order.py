"""What the tests of flow and mtd share."""

from harness import PROGRAMS

SEQUENCE = PROGRAMS / "order/sequence"


def run(machine, *arguments, enx=True, **env):
    """The result, and whether it made its marker."""
    marker = machine.tmpdir() / "marker"
    result = machine.run([SEQUENCE, *arguments], enx=enx, env={"MARKER": marker, **env})
    return result, machine.exists(marker) or result.stdout == "marker"


def assert_passes(made):
    assert made[0].check() and made[1], made[0]


def assert_stopped(made, check):
    """Gives the report."""
    result, marked = made
    assert (result.signal, marked) == (9, False), result
    [report] = result.kernel_reports
    assert (report.check, report.action) == (check, "kill"), result
    return report
