"""A start on an empty store: each file is analysed once, and the wait can be seen and ended."""

import ctypes
import fcntl
import os
import pty
import select
import signal
import struct
import subprocess
from collections import Counter
from contextlib import contextmanager

import pytest
from harness import DISASM, LIBENX

from core import STEPS, map_name

IN_MOVED_TO = 0x80
PATIENCE = 60


def start(store, **options):
    env = {"LD_PRELOAD": str(LIBENX), "ENX_STORE": str(store), "MARKER": "marker"}
    return subprocess.Popen([STEPS, "status"], env=env, cwd=store.parent, **options)


@pytest.fixture
def store(tmp_path):
    (tmp_path / "store").mkdir(0o755)
    return tmp_path / "store"


@contextmanager
def claimed(host, store):
    """As if another process were analysing the program, and taking its time."""
    with open(store / map_name(host, STEPS).replace(".map", ".new"), "w") as claim:
        fcntl.flock(claim, fcntl.LOCK_EX)
        yield


def names_in(events):
    while events:
        [length] = struct.unpack_from("I", events, 12)
        yield events[16:][:length].rstrip(b"\0").decode()
        events = events[16 + length :]


def test_processes_that_start_together_analyse_each_file_once(host, store):
    libc = ctypes.CDLL(None)
    watch = libc.inotify_init1(os.O_CLOEXEC)
    assert libc.inotify_add_watch(watch, bytes(store), IN_MOVED_TO) > 0
    for process in [start(store, stdout=subprocess.PIPE) for _ in range(8)]:
        assert b"mapless=0" in process.communicate(timeout=PATIENCE)[0]
    made = Counter(name for name in names_in(os.read(watch, 1 << 20)) if name.endswith(".map"))
    os.close(watch)
    assert map_name(host, STEPS) in made and set(made.values()) == {1}
    assert not list(store.glob("*.new"))


@contextmanager
def waiting(host, store, **options):
    """Gives a process that has told its terminal that it waits for the analyser."""
    ours, theirs = pty.openpty()
    with claimed(host, store):
        process = start(store, stderr=theirs, stdout=subprocess.PIPE, **options)
        assert select.select([ours], [], [], PATIENCE)[0]
        assert os.read(ours, 4096).startswith(b"enx: analysing")
        yield process
    process.communicate(timeout=PATIENCE)
    os.close(ours)
    os.close(theirs)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=lambda number: number.name)
def test_a_signal_ends_the_wait(host, store, number):
    with waiting(host, store, preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)) as process:
        process.send_signal(number)
        assert process.wait(PATIENCE) == -number


def test_a_signal_that_the_program_has_blocked_stays_blocked(host, store):
    def block():
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])

    with waiting(host, store, preexec_fn=block) as process:
        process.terminate()
    assert process.returncode == 0


def test_working_ahead_passes_over_a_bad_file_in_silence(host, store):
    command = [DISASM, "--ahead", "--store", store, __file__, "/missing", STEPS]
    result = host.run(command).check()
    assert result.stderr == "" and [path.name for path in store.glob("*.map")] == [
        map_name(host, STEPS)
    ]
    assert "needs --store" in host.run([DISASM, "--ahead", STEPS]).stderr
