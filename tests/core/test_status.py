"""`enx status` says how well a process is protected, and why not better."""

from contextlib import contextmanager

import pytest
from harness import ENX

from core import STEPS, status


@contextmanager
def waiting(machine, *names, **options):
    options = {"enx": True, "cwd": machine.tmpdir(options.get("user")), **options}
    with machine.spawn([STEPS, *names, "stay"], **options) as process:
        process.wait_until(lambda: "ready" in process.poll().stdout)
        yield process.pid


def reasons(machine, fields):
    """Why protection is reduced, apart from this machine's lack of the module."""
    found = set(fields.get("reasons", "").split(",")) - {""}
    assert ("no-module" in found) != machine.has_module
    assert fields["state"] == ("reduced" if found else "full")
    return found - {"no-module"}


@pytest.mark.parametrize("mode", ["enforce", "audit"])
def test_a_protected_process(machine, mode):
    with waiting(machine, env={"ENX_MODE": mode}) as pid:
        fields = status(machine, pid)
    assert (fields["mode"], fields["mapless"]) == (mode, "0")
    assert int(fields["objects"]) >= 4, "the program, libc, the loader and the vDSO"
    if mode == "enforce":
        assert reasons(machine, fields) == set()


def test_a_process_whose_first_thread_has_exited(machine):
    machine.analyse("/usr/lib/x86_64-linux-gnu/libgcc_s.so.1")
    with waiting(machine, "stay-without-first-thread") as pid:
        machine.run(f"until grep -q '^State:.Z' /proc/{pid}/status; do sleep 0.1; done").check()
        assert reasons(machine, status(machine, pid)) == set()


def test_an_unprotected_process(machine):
    with waiting(machine, enx=False) as pid:
        assert status(machine, pid)["state"] == "unprotected"


def test_a_preload_that_the_loader_skipped(host):
    with waiting(host, env={"LD_PRELOAD": "/missing/libenx.so"}) as pid:
        assert status(host, pid)["state"] == "unprotected"


@pytest.mark.parametrize(
    ("name", "value", "reason"), [("ENX_JIT", "1", "jit"), ("ENX_CHECKS", "-stack", "checks")]
)
def test_a_setting_reduces_protection(machine, name, value, reason):
    with waiting(machine, env={name: value}) as pid:
        assert reasons(machine, status(machine, pid)) == {reason}


def test_io_uring_reduces_protection(guest):
    with waiting(guest, "io-uring") as pid:
        assert reasons(guest, status(guest, pid)) == {"io-uring"}


def test_an_object_without_a_map_reduces_protection(debian):
    home = debian.tmpdir()
    plugin = debian.read("/lib/x86_64-linux-gnu/libutil.so.1")
    debian.write(home / "plugin.so", plugin + "content that no store has seen")
    with waiting(debian, "load-in-chroot", cwd=home) as pid:
        fields = status(debian, pid)
    assert (reasons(debian, fields), fields["mapless"]) == ({"no-map"}, "1")


def test_a_user_sees_their_own_process(debian):
    with waiting(debian, user="nobody") as pid:
        assert reasons(debian, status(debian, pid, user="nobody")) == set()


def test_a_process_that_cannot_be_read_is_not_called_unprotected(root):
    with waiting(root) as pid:
        result = root.run([ENX, "status", pid], user="nobody")
    assert result.status and "unprotected" not in result.stdout
    assert "Permission denied" in result.stderr or "not permitted" in result.stderr


@pytest.mark.parametrize("pid", ["4194305", "0", "-1", "12x", "", "99999999999999999999"])
def test_a_bad_pid_gets_an_error(host, pid):
    result = host.run([ENX, "status", pid])
    assert result.status and result.stdout == "" and result.stderr.startswith("enx"), result
