"""What differs from one glibc to the next."""

import json
import re
import signal
import subprocess

import pytest
from harness import DISASM, ENX, LIBENX, PROGRAMS
from harness.platforms import OWN_GLIBC

HERE = PROGRAMS / "platforms"
NEWER = HERE / "newer"
LIBC = "/usr/lib/x86_64-linux-gnu/libc.so.6"
SINCE = {"pidfd_spawn": "2.39", "pidfd_spawnp": "2.39", "openat2": "2.43"}


def version_of(machine):
    return machine.glibc or OWN_GLIBC


def table(machine, program):
    result = machine.run([ENX, "inspect", "--json", program], env=machine.store_env()).check()
    return set(json.loads(result.stdout)["allowlist"]["syscalls"])


def test_a_platform_has_its_glibc(machine):
    assert machine.run([NEWER, "version"], enx=True).check().stdout == f"{version_of(machine)}\n"


def test_the_library_needs_nothing_newer_than_2_34():
    listing = subprocess.check_output(["nm", "-D", "--undefined-only", LIBENX], text=True)
    assert max(map(int, re.findall(r"@GLIBC_2\.(\d+)", listing))) == 34


def test_an_unknown_layout_is_one_line(host):
    env = {"LD_PRELOAD": f"{LIBENX} {HERE}/strange.so"}
    result = host.run([HERE / "empty"], enx=True, env=env)
    [line] = result.stderr.splitlines()
    assert result.status == 127 and "layout of this glibc is not recognised" in line


def test_only_the_set_id_calls_have_no_pin(host):
    """Those two instructions take their number from another thread."""
    dump = host.run([DISASM, "--dump", LIBC]).check().stdout
    assert len(re.findall(r"^pin \S+ unresolved$", dump, re.M)) == 2


@pytest.mark.parametrize(
    ("program", "margin"),
    [(HERE / "empty", 3), pytest.param("nginx", 5, marks=pytest.mark.needs_debians_glibc)],
    ids=["empty", "nginx"],
)
def test_a_table_is_as_small_as_on_debian_12(root, host, program, margin):
    found = table(root.with_glibc(host.glibc), program)
    # Enterprise Linux's glibc uses arch_prctl for shadow stacks.
    assert len(found - {"arch_prctl"}) <= len(table(root, program)) + margin
    assert ("socket" in found) == (program == "nginx")


@pytest.mark.parametrize("function", SINCE)
def test_a_newer_function_is_wrapped_where_it_exists(machine, function):
    exists = version_of(machine) >= SINCE[function]
    native = machine.run([NEWER, function]).check().stdout
    assert native == ("present\n0\n" if exists else "absent\nENOSYS\n")
    machine.analyse("true")
    assert machine.run([NEWER, function], enx=True).check().stdout == native


@pytest.mark.parametrize("function", SINCE)
def test_a_newer_functions_wrapper_walks_the_stack(host, function):
    result = host.run([NEWER, function, "bad-frame"], enx=True)
    if version_of(host) >= SINCE[function]:
        assert (result.signal, result.reports[0].reason) == (signal.SIGKILL, "no-call"), result
    else:
        assert result.check().stdout.endswith("ENOSYS\n")


@pytest.mark.parametrize(
    "count", [1000, pytest.param(100_000, marks=[pytest.mark.full, pytest.mark.one_kernel])]
)
def test_no_cancellation_is_lost(machine, count):
    machine.analyse("/usr/lib/x86_64-linux-gnu/libgcc_s.so.1")
    result = machine.run([HERE / "cancel", count], enx=True, timeout=1800)
    assert result.check().stdout == f"{count}\n"


def test_the_library_is_marked_for_shadow_stacks():
    notes = subprocess.check_output(["readelf", "--notes", LIBENX], text=True)
    assert "x86 feature: SHSTK\n" in notes


@pytest.mark.full
def test_each_return_goes_back_to_its_call(root):
    """The copy has no map yet, so the library starts a go-between, and that the analyser."""
    home = root.tmpdir()
    root.analyse(HERE / "probed", LIBENX)
    root.run(f"cp {HERE}/probed . && date +%s%N >>probed", cwd=home).check()
    command, env = (
        [HERE / "shadow", home / "probed", "plain"],
        {"FOR_COMMAND": f"LD_PRELOAD={LIBENX}"},
    )
    tasks, returns = root.run(command, cwd=home, env=env, timeout=900).check().stdout.split()
    assert (int(tasks), int(returns) > 1000) == (3, True)
    diverted = [PROGRAMS / "violations/violate", "return_to_goal", "wrapper", home / "marker"]
    assert "has no call" in root.run([HERE / "shadow", *diverted]).stderr
