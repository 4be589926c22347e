"""system/Containerfile is built on this machine's kernel, and run on a guest's with no module."""

import subprocess

import pytest
from harness import BUILD, ENX, REPO, Root, SystemdGuest
from service import STEPS, eventually, sh

pytestmark = [pytest.mark.full, pytest.mark.one_kernel]

PODMAN = "podman --storage-driver vfs --cgroup-manager cgroupfs --events-backend none"
RUN = f"{PODMAN} run --network host --read-only --read-only-tmpfs=false"


@pytest.fixture(scope="module")
def guest(request):
    """The image travels by way of the store, which both machines see."""
    kernel = request.param.removeprefix("guest-")
    subprocess.run([REPO / "scripts/base-image"], check=True)
    with Root() as root, SystemdGuest(kernel, module=False) as guest:
        sh(
            root,
            f"""{PODMAN} import {BUILD}/base-image.tar base
            {PODMAN} build --isolation chroot --network host --pull=never --squash-all \\
                -t redis-enx --build-arg BASE=localhost/base \\
                -f {REPO}/system/Containerfile {BUILD}/deb
            {PODMAN} save redis-enx >/var/cache/enx/image.tar""",
        )
        try:
            guest.wait_for_boot()
            sh(guest, f"{PODMAN} load -i /run/shared-store/image.tar")
        finally:
            sh(root, "rm /var/cache/enx/image.tar")
        yield guest


def test_redis_is_protected_and_serves(guest):
    container = sh(guest, f"{RUN} -d redis-enx").strip()
    pid = sh(guest, f"{PODMAN} inspect -f '{{{{.State.Pid}}}}' {container}").strip()
    eventually(lambda: guest.run("redis-cli ping").stdout == "PONG\n")
    status = guest.run([ENX, "status", pid]).stdout.split()
    assert {"backend=user", "denied=seals", "mapless=0", "reasons=no-module"} <= set(status)
    facts = " ".join(guest.read(f"/proc/{pid}/status").split())
    assert "Uid: 0 " not in facts and "Seccomp_filters: 2" in facts
    sh(guest, f"{PODMAN} kill {container}")


def test_injected_code_is_stopped(guest):
    sh(guest, f"cp {STEPS} /steps")
    hijacked = guest.run(f"{RUN} -v /steps:/steps redis-enx /steps bad-origin", timeout=900)
    assert (hijacked.status, hijacked.reports[0].check) == (137, "origin"), hijacked
