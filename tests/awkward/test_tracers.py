"""strace and gdb on a protected process, and protected themselves."""

import re

import pytest
from harness import LIBENX
from innocent import AWKWARD, BUILT, protection


def test_strace(debian):
    debian.analyse(BUILT)
    home = debian.tmpdir()
    command = ["strace", "-f", "-o", "trace", AWKWARD, "fork_handlers"]
    result = debian.run(command, enx=True, cwd=home)
    assert result.check().stdout == protection(debian)
    trace = debian.read(home / "trace")
    for call in ["fchmod", "mknodat"]:
        assert re.search(rf"{call}\(-1, .* = -1 EBADF", trace)


def test_strace_attaches_to_a_sleeping_call(debian):
    debian.analyse(BUILT)
    home = debian.tmpdir()
    script = f"""
        mkfifo in out
        LD_PRELOAD={LIBENX} {AWKWARD} wait_for_tracer &
        : <out
        strace -o trace -p $! 2>said &
        until grep -qs openat trace; do sleep 0.1; done
        : >in
        wait
    """
    assert debian.run(script, cwd=home).check().stdout == protection(debian)
    assert "+++ exited with 0 +++" in debian.read(home / "trace")


@pytest.mark.needs_debians_glibc
def test_gdb(debian):
    debian.analyse(BUILT)
    steps = [
        "set startup-with-shell off",
        "set breakpoint pending on",
        f"set environment LD_PRELOAD {LIBENX}",
        "break case_plugin_left_open_at_exit",
        "break number",
        "run",
        "next",
        "tbreak mknodat",
        "continue",
        "backtrace",
        "stepi 12",
        "delete",
        "continue",
    ]
    options = [word for step in steps for word in ("-ex", step)]
    command = ["gdb", "-nx", "-batch", *options, "--args", AWKWARD, "plugin_left_open_at_exit"]
    output = debian.run(command).check().stdout
    assert re.search(r"^#0 .*mknodat.*plugin_run|^#0 .*mknodat.* in main ", output, re.M | re.S)
    assert protection(debian) in output
    assert "exited normally" in output
