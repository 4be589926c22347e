"""A reboot may be pending, so each half of enx works with the other half of an earlier release."""

import json

import pytest
from harness import BUILD, ENX, KERNELS, PROGRAMS, RELEASED, Guest, build_release
from relaxations import run, staying

pytestmark = pytest.mark.full

# Its module has only the checks stack, origin and nonce.
FIRST = "4cfec74"
KERNEL = KERNELS[0]
STEPS = PROGRAMS / "core/steps"
INNOCENT = "load call_through_plugin interrupt call_looked_up=fchown call_looked_up_syscall=306"


def build(commit, *targets):
    return build_release(commit, *targets, f"KDIR={BUILD}/kernels/{KERNEL}/headers")


def guest_with_module_of(commit):
    current = Guest(KERNEL).module
    module = build(commit, "kmod") / current.relative_to(BUILD)
    guest = Guest(KERNEL)
    guest.run(f"rmmod enx; insmod {module}; sleep 1").check()
    return guest


def reasons(guest, steps, **env):
    with staying(guest, steps, **env) as pid:
        return json.loads(guest.run([ENX, "status", "--json", pid]).stdout)["reasons"]


def assert_protects(guest, **env):
    assert reasons(guest, INNOCENT, **env) == ["old-release"]
    before = guest.counters()
    run(guest, [STEPS, "create"], **env).passes()
    after = guest.counters()
    assert after["by_wrapper"] > before["by_wrapper"]
    assert after["nonce_refused"] == before["nonce_refused"]
    run(guest, [STEPS, "bad-stack"], **env).dies("no-call")
    run(guest, [STEPS, "bad-origin"], **env).dies("untrusted-code")


@pytest.mark.parametrize("commit", [*RELEASED, FIRST])
def test_this_library_with_an_earlier_module(commit):
    with guest_with_module_of(commit) as guest:
        assert_protects(guest)
        refused = run(guest, "probe", ENX_REQUIRE="full").result
        assert refused.status == 127 and "earlier release" in refused.stderr

        profile = guest.tmpdir() / "profile"
        guest.run([ENX, "learn", "--output", profile, "--", STEPS, "leftovers"]).check()
        guest.write(profile, guest.read(profile).replace("edges audit", "edges enforce"))
        run(guest, [STEPS, "create"], ENX_PROFILE=profile).dies("unlearned-edge")


@pytest.mark.parametrize("commit", RELEASED)
def test_the_released_library_with_this_module(commit):
    library = build(commit, "build/libenx.so", "build/enx-disasm") / "libenx.so"
    with Guest(KERNEL) as guest:
        assert_protects(guest, LD_PRELOAD=library)
