"""What the tests of pins and tables share."""

import json

from harness import ENX, PROGRAMS

HERE = PROGRAMS / "tables"
MKDIR, CREAT, RESTART_SYSCALL = 83, 85, 219


def tool(machine, *arguments, status=0):
    result = machine.run([ENX, *arguments], env=machine.store_env(), timeout=900)
    assert result.status == status, result
    return result


def inspect(machine, *arguments, status=0):
    return json.loads(tool(machine, "inspect", "--json", *arguments, status=status).stdout)


def table(machine, *files):
    return set(inspect(machine, *files)["allowlist"]["syscalls"])


def exported(machine, *files):
    line = tool(machine, "export", "--systemd", *files).stdout
    assert line.startswith("SystemCallFilter=") and line.count("\n") == 1
    return set(line.partition("=")[2].split())


def narrow(machine, case, *arguments, build="", enx=True, **env):
    """The result of a case of narrow.c, and whether it made its marker."""
    marker = machine.tmpdir() / "marker"
    if enx:
        machine.analyse(HERE / "plugin.so", HERE / "bare.so")
    command = [HERE / f"narrow{build}", case, *(arguments or [MKDIR])]
    result = machine.run(command, enx=enx, env={"MARKER": marker, **env})
    return result, machine.exists(marker)
