"""tests/guest/run tells the truth about a command and about the kernel under it."""

import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from harness import BUILD, KERNELS, REPO

pytestmark = pytest.mark.own_guest

KERNEL = KERNELS[-1]


def run(*arguments):
    command = [REPO / "tests/guest/run", "--kernel", KERNEL, *arguments]
    return subprocess.run(command, capture_output=True, timeout=600)


def test_output_and_status_come_back():
    script = r"ls /sys/class/net; ls -d /sys/module/enx; printf '\377\0' >&2; exit 42"
    result = run("sh", "-c", script)
    assert result.returncode == 42, result
    assert (result.stdout, result.stderr) == (b"lo\n/sys/module/enx\n", b"\xff\0")


@pytest.mark.full
def test_a_kernel_warning_fails_the_run():
    with tempfile.TemporaryDirectory(dir=BUILD) as scratch:
        shutil.copy(Path(__file__).parent / "kmod/warn.c", scratch)
        Path(scratch, "Kbuild").write_text("obj-m := warn.o\n")
        headers = BUILD / "kernels" / KERNEL / "headers"
        subprocess.run(["make", "-s", "-C", headers, f"M={scratch}", "modules"], check=True)
        result = run("--no-module", "sh", "-c", f"insmod {scratch}/warn.ko; true")
    assert result.returncode == 125, result
    assert b"a warning on request" in result.stderr


@pytest.mark.full
def test_a_hung_kernel_fails_the_run():
    result = run("--no-module", "--timeout", "3", "sh", "-c", "echo freeze >/sys/power/state")
    assert result.returncode == 125, result
    assert b"hangs" in result.stderr


@pytest.mark.full
@pytest.mark.parametrize(
    ("command", "status"),
    [(["sleep", "1000"], 124), (["sh", "-c", "kill -9 $$"], 137), (["no-such-command"], 127)],
)
def test_other_ends_have_their_own_status(command, status):
    assert run("--no-module", "--timeout", "10", *command).returncode == status
