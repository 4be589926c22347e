"""The map store as the library meets it: damaged, untrusted, crowded, full or read-only."""

import os
from contextlib import contextmanager

import pytest
from harness import DISASM, LIBENX

from core import FIND_MAP, STEPS, assert_clean, assert_killed, map_name, steps

PROTECTED = "active=1 enrolled=0 mapless=0\ndone\n"


def contents(root, store):
    """The checksum of every regular file in a store, hidden ones too."""
    listing = root.run("find . -type f -exec sha256sum {} +", cwd=store).check().stdout
    return {name[2:]: digest for digest, name in map(str.split, listing.splitlines())}


@pytest.fixture(scope="module")
def reference(root):
    store = root.tmpdir()
    assert_clean(steps(root, "create", ENX_STORE=store))
    assert map_name(root, STEPS) in contents(root, store)
    return store


@pytest.fixture
def store(root, reference):
    copy = root.tmpdir()
    root.run(["cp", "-a", f"{reference}/.", copy]).check()
    return copy


def assert_protected(root, user=None, **env):
    """Returns what the first of two runs wrote to standard error."""
    outcome = steps(root, "create", "status", user=user, **env)
    assert_clean(outcome)
    assert outcome.result.stdout == PROTECTED
    assert_killed(steps(root, "bad-stack", user=user, **env), "stack")
    return outcome.result.stderr


def flip(data, at):
    return data[:at] + bytes([data[at] ^ 1]) + data[at:][1:]


DAMAGE = {
    "empty": lambda data: b"",
    "part of a header": lambda data: data[:20],
    "half": lambda data: data[: len(data) // 2],
    "one byte short": lambda data: data[:-1],
    "one byte long": lambda data: data + b"\0",
    "zeroed": lambda data: bytes(len(data)),
    "magic": lambda data: flip(data, 0),
    "version": lambda data: flip(data, 8),
    "size": lambda data: flip(data, 15),
    "a bit in the middle": lambda data: flip(data, len(data) // 2),
    "the last bit": lambda data: flip(data, -1),
}


def test_a_map_that_has_lost_its_stamp_works_and_gets_it_back(root, store):
    path = store / map_name(root, STEPS)
    nanoseconds = f"date -r {path} +%N"
    stamp = root.run(nanoseconds).check().stdout
    root.run(["touch", "-d", "@1000000000", path]).check()
    assert_protected(root, ENX_STORE=store)
    assert root.run(nanoseconds).stdout != stamp
    root.run([DISASM, "--store", store, STEPS]).check()
    assert root.run(nanoseconds).stdout == stamp


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("file", [STEPS, "/lib/x86_64-linux-gnu/libc.so.6"], ids=["own", "libc"])
def test_a_damaged_map_is_rebuilt(root, reference, store, file, damage):
    path = store / map_name(root, file)
    root.write(path, DAMAGE[damage](os.fsencode(root.read(path))))
    assert_protected(root, ENX_STORE=store)
    assert contents(root, store) == contents(root, reference)


def test_the_map_of_another_file_is_rebuilt(root, reference, store):
    root.run(["cp", map_name(root, LIBENX), map_name(root, STEPS)], cwd=store).check()
    assert_protected(root, ENX_STORE=store)
    assert contents(root, store) == contents(root, reference)


@pytest.mark.parametrize("make", ["mkfifo $0", "mkdir $0", "ln -s $0 $0", "ln -s /dev/zero $0"])
def test_what_is_not_a_file_is_passed_over(root, store, make):
    root.run(["sh", "-ec", f"rm $0; {make}", map_name(root, STEPS)], cwd=store).check()
    assert_protected(root, ENX_STORE=store)


@pytest.fixture
def false_map(root, store):
    """A well-formed map under which the innocent program dies."""
    return root.run([FIND_MAP, STEPS, "falsify"], cwd=store).check().stdout.strip()


@pytest.mark.parametrize(("owner", "user"), [("root", None), ("root", "nobody"), ("nobody",) * 2])
def test_a_map_of_roots_or_ones_own_is_believed(root, store, false_map, owner, user):
    root.run(["chown", owner, ".", false_map], cwd=store).check()
    assert_killed(steps(root, "create", user=user, ENX_STORE=store), "stack")


@pytest.mark.parametrize("user", [None, "nobody"])
@pytest.mark.parametrize(
    "loosen",
    [
        "chown daemon $0",
        "chmod g+w $0",
        "chmod o+w $0",
        "chown daemon .",
        "chmod g+w .",
        "chmod 1777 .",
    ],
)
def test_a_map_that_another_user_could_write_is_not_used(root, store, false_map, loosen, user):
    root.run(["sh", "-c", loosen, false_map], cwd=store).check()
    assert_protected(root, user=user, ENX_STORE=store)


def test_only_roots_maps_are_mapped_shared(root, store):
    def maps_in_use():
        env = {"ENX_STORE": store}
        result = root.run(["cat", "/proc/self/maps"], enx=True, env=env, user="nobody")
        return result.check().stdout.count(str(store))

    assert maps_in_use() > 0
    root.run(["chown", "-R", "nobody", store]).check()
    assert maps_in_use() == 0


def test_a_program_that_changes_gets_a_new_map(root, store):
    program = root.tmpdir() / "program"
    for source in (STEPS, "/usr/bin/touch", STEPS):
        root.run(["cp", "--preserve=timestamps", source, program]).check()
        root.run([program, "create"], enx=True, env={"ENX_STORE": store}).check()
        assert root.exists(store / map_name(root, source))


def test_processes_that_start_at_once_share_one_store(root, reference):
    store = root.tmpdir() / "new"
    options = {"enx": True, "env": {"ENX_STORE": store}}
    crowd = [root.spawn([STEPS, "create", "status"], **options) for _ in range(16)]
    for process in crowd:
        result = process.wait().check()
        assert (result.stdout, result.stderr) == (PROTECTED, "")
    assert contents(root, store) == contents(root, reference)


@pytest.mark.parametrize(("variable", "below"), [("HOME", ".cache/enx"), ("XDG_CACHE_HOME", "enx")])
def test_a_user_gets_a_cache_of_their_own(root, variable, below):
    home = root.tmpdir("nobody")
    root.write(home / "program", STEPS.read_bytes() + variable.encode(), 0o755)
    result = root.run([home / "program"], enx=True, env={variable: home}, user="nobody")
    assert result.check().stderr == ""
    assert root.exists(home / below / map_name(root, home / "program"))


def test_the_analyser_leaves_no_trace_in_the_program(root):
    outcome = steps(root, "leftovers", ENX_STORE=root.tmpdir())
    assert outcome.result.check().stdout == "descriptors=3 children=0\ndone\n"


@contextmanager
def mounted(root, options):
    path = root.tmpdir()
    root.run(["mount", "-t", "tmpfs", "-o", f"mode=755,{options}", "store", path]).check()
    yield path
    root.run(["umount", path]).check()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("size=64k", "No space left on device"),
        ("nr_inodes=1", "No space left on device"),
        ("ro", "Read-only file system"),
    ],
)
def test_a_store_that_cannot_be_written_is_named(root, reference, options, cause):
    with mounted(root, options) as store:
        assert cause in assert_protected(root, ENX_STORE=store)
        assert contents(root, store).items() < contents(root, reference).items()


