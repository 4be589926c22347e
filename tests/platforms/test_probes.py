"""Tracers that put probes into a protected process. Probes are set in guests alone."""

import json
import re
import signal
import subprocess
from contextlib import contextmanager

import pytest
from harness import DISASM, ENX, LIBENX, PROGRAMS

pytestmark = pytest.mark.stock_kernel

BUILT = PROGRAMS / "platforms/probed"
TRACING = "/sys/kernel/tracing"


def offset(file, name):
    """In these files, code has the same offset as address."""
    listing = subprocess.check_output(["nm", file], text=True)
    return "0x" + re.search(rf"^(\w+) [Tt] {name}$", listing, re.M)[1]


def copy_to(guest):
    """Probes need a file system that the guest can write."""
    home = guest.tmpdir()
    guest.analyse(BUILT, LIBENX, ENX)
    guest.run(["cp", BUILT, LIBENX, home]).check()
    return home


@contextmanager
def probing(guest, home, *probes):
    """A probe is p or r, a file and a function. Each must be hit."""
    for i, (kind, file, name) in enumerate(probes):
        line = f"{kind}:probe{i} {home / file.name}:{offset(file, name)}"
        guest.run(f"echo {line} >>{TRACING}/uprobe_events").check()
    guest.write(f"{TRACING}/events/uprobes/enable", "1")
    try:
        yield
        hits = [line.split()[-1] for line in guest.read(f"{TRACING}/uprobe_profile").splitlines()]
        assert len(hits) == len(probes) and "0" not in hits
    finally:
        guest.write(f"{TRACING}/events/uprobes/enable", "0")
        guest.write(f"{TRACING}/uprobe_events", "")


def options(home, **env):
    return {"enx": True, "cwd": home, "env": {"LD_PRELOAD": home / LIBENX.name, **env}}


def assert_passes(guest, home, case, **env):
    guest.run([home / "probed", case], **options(home, **env)).check()
    assert guest.exists(home / "marker")


INNOCENT = {
    "entry": [("p", BUILT, "leaf"), ("p", BUILT, "caller"), ("p", BUILT, "nop5")],
    "return": [("r", BUILT, "leaf"), ("r", BUILT, "caller")],
    "wrapper": [("r", LIBENX, "fchmod"), ("p", LIBENX, "creat")],
    "gate": [("r", LIBENX, "enx_gate_answer"), ("r", LIBENX, "enx_gate_validate")],
}


@pytest.mark.parametrize("name", INNOCENT)
def test_probes_kill_nobody(guest, name):
    home = copy_to(guest)
    with probing(guest, home, *INNOCENT[name]):
        assert_passes(guest, home, "innocent", ENX_REQUIRE="full")


def test_a_return_probe_is_not_learned_as_generated_code(guest):
    home = copy_to(guest)
    with probing(guest, home, *INNOCENT["return"]):
        guest.run(
            [ENX, "learn", "--output=profile", "--", "./probed", "innocent"], cwd=home
        ).check()
    profile = guest.read(home / "profile")
    assert "object probed" in profile
    assert not re.search(r"^(jit|switch-stacks)\b", profile, re.M), profile


def test_the_analyser_does_not_see_a_probe(guest):
    home = copy_to(guest)
    dump = [DISASM, "--dump", home / "probed"]
    plain = guest.run(dump).check().stdout
    with probing(guest, home, ("p", BUILT, "caller")):
        assert guest.run(dump).check().stdout == plain
        guest.run([home / "probed", "plain"], cwd=home).check()


@pytest.mark.parametrize(
    ("case", "function", "reason"),
    [
        ("bad_frame_below_probe", "caller", "no-call"),
        ("bad_frame_above_probe", "caller", "no-call"),
        ("forged_trampoline", "spy", "unknown-code"),
    ],
)
def test_a_return_probe_grants_nothing(guest, case, function, reason):
    home = copy_to(guest)
    with probing(guest, home, ("r", BUILT, function)):
        result = guest.run([home / "probed", case], **options(home))
        assert (result.signal, guest.exists(home / "marker")) == (signal.SIGKILL, False), result
        assert result.kernel_reports[0].reason == reason
        guest.run([home / "probed", case], cwd=home).check()
    assert guest.exists(home / "marker")


@pytest.mark.parametrize("backend", ["user", "wrappers"])
def test_without_the_module_a_return_probe_is_a_relaxation(guest, backend):
    home, env = copy_to(guest), {"ENX_BACKEND": backend, "ENX_REQUIRE": None}
    with probing(guest, home, ("r", BUILT, "caller"), ("p", BUILT, "nop5")):
        assert_passes(guest, home, "innocent", **env)
        with guest.spawn([home / "probed", "stay"], **options(home, **env)) as process:
            process.wait_until(lambda: process.poll().stdout)
            found = json.loads(guest.run([ENX, "status", "--json", process.pid]).stdout)
    assert found["backend"] == backend and found["relaxed_return_probe"] >= 1


@pytest.mark.full
@pytest.mark.one_kernel
def test_perf(guest):
    home = copy_to(guest)
    script = f"""set -e
        perf probe -q -x probed 'back=caller%return'
        trap "perf probe -q -d '*'" EXIT
        perf record -q -g -o data -e cpu-clock -e 'probe_probed:*' -- \\
            env ENX_REQUIRE=full LD_PRELOAD={home}/libenx.so ./probed innocent
        perf script -i data -G -F event
    """
    events = guest.run(script, cwd=home, timeout=600).check().stdout
    assert "cpu-clock" in events and "back" in events and guest.exists(home / "marker")


@pytest.mark.full
@pytest.mark.one_kernel
def test_bpftrace(guest):
    home = copy_to(guest)
    program = f"uretprobe:{home}/probed:leaf, uretprobe:{home}/probed:caller {{ @hits = count(); }}"
    command = f"/usr/bin/env ENX_REQUIRE=full LD_PRELOAD={home}/libenx.so ./probed innocent"
    result = guest.run(["bpftrace", "-e", program, "-c", command], cwd=home, timeout=900).check()
    assert int(re.search(r"@hits: (\d+)", result.stdout)[1]) >= 80
    assert guest.exists(home / "marker")
