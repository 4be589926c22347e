"""Kernels that the module was not written for."""

import subprocess

import pytest
from harness import BUILD, KERNELS, PROGRAMS, REPO, Guest

NEWER = PROGRAMS / "platforms/newer"
KERNEL = KERNELS[-1]
SYNCFS, KCMP = 306, 312


def make_module(directory, *settings):
    command = ["make", "-s", "kmod", f"B={directory}", f"KDIR={BUILD}/kernels/{KERNEL}/headers"]
    return subprocess.run(
        [*command, *settings], cwd=REPO, capture_output=True, text=True, check=False
    )


@pytest.mark.own_guest
def test_a_real_time_kernel_is_refused(tmp_path):
    result = make_module(tmp_path, "CONFIG_PREEMPT_RT=y")
    assert result.returncode and "real-time kernel (PREEMPT_RT)" in result.stderr


@pytest.mark.full
@pytest.mark.own_guest
def test_a_call_newer_than_the_module_needs_the_programs_own_code():
    older = BUILD / "fewer-calls"
    make_module(older, f"KCFLAGS=-DENX_LAST_KNOWN_CALL={SYNCFS - 1}").check_returncode()
    with Guest(KERNEL) as guest:

        def errors():
            cases = [["own_call"], ["looked_up_call", KCMP]]
            return [guest.run([NEWER, *case], enx=True).check().stdout.strip() for case in cases]

        assert errors() == ["EBADF", "ESRCH"]
        guest.run(f"rmmod enx; insmod {older / guest.module.relative_to(BUILD)}; sleep 1").check()
        assert errors() == ["EBADF", "ENOSYS"]