def with_analyser(root, script):
    """A copy of the library, which runs `script` as its analyser."""
    home = root.tmpdir()
    root.write(home / "libenx.so", LIBENX.read_bytes())
    if script:
        root.write(home / "enx-disasm", f"#!/bin/bash\n{script}\n", 0o755)
    return home / "libenx.so"


BROKEN = {
    "killed at once": ("kill -9 $$", "signal 9"),
    "killed halfway": (f'{DISASM} --emit -- "${{@: -1}}" | head -c 500; kill -9 $$', "signal 9"),
    "missing": (None, "cannot start"),
}


@pytest.mark.parametrize("how", BROKEN)
def test_a_broken_analyser_is_named_and_reduces_protection(root, reference, store, how):
    script, cause = BROKEN[how]
    root.run(["rm", store / map_name(root, STEPS)]).check()
    env = {"ENX_STORE": store, "LD_PRELOAD": with_analyser(root, script)}
    outcome = steps(root, "create", "status", **env)
    assert_clean(outcome)
    assert outcome.result.stdout == "active=1 enrolled=0 mapless=1\ndone\n"
    assert cause in outcome.result.stderr
    assert contents(root, store).items() < contents(root, reference).items()
    assert_killed(steps(root, "bad-stack", **env), "stack")


@pytest.mark.parametrize("call", ["write", "linkat,link,rename,renameat,renameat2"])
def test_an_analyser_killed_while_saving_leaves_no_partial_map(root, reference, call):
    store = root.tmpdir()
    script = f'exec strace -fqqo /dev/null -e inject={call}:signal=KILL {DISASM} "$@"'
    outcome = steps(root, "create", ENX_STORE=store, LD_PRELOAD=with_analyser(root, script))
    assert_clean(outcome)
    assert "signal 9" in outcome.result.stderr
    left = contents(root, store)
    locks = {name for name in left if name.endswith(".new")}
    assert all(root.read(store / name) == "" for name in locks)
    assert set(left) == locks
    assert_protected(root, ENX_STORE=store)
