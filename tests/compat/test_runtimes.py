"""Coroutine libraries, a profiler, and binaries that others than Debian have built."""

import re
from dataclasses import replace

import pytest
from catalogue import PYTHON
from harness import BUILD
from harness.platforms import VERSIONS
from workload import Workload, check_proofs, learned, native, protected

pytestmark = [pytest.mark.full, pytest.mark.one_kernel]

RUNTIMES = BUILD / "runtimes"
PACKAGES = RUNTIMES / f"wheels/lib/python{VERSIONS['python']}/site-packages"
GEVENT = " ".join(
    f"/usr/lib/python3/dist-packages/{name}" for name in ("gevent", "greenlet", "zope")
)
COROUTINES = [
    Workload(
        "gevent",
        "gevent",
        "gunicorn",
        f"curl python3 {PYTHON} {GEVENT}",
        switches=True,
        warnings="no-pie",
    ),
    Workload("ruby", "ruby", "ruby", "/usr/lib/x86_64-linux-gnu/ruby", switches=True),
    Workload(
        "php", "php-fibers", "php", "/usr/lib/php", switches=True, relaxations="unseen-lookups"
    ),
    Workload("boost", "boost", "boost-fibers", str(RUNTIMES / "boost-fibers"), switches=True),
]
BUILT_ELSEWHERE = [
    Workload("wheels", "wheels", "python3", f"{PYTHON} {PACKAGES}", warnings="no-pie"),
    Workload(
        "conda",
        "python3 conda",
        "python3",
        f"{RUNTIMES}/conda/bin/python3 {RUNTIMES}/conda/lib/python3.13/lib-dynload",
    ),
]
MEMRAY = Workload(
    "memray",
    "memray 1",
    "python3",
    f"{PYTHON} {PACKAGES}/memray",
    relaxations="hooked-call",
    warnings="no-pie",
)


def reports_of(machine, result):
    return result.kernel_reports if machine.has_module else result.reports


@pytest.mark.parametrize("workload", COROUTINES + BUILT_ELSEWHERE, ids=str)
def test_same_result(debian, root, workload):
    expected = native(workload, root)
    assert expected
    assert protected(workload, debian).stdout == expected


@pytest.mark.parametrize("workload", COROUTINES, ids=str)
def test_each_report_names_the_narrower_setting(debian, workload):
    result = workload.run(debian, enx=True, ENX_MODE="audit")
    found = {(report.get("hint"), report.cure) for report in reports_of(debian, result)}
    assert found == {("ENX_JIT=1", "ENX_SWITCH_STACKS=1")}, result
    if debian.has_module:
        debian.wait_out_log_limit()


def test_memray_is_stopped_until_it_has_been_learned(debian, root):
    stopped = MEMRAY.run(debian, enx=True)
    assert [report.reason for report in reports_of(debian, stopped)] == ["wrong-callee"], stopped

    profile = learned(MEMRAY, debian)
    text = debian.read(profile)
    assert {"malloc", "realloc", "free"} <= set(re.findall(r"^hook (\w+) _memray", text, re.M))
    assert not re.search(r"^(allow|jit|switch-stacks) ", text, re.M)
    # Training may not have had to wait, and so not have seen `sleep`.
    debian.write(profile, f"{text}edges off\nprograms off\narguments off\n")
    larger = replace(MEMRAY, command="memray 4")
    result = larger.run(debian, enx=True, ENX_PROFILE=str(profile))
    assert result.check().stdout == native(larger, root)
    check_proofs(larger, debian, result)
