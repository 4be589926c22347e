"""The tables and the exported filters hold all that the real programs do."""

import json

import pytest
from catalogue import CPYTHON, QUICK, SLOW, STRESS_NG
from harness import ENX, KERNELS, PROGRAMS, REPO, SystemdGuest
from workload import SCRIPTS, TIMEOUT, native

BY_NAME = {workload.name: workload for workload in QUICK}
PLUGINS = {
    "nginx": ["/usr/lib/nginx/modules/ngx_http_echo_module.so"],
    "redis": [],
}


def export(root, kind, *files):
    result = root.run([ENX, "export", kind, *files], timeout=TIMEOUT)
    assert result.status == 0, result
    return result.stdout.strip()


def trace(root, workload):
    directory = root.tmpdir(workload.user)
    script, *arguments = workload.command.split()
    strace = ["strace", "-ff", "-y", "-s", "0", "-e", "signal=none", "-o", directory / "trace"]
    command = [*strace, "bash", SCRIPTS / f"{script}.sh", *arguments]
    # Some fail for being traced, and what they do until then still counts.
    root.run(command, user=workload.user, stdin=workload.stdin, timeout=TIMEOUT)
    read = root.run(["python3", REPO / "tests/compat/traces.py", directory], timeout=TIMEOUT)
    root.run(["rm", "-r", directory])
    return json.loads(read.check().stdout)


@pytest.mark.parametrize(
    "workload",
    [
        pytest.param(each, id=each.name, marks=() if each.name in PLUGINS else pytest.mark.full)
        for each in [*QUICK, *SLOW, *CPYTHON, *STRESS_NG]
    ],
)
def test_each_call_that_strace_sees_is_in_the_table(root, workload):
    programs = {path: seen for path, seen in trace(root, workload).items() if root.exists(path)}
    assert any(workload.proves.split()[-1] in path for path in programs), programs.keys()
    missing = {}
    for path, seen in programs.items():
        report = json.loads(
            root.run([ENX, "inspect", "--json", path], timeout=TIMEOUT).check().stdout
        )
        linked = root.run(["realpath", "-m", *report["objects"]]).check().stdout.split()
        allowed = export(root, "--systemd", path, *sorted(set(seen["code"]) - set(linked)))
        if lacking := set(seen["calls"]) - set(allowed.partition("=")[2].split()):
            missing[path] = lacking
    assert not missing


@pytest.fixture(scope="module")
def plain_guest():
    with SystemdGuest(
        [kernel for kernel in KERNELS if kernel != "debug"][-1], module=False
    ) as guest:
        guest.wait_for_boot()
        yield guest


@pytest.mark.full
@pytest.mark.parametrize("name", PLUGINS)
def test_a_daemon_runs_under_its_filter_in_systemd(plain_guest, root, name):
    workload = BY_NAME[name]
    line = export(root, "--systemd", workload.proves, *PLUGINS[name])
    result = workload.run(plain_guest, enx=False, UNIT_FILTER=line).check()
    assert result.stdout == native(workload, root)
    assert "type=1326" not in result.kernel_log, "a filter killed a process"
    assert "Seccomp:\t2" in result.stderr


@pytest.mark.full
def test_a_static_program_runs_under_its_filter(plain_guest, root):
    program = PROGRAMS / "tables/numbers-static"
    run = ["systemd-run", "--service-type=oneshot", "-p", export(root, "--systemd", program)]
    plain_guest.run([*run, program]).check()
    marker = plain_guest.tmpdir() / "marker"
    assert plain_guest.run([*run, "/bin/mkdir", marker]).status and not plain_guest.exists(marker)


@pytest.mark.full
@pytest.mark.parametrize("runtime", ["crun", "runc"])
@pytest.mark.parametrize("options", ["", "--user 65534 --security-opt no-new-privileges"])
def test_a_container_runs_under_its_profile(plain_guest, root, runtime, options):
    guest, home = plain_guest, plain_guest.tmpdir()
    guest.write(home / "profile.json", export(root, "--oci", "/bin/cat"))
    copy = (
        f"ldd /bin/mkdir | grep -o '/[^ ]*' | xargs cp -L --parents -t {home} /bin/cat /bin/mkdir"
    )
    guest.run(copy).check()
    run = f"""podman --storage-driver vfs --cgroup-manager cgroupfs --events-backend none \
        --runtime {runtime} run --network host {options} \
        --security-opt seccomp={home}/profile.json --rootfs {home}"""
    assert (
        "Seccomp:\t2" in guest.run(f"{run} /bin/cat /proc/self/status", timeout=600).check().stdout
    )
    assert "not implemented" in guest.run(f"{run} /bin/mkdir /marker", timeout=600).stderr
