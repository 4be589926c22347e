"""enx reads a unit's files as systemd does, and refuses one that its drop-in cannot protect."""

import pytest
from harness import LIBENX
from service import STEPS, drop_in, enx, new_unit, refusal, settings, sh

UNITS = "/etc/systemd/system"
SLEEP = "ExecStart=/bin/sleep 1d"
PRELOAD = "Environment=LD_PRELOAD=libutil.so.1"


def add_drop_in(machine, name, file, *lines):
    machine.write(f"{UNITS}/{name}.service.d/{file}", "\n".join(["[Service]", *lines, ""]))


@pytest.mark.parametrize("line", [PRELOAD, "Environment="])
def test_a_later_drop_in_that_replaces_the_preload(installed, line):
    unit = new_unit(installed)
    add_drop_in(installed, unit, "zzz.conf", line)
    assert "zzz.conf comes after" in refusal(installed, "enable", unit, status=1)
    assert not installed.exists(drop_in(unit)) and not installed.exists(settings(unit))
    add_drop_in(installed, unit, "zzz.conf", "Environment=LD_LIBRARY_PATH=/opt")
    add_drop_in(installed, unit, "earlier.conf", line)
    enx(installed, "enable", unit)


@pytest.mark.parametrize(
    ("line", "cause", "cure"),
    [
        ("UnsetEnvironment=HOME LD_PRELOAD", "removes LD_PRELOAD", "UnsetEnvironment="),
        ('UnsetEnvironment="ENX_MODE=audit"', "removes ENX_MODE", "UnsetEnvironment="),
        ("RootDirectory=/srv", "not in its RootDirectory=", "BindReadOnlyPaths=-/usr/lib/"),
        ("RootImage=/srv/a.raw", "not in its RootImage=", "BindPaths=/usr/lib/libenx.so"),
    ],
)
def test_a_setting_that_keeps_the_library_out(installed, line, cause, cure):
    unit = new_unit(installed, SLEEP, line, "BindPaths=/usr/li /usr/lib:/opt")
    assert cause in refusal(installed, "enable", unit, status=1)
    add_drop_in(installed, unit, "cure.conf", cure)
    enx(installed, "enable", unit)


@pytest.mark.parametrize("source", ["own-", "own-a-", "alias"])
def test_a_preload_from_a_prefix_or_an_alias_is_kept(installed, source):
    unit = new_unit(installed, name="own-a-b")
    sh(installed, f"ln -sf {UNITS}/{unit}.service {UNITS}/alias.service")
    add_drop_in(installed, source, "preload.conf", PRELOAD)
    enx(installed, "enable", unit)
    sh(installed, f"rm -r {UNITS}/{source}.service.d")
    assert 'libenx.so libutil.so.1"' in installed.read(drop_in(unit))


@pytest.mark.parametrize(
    "value",
    [
        r"LD_PRELOAD=a.so\x20b.so",
        r"LD_PRELOAD=a.so\sb.so",
        r"LD_PRELOAD=a.so\040\u0062.so",
        "LD_PRELOAD='a.so b.so' A=#",
    ],
)
def test_escapes_and_quotes(installed, value):
    unit = new_unit(installed, SLEEP, f"Environment={value}")
    enx(installed, "enable", unit)
    assert 'libenx.so a.so b.so"' in installed.read(drop_in(unit))


@pytest.mark.parametrize(("word", "early"), [("No", True), ("F", True), ("YES", False)])
def test_a_boolean_in_any_letter_case(installed, word, early):
    unit = new_unit(installed, SLEEP, "[Unit]", f"DefaultDependencies={word}")
    enx(installed, "enable", unit)
    assert ("enx-prepare@" not in installed.read(drop_in(unit))) == early


def test_a_connection_starts_no_helper(installed):
    unit = new_unit(installed, SLEEP, "StandardInput=socket", name="accepted@")
    enx(installed, "enable", unit)
    assert "prepare" not in installed.read(drop_in(unit))
    verify = ["systemd-analyze", "verify", "--man=no", "accepted@1.service"]
    assert "zz-enx" not in installed.run(verify).stderr


SERVE = """
import socket, subprocess, sys
client, server = socket.socketpair()
given = server if sys.argv[1] == "connection" else subprocess.DEVNULL
status = subprocess.run(sys.argv[2:], stdin=given, stdout=server, stderr=server).returncode
server.close()
print(status, b"enx: violation" in client.recv(4096))
"""


@pytest.mark.parametrize(("kind", "told"), [("connection", False), ("journal", True)])
def test_a_report_never_goes_to_the_client(debian, kind, told):
    debian.analyse(STEPS)
    variables = [f"{name}={value}" for name, value in debian.store_env().items()]
    command = ["python3", "-c", SERVE, kind, "env", f"LD_PRELOAD={LIBENX}", *variables]
    result = debian.run([*command, STEPS, "bad-stack"], cwd=debian.tmpdir())
    assert result.stdout == f"-9 {told}\n", result
