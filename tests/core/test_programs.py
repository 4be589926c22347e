"""Debian's own programs run under enx with no step before it."""

import signal

import pytest
from harness.nginx import nginx

from core import map_name, status

SCRIPTS = {
    "bash": (
        ["bash", "-ec", "echo b >x; echo a >>x; cat <(sort x) | tr -d '\\n'; echo $(rm x; ls)"],
        "ab\n",
    ),
    "python3": (
        [
            "python3",
            "-c",
            "import ctypes, ssl, subprocess, threading\n"
            "echo = lambda: subprocess.run(['echo', 'from a thread'], check=True)\n"
            "thread = threading.Thread(target=echo); thread.start(); thread.join()",
        ],
        "from a thread\n",
    ),
    "git": (
        [
            "sh",
            "-ec",
            "git init -q -b main a; cd a; echo text >file; git add file\n"
            "git -c user.name=a -c user.email=a@enx commit -qm first; git gc -q\n"
            "git clone -q --no-local . ../b; git -C ../b log --format=%s; cat ../b/file",
        ],
        "first\ntext\n",
    ),
}


@pytest.mark.parametrize("program", SCRIPTS)
def test_runs_from_an_empty_store(root, program):
    command, output = SCRIPTS[program]
    store = root.tmpdir("nobody")
    result = root.run(
        command, enx=True, env={"ENX_STORE": store}, user="nobody", cwd=root.tmpdir("nobody")
    )
    assert (result.check().stdout, result.stderr) == (output, "")
    assert root.exists(store / map_name(root, f"/usr/bin/{program}"))


def test_nginx_runs_from_an_empty_store(root):
    with nginx(root, {"ENX_STORE": root.tmpdir()}) as server:
        assert server.fetch(10, 10).wait().check().stdout == "100\n"
        for pid in (server.master.pid, *server.workers()):
            fields = status(root, pid)
            assert (fields["state"], fields["reasons"]) == ("reduced", "no-module")
            assert fields["mapless"] == "0"
        assert server.master.stop(signal.SIGQUIT).check().stderr == ""
        assert server.errors() == []


def test_nginx_serves_and_reloads_under_the_module(guest):
    before = guest.counters()
    with nginx(guest) as server:
        answers = [server.fetch(45, 100).wait()]
        old = server.workers()
        # A reload drops idle connections, so this client keeps none.
        during = server.fetch(1000, 1)
        server.master.kill(signal.SIGHUP)
        server.master.wait_until(lambda: len(now := server.workers()) == 2 and not now & old)
        answers += [during.wait(), server.fetch(45, 100).wait()]
        assert sum(int(answer.check().stdout) for answer in answers) == 10_000
        for pid in (server.master.pid, *server.workers()):
            assert status(guest, pid)["state"] == "full"
        assert server.master.stop(signal.SIGQUIT).check().stderr == ""
        assert server.errors() == []
    added = {name: value - before[name] for name, value in guest.counters().items()}
    assert added["by_wrapper"] >= 10_000, "each request opens the page"
    assert added["sent_back"] > 0
    assert (added["violations"], added["unrooted"], added["mapless"]) == (0, 0, 0)
