"""A genuine call site must pass what its code says."""

import json
import os
import socket

import pytest
from calls import HERE, attempt, place, ways
from harness import ENX, LIBENX

BUILDS = ["O0", "O2", "Os", "fixed", "clang"]
SITES = HERE / "sites-O2"
RWX = 7
# The case, its function, and the argument with its new value.
CHANGES = [
    ("open", "open", 2, os.O_RDWR),
    ("open", "open", 1, "/dev/zero"),
    ("mode", "open", 3, 0o4777),
    ("one_of_few", "open", 2, os.O_RDWR),
    ("one_of_few", "open", 1, "/dev/full"),
    ("handed_down", "open", 2, os.O_RDWR | os.O_CLOEXEC),
    ("handed_down", "open", 1, "/dev/zero"),
    ("tail_call", "open", 2, os.O_RDWR),
    ("tail_call", "open", 1, "/dev/zero"),
    ("mprotect", "mprotect", 3, RWX),
    ("mmap", "mmap", 3, RWX),
    ("socket", "socket", 1, int(socket.AF_INET)),
    ("setuid", "setuid", 1, 0),
    ("fopen", "fopen", 1, "/dev/zero"),
    ("truncate", "truncate", 1, "other"),
    ("setxattr", "setxattr", 2, "security.capability"),
    ("openat2", "syscall", 3, "/dev/zero"),
    ("openat2", "syscall", 4, "another struct open_how"),
    ("fchmodat2", "syscall", 3, "other"),
    ("fchmodat2", "syscall", 4, 0o4777),
]
UNCHANGED = {"other_caller", "system", "computed", "on_the_stack", "after_longjmp"}


def name(change):
    return f"{change[0]}-{change[2]}"


@pytest.mark.sampled
@pytest.mark.parametrize("change", CHANGES, ids=name)
def test_a_changed_argument_is_stopped(debian, change):
    case, function, *rest = change
    attempt(debian, SITES, case, *rest, enx=False).passes()
    for way in ways(debian):
        command = [SITES, case, *rest, place(debian, way, function)]
        attempt(debian, *command).dies("args", "wrong-argument")
        attempt(debian, *command, ENX_CHECKS="-args").passes()


@pytest.mark.parametrize("build", BUILDS)
def test_each_build_is_held_to_its_arguments_and_no_more(root, build):
    program = HERE / f"sites-{build}"
    for case in {change[0] for change in CHANGES} | UNCHANGED:
        attempt(root, program, case).passes()
    for case, _, *rest in CHANGES:
        attempt(root, program, case, *rest).dies("args", "wrong-argument")


def test_genuine_calls_pass_by_both_ways(guest):
    for case, function in {change[:2] for change in CHANGES if change[0] != "setuid"}:
        attempt(guest, SITES, case).passes()
        # The others have no fourth argument that is checked.
        if function not in ("mmap", "syscall"):
            attempt(guest, SITES, case, 4, 0, place(guest, "libc", function)).passes()


def test_what_the_wrapper_path_alone_can_see(guest):
    """libc drops the mode of an open that creates nothing."""
    attempt(guest, SITES, "idle_mode", 3, 0o777).dies("args", "wrong-argument")


def test_another_of_a_sites_own_values_passes(debian):
    attempt(debian, SITES, "one_of_few", 2, os.O_RDONLY).passes()
    attempt(debian, SITES, "computed", 2, os.O_RDWR).passes()


@pytest.mark.parametrize("children", [None, "all"])
def test_a_command_for_the_shell(debian, children):
    attempt(debian, SITES, "system", ENX_CHILDREN=children).passes()
    attempt(debian, SITES, "system", 1, "true", ENX_CHILDREN=children).dies(
        "args", "wrong-argument"
    )


def test_audit_reports_once_and_a_site_can_be_exempted(debian):
    for way in ways(debian):
        command = [SITES, "open", 2, os.O_RDWR, place(debian, way, "open")]
        audited = attempt(debian, *command, ENX_AUDIT="args")
        audited.is_audited("args", "wrong-argument")
        [report] = audited.result.reports
        assert report.frame.startswith("sites-O2+") and int(report.argument) in (2, 3)
        attempt(debian, *command, ENX_ALLOW=report.id).passes()
        attempt(debian, *command, ENX_CHECKS="-stack,-calltype").dies("args", "wrong-argument")


@pytest.mark.parametrize("order", ["{shim} {enx}", "{enx} {shim}"], ids=["before", "after"])
def test_another_preload_may_change_arguments(debian, order):
    debian.analyse(HERE / "shim.so")
    preload = order.format(shim=HERE / "shim.so", enx=LIBENX)
    attempt(debian, SITES, "open", LD_PRELOAD=preload).passes()


def test_inspect_shows_the_values(root):
    result = root.run([ENX, "inspect", "--json", SITES])
    sites = json.loads(result.check().stdout)["args"]["sites"]
    found = {
        (
            site.get("function"),
            site["argument"],
            *sorted(site["values"]),
            site.get("from_callers_argument"),
        )
        for site in sites
        if site["site"].startswith("sites-O2+")
    }
    assert found >= {
        ("open", 1, "/dev/null", "/dev/zero", None),
        ("mprotect", 3, "0x1", None),
        ("system", 1, "exit 0", None),
        ("open", 2, 2),
    }
