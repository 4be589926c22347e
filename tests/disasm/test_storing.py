"""The store is whole, or untouched, whatever happens to enx-disasm."""

import os
import resource
import shutil
import signal
import stat
import subprocess
import time

import pytest
from disasm import LIBC, LOADER, SHAPES, complaint, map_name, maps, run, succeed
from harness import DISASM


def add(store, path=SHAPES, **options):
    return run("--store", store, "--no-deps", path, **options)


def limit_files():
    resource.setrlimit(resource.RLIMIT_FSIZE, (512, 512))


@pytest.mark.parametrize("umask", [0, 0o077])
def test_modes_do_not_depend_on_the_umask(tmp_path, umask):
    store = tmp_path / "new parent/store"
    assert add(f"{store}/", umask=umask).returncode == 0
    assert stat.S_IMODE(store.stat().st_mode) == 0o755
    assert stat.S_IMODE((store / map_name(SHAPES)).stat().st_mode) == 0o644


@pytest.mark.parametrize(
    ("user", "names", "expected"),
    [
        ("nobody", ["ENX_STORE", "XDG_CACHE_HOME", "HOME"], "ENX_STORE"),
        ("nobody", ["XDG_CACHE_HOME", "HOME"], "XDG_CACHE_HOME/enx"),
        ("nobody", ["HOME"], "HOME/.cache/enx"),
        (None, ["XDG_CACHE_HOME", "HOME"], "/var/cache/enx"),
    ],
)
def test_the_default_store(root, user, names, expected):
    top = root.tmpdir(user)
    env = {"HOME": None} | {name: top / name for name in names}
    root.run([DISASM, "--no-deps", SHAPES], user=user, env=env).check()
    assert root.exists(top / expected / map_name(SHAPES))


def test_emit_stores_only_where_it_is_told(tmp_path):
    emitted = succeed("--emit", SHAPES, env={"ENX_STORE": str(tmp_path)})
    assert not list(tmp_path.iterdir())
    assert succeed("--emit", "--store", tmp_path, SHAPES) == emitted
    assert (tmp_path / map_name(SHAPES)).read_bytes() == emitted


def test_a_sound_map_is_left_alone(tmp_path):
    add(tmp_path)
    before = (tmp_path / map_name(SHAPES)).stat()
    assert add(tmp_path).returncode == 0
    assert (tmp_path / map_name(SHAPES)).stat().st_ino == before.st_ino


DAMAGE = {
    "empty": lambda path: os.truncate(path, 0),
    "truncated": lambda path: os.truncate(path, 200),
    "changed": lambda path: path.write_bytes(path.read_bytes()[:-1] + b"\xa5"),
    "another file's": lambda path: path.write_bytes(succeed("--emit", "[vdso]")),
    "open to others": lambda path: path.chmod(0o666),
    "a FIFO": lambda path: (path.unlink(), os.mkfifo(path)),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_an_unsound_map_is_replaced(tmp_path, damage):
    good = succeed("--emit", "--store", tmp_path, SHAPES)
    stored = tmp_path / map_name(SHAPES)
    DAMAGE[damage](stored)
    assert succeed("--emit", "--store", tmp_path, SHAPES) == good
    assert stored.stat().st_mode == stat.S_IFREG | 0o644
    assert stored.read_bytes() == good


def test_a_patched_file_gets_its_own_map(tmp_path):
    changed = tmp_path / "changed"
    changed.write_bytes(SHAPES.read_bytes().replace(b"\x31\xed", b"\x31\xc0"))
    assert map_name(changed) != map_name(SHAPES)


def test_only_a_settled_file_gets_an_identity_link(tmp_path):
    store = tmp_path / "store"
    fresh = shutil.copy(SHAPES, tmp_path / "fresh")
    add(store, fresh)
    assert time.time() > fresh.stat().st_ctime + 2 or not list(store.glob("*.id"))

    shutil.rmtree(store)
    add(store, LOADER)
    [link] = store.glob("*.id")
    link.unlink()
    link.symlink_to("elsewhere")
    add(store, LOADER)
    assert os.readlink(link) == map_name(LOADER)


def test_a_store_that_others_can_write_is_refused(tmp_path):
    tmp_path.chmod(0o777)
    assert "another user can write" in complaint(add(tmp_path))
    assert not list(tmp_path.iterdir())


def test_a_file_is_no_store():
    assert "Not a directory" in complaint(add(SHAPES))


def test_a_write_that_fails_leaves_nothing(tmp_path):
    assert "File too large" in complaint(add(tmp_path, preexec_fn=limit_files))
    assert not list(tmp_path.iterdir())


def test_emit_does_without_a_failing_store(tmp_path):
    good, emit = succeed("--emit", SHAPES), ["--emit", "--store", tmp_path, SHAPES]
    loud = run(*emit, preexec_fn=limit_files)
    assert "File too large" in complaint(loud, status=0)
    assert loud.stdout == good
    assert succeed(*emit, "--optional-store", preexec_fn=limit_files) == good
    assert succeed(*emit, preexec_fn=lambda: (limit_files(), os.close(2))) == good
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("proc", ["", "mount -t tmpfs none /proc;"], ids=["proc", "no-proc"])
@pytest.mark.parametrize(
    ("options", "cause"),
    [("size=16k", "No space left on device"), ("ro", "Read-only file system"), ("rw", None)],
)
def test_full_and_read_only_disks(root, options, cause, proc):
    store = root.tmpdir()
    script = f"""{proc} mount -t tmpfs -o mode=755,{options} none "$2"
        "$1" --no-deps --store "$2" "$3"; echo $?; ls -A "$2"
    """
    result = root.run(["unshare", "--mount", "sh", "-c", script, "sh", DISASM, store, LOADER])
    status, *left = result.stdout.split()
    if cause:
        assert (status, left) == ("1", [])
        [line] = result.stderr.splitlines()
        assert str(store) in line and cause in line
    else:
        assert (status, result.stderr) == ("0", "")
        assert sorted(name.split(".")[1] for name in left) == ["id", "map"]


@pytest.mark.parametrize("call", ["fchmod", "write", "linkat", "renameat"])
def test_a_killed_analyser_leaves_no_partial_map(tmp_path, call):
    good, store = succeed("--emit", SHAPES), tmp_path / "store"
    strace = ["strace", "-o", tmp_path / "log", "-e", f"inject={call}:signal=KILL"]
    killed = subprocess.run([*strace, DISASM, "--store", store, "--no-deps", SHAPES], check=False)
    assert killed.returncode == -signal.SIGKILL
    assert not maps(store)
    [lock] = [path for path in store.glob("*.new") if not path.stat().st_size]
    assert all(path.read_bytes() == good for path in store.iterdir() if path != lock)
    assert add(store).returncode == 0 and not lock.exists()
    assert (store / map_name(SHAPES)).read_bytes() == good


def test_many_at_once(tmp_path):
    store = tmp_path / "new/store"
    command = [DISASM, "--store", store, "--no-deps", SHAPES, LOADER, LIBC]
    racers = [subprocess.Popen(command, stderr=subprocess.PIPE) for _ in range(8)]
    assert {(racer.communicate()[1], racer.returncode) for racer in racers} == {(b"", 0)}
    for path in SHAPES, LOADER, LIBC:
        assert (store / map_name(path)).read_bytes() == succeed("--emit", path)
    assert {path.suffix for path in store.iterdir()} == {".map", ".id"}
