"""On the live stacks of real programs, the walker's frames are libunwind's."""

import pytest
from harness import PROGRAMS

COMPARING = PROGRAMS / "unit/libenx.so"
PYTHON = """
import os, signal, sqlite3, subprocess, threading
signal.signal(signal.SIGUSR1, lambda *_: open("handled", "w").close())
os.kill(os.getpid(), signal.SIGUSR1)
thread = threading.Thread(target=lambda: sqlite3.connect("db").execute("create table t(x)"))
thread.start()
thread.join()
subprocess.run(["true"], check=True)
"""
COMMANDS = {
    "bash": ["bash", "-c", "f() { (($1)) && f $(($1 - 1)); : >file; }; f 30; ls | wc"],
    "python3": ["python3", "-c", PYTHON],
    "git": ["sh", "-c", "git init -q && seq 9 >f && git add f && git status && git gc -q"],
    "nginx": ["sh", "-c", "nginx -t -e stderr"],
    "perl": ["perl", "-MPOSIX", "-MFile::Find", "-e", "find(sub { open F, $_ }, '/etc/apt')"],
    "handler": [PROGRAMS / "awkward/awkward", "signals_delivered_together"],
}


@pytest.mark.parametrize("name", COMMANDS)
def test_frames_are_equal(root, name):
    directory = root.tmpdir()
    env = {"LD_PRELOAD": COMPARING, "WALKS": directory / "walks"}
    root.run(COMMANDS[name], enx=True, env=env, cwd=directory).check()
    walks = root.run(["cat", directory / "walks"]).check().stdout.splitlines()
    assert [walk for walk in walks if not walk.startswith("same")] == []
    assert max(int(walk.split()[1]) for walk in walks) > 5
