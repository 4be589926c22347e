"""What an earlier release has stored works unchanged after an upgrade."""

import re
import shlex
import signal

import pytest
from harness import RELEASED, Root, build_release
from service import STEPS, drop_in, enx, install, new_unit, settings, sh

pytestmark = pytest.mark.full

PROFILE = "/etc/enx/trained.profile"


def start(root, unit, *command):
    """Runs a command with the drop-in's environment, as systemd would."""
    lines = re.findall("^Environment=(.*)", root.read(drop_in(unit)), re.MULTILINE)
    env = dict(word.split("=", 1) for word in shlex.split(" ".join(lines)))
    return root.run(command, env=env, cwd=root.tmpdir())


def store_with_the_old_release(root):
    """A unit that has a profile, and the report of a violation in it."""
    unit = new_unit(root, f"ExecStart={STEPS} create")
    training = f"{STEPS} create; env /bin/true"
    sh(root, f"mkdir -p /etc/enx; enx learn --output {PROFILE} -- sh -c '{training}'")
    root.write(PROFILE, root.read(PROFILE).replace("edges audit", "edges enforce"))
    options = ["--profile", PROFILE, "--children", "all", "--syscalls", "-@mount"]
    enx(root, "enable", *options, "--errno", "EPERM", unit)
    [report] = start(root, unit, STEPS, "create", "wrong-callee").reports
    return unit, report


@pytest.mark.parametrize("commit", RELEASED)
def test_settings_drop_in_and_profile(commit):
    old = build_release(commit, "install", "DESTDIR=build/installed") / "installed"
    with Root() as root:
        sh(root, f"mount -t tmpfs -o mode=755 store /var/cache/enx; cp -r {old}/. /")
        unit, old_report = store_with_the_old_release(root)
        files = [settings(unit), drop_in(unit), PROFILE]
        stored = [root.read(path) for path in files]

        install(root)
        sh(root, f"enx check {settings(unit)}; enx check {PROFILE}")
        start(root, unit, STEPS, "create").check()
        start(root, unit, "env", "/bin/true").check()
        unlisted = start(root, unit, "env", "/bin/false")
        assert unlisted.signal == signal.SIGKILL, unlisted
        assert [report.reason for report in unlisted.reports] == ["unlisted-program"]
        # The same ID, so an exemption still holds.
        [report] = start(root, unit, STEPS, "create", "wrong-callee").reports
        assert (report.reason, report.id) == (old_report.reason, old_report.id)

        assert not enx(root, "enable", unit)["changed"]
        assert [root.read(path) for path in files] == stored
        assert enx(root, "disable", unit)["changed"]
        assert not root.exists(drop_in(unit))
