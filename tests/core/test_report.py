"""A violation's line: its fields, where it goes, and what a program's name can do to it."""

import re
import subprocess

import pytest

from core import STEPS, assert_killed, steps

FRAME = r"[^ ,]+\+0x[0-9a-f]+"
LINE = re.compile(
    rf'enx: violation check=stack action=kill pid=\d+ exe="[^"]+" syscall=creat '
    rf"reason=no-call frame={FRAME} callee={FRAME} id=([0-9a-f]{{16}}) cure=ENX_ALLOW=\1 "
    rf"builds=steps:[0-9a-f]{{40}}(,libc.so.6:[0-9a-f]{{8}})? frames={FRAME}(,{FRAME})*\n"
)


def test_the_line_has_its_fields_in_order(machine):
    result = steps(machine, "bad-stack").result
    assert LINE.fullmatch(result.stderr), result
    assert (result.reports[0].pid, result.reports[0].exe) == (str(result.pid), str(STEPS))


def test_the_frames_lead_to_the_source(machine):
    [report] = steps(machine, "bad-stack").result.reports
    frames = [frame.split("+") for frame in report.frames.split(",")]
    offsets = [offset for name, offset in frames if name.endswith("steps")]
    lines = subprocess.check_output(["addr2line", "-fe", STEPS, *offsets], text=True).splitlines()
    assert [name.split(".")[0] for name in lines[::2]] == ["create", "create_under", "create"]
    assert report.frame == "+".join(frames[-1])


@pytest.mark.parametrize("step", ["bad-stack", "bad-origin"])
def test_the_kernel_log_has_the_same_line(guest, step):
    result = steps(guest, step).result
    assert len(result.reports) == 1 and result.kernel_reports == result.reports, result


def test_a_reused_descriptor_gets_no_report(machine):
    home = machine.tmpdir()
    result = machine.run([STEPS, "reuse-stderr", "bad-stack"], enx=True, cwd=home)
    assert (result.signal, result.stderr, machine.read(home / "data")) == (9, "", "")
    assert len(result.kernel_reports) == machine.has_module


def test_a_closed_stderr_does_not_save_the_process(machine):
    home = machine.tmpdir()
    machine.analyse(STEPS)
    result = machine.run(f"exec {STEPS} bad-stack 2>&-", enx=True, cwd=home)
    assert result.signal == 9 and not machine.exists(home / "marker")


NAMES = {
    "newline": "a\nenx: violation check=forged",
    "quote": 'a" action=audit x="',
    "backslash": "a\\",
    "terminal": "a\x1b[2J\r\udc9b",
    "format": "%n%s%s%s",
    "long": "/".join(["\n" * 250] * 8),
}


def assert_one_honest_line(text, pid):
    [line] = [line for line in text.split("\n") if "enx: " in line]
    assert line.isascii() and line.isprintable()
    outside_quotes = re.sub(r'"(?:[^"\\]|\\.)*"', "", line)
    keys = re.findall(r" (\w+)=", outside_quotes)
    assert len(keys) == len(set(keys)) and {"syscall", "reason", "frame"} <= set(keys), line
    assert f" action=kill pid={pid} " in outside_quotes


@pytest.mark.parametrize("name", NAMES)
def test_a_name_cannot_forge_or_hide_a_report(machine, name):
    program = machine.tmpdir() / NAMES[name]
    machine.analyse(STEPS)
    machine.write(program, STEPS.read_bytes(), 0o755)
    for step in ["bad-stack", "bad-origin"][: 1 + machine.has_module]:
        result = machine.run([program, step], enx=True, cwd=machine.tmpdir())
        assert result.signal == 9, result
        assert_one_honest_line(result.stderr, result.pid)
        if machine.has_module:
            assert_one_honest_line(result.kernel_log, result.pid)


def test_an_unprivileged_user_gets_the_report(machine):
    store = machine.tmpdir("nobody")
    options = {} if machine.has_module else {"ENX_STORE": store}
    assert_killed(steps(machine, "bad-stack", user="nobody", **options), "stack")
