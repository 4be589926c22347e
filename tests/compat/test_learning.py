"""A profile that one run has taught holds on the next."""

import re
from dataclasses import replace

import pytest
from catalogue import QUICK, SLOW
from harness import ENX, LIBENX
from workload import TIMEOUT, check_proofs, learned, native

BY_NAME = {workload.name: workload for workload in QUICK}
# For two runs to take the same paths. Otherwise malloc may or may not make a sensitive call in
# a worker, by which requests that worker happens to get.
STEADY = ("env", "SAME_STACKS=1", "GLIBC_TUNABLES=glibc.malloc.mmap_max=0")


@pytest.mark.full
@pytest.mark.parametrize("name", ["nginx", "redis"])
def test_a_second_run_keeps_to_the_profile(debian, root, name):
    workload = replace(BY_NAME[name], prefix=STEADY)
    profile = learned(workload, debian)
    assert f"edge {workload.proves}@" in debian.read(profile) or "redis-check-rdb@" in debian.read(
        profile
    )
    debian.write(
        profile, debian.read(profile).replace("edges audit", "edges enforce") + "arguments off\n"
    )
    result = workload.run(debian, enx=True, ENX_PROFILE=str(profile))
    assert result.check().stdout == native(workload, root)
    check_proofs(workload, debian, result)


# Only the daemon is protected, so the profile is its alone.
FOR_THE_DAEMON = ["sh", "-c", 'DAEMON_PRELOAD=$LD_PRELOAD LD_PRELOAD= exec "$@"', "sh"]


@pytest.mark.full
@pytest.mark.one_kernel
@pytest.mark.parametrize("name", ["nginx", "apache-event", "redis", "postgresql", "openssh"])
def test_other_files_and_clients_keep_to_the_arguments(debian, name):
    [workload] = [each for each in QUICK + SLOW if each.name == name]
    workload.analyse(debian)
    profile, command = debian.tmpdir() / "daemon.profile", [*FOR_THE_DAEMON, *workload.argv]
    env = {**debian.store_env(), "WORK": f"/srv/{name}", "ENX_CHILDREN": ""}
    learn = [ENX, "learn", "--output", profile, "--", *command]
    debian.run(learn, env={**env, "VARIANT": "ann"}, timeout=TIMEOUT).check()
    text = debian.read(profile)
    lines = re.findall(r"^(?:open|run|command|connect|bind|user|group) .*", text, re.M)
    assert 5 <= len(lines) <= 60 and max(map(len, lines)) < 400, lines

    debian.write(profile, text + "edges off\narguments enforce\n")
    env.update(VARIANT="robert", ENX_PROFILE=profile, LD_PRELOAD=LIBENX, ENX_COMMAND=ENX)
    check_proofs(workload, debian, debian.run(command, env=env, timeout=TIMEOUT).check())
