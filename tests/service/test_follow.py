"""ENX_CHILDREN: which programs stay protected across exec."""

import pytest
from harness import LIBENX
from service import LAUNCH, STEPS

EXECS = ["execve", "execv", "execvp", "execvpe", "execl", "execle", "execlp", "execveat"]
SPAWNS = ["posix_spawn", "posix_spawnp", "vfork"]
ROUTES = [*EXECS, *SPAWNS, "fexecve", "system", "popen"]
PLUGIN = "/lib/x86_64-linux-gnu/libutil.so.1"


@pytest.fixture(scope="module")
def other(machine):
    """The same program under another name."""
    path = machine.tmpdir() / "other"
    machine.analyse(LAUNCH, "sh", "env")
    machine.write(path, LAUNCH.read_bytes(), 0o755)
    return path


def outcome(machine, command, children, **env):
    env = {"ENX_CHILDREN": children, "ENX_AUDIT": "Nonce", **env}
    result = machine.run([*command, "a b"], enx=True, env=env).check()
    found = dict(line.split("=", 1) for line in result.stdout.splitlines())
    assert (found["argument"], result.stderr) == ("a b", "")
    if found["active"] == "1":
        assert (found["ENX_AUDIT"], found["ENX_CHILDREN"]) == ("Nonce", children)
    return found


def is_protected(machine, command, children):
    return outcome(machine, command, children)["active"] == "1"


@pytest.mark.parametrize("route", ROUTES)
def test_every_route_hands_protection_on(machine, other, route):
    found = outcome(machine, [LAUNCH, route, "clean", "fork", other], "ALL")
    assert (found["active"], found["KEPT"], found["LD_PRELOAD"]) == ("1", "yes", str(LIBENX))
    assert "HOME" not in found


@pytest.mark.parametrize("route", ROUTES)
def test_a_child_with_a_clean_environment_is_left_alone(machine, other, route):
    found = outcome(machine, [LAUNCH, route, "clean", "fork", other], "inherit")
    assert set(found) - {"PWD", "ids"} == {"argument", "active", "KEPT"} and found["active"] == "0"


@pytest.mark.parametrize("route", [*EXECS, *SPAWNS])
@pytest.mark.parametrize("children", ["none", "inherit"])
def test_a_program_that_starts_itself_is_followed(host, route, children):
    assert is_protected(host, [LAUNCH, route, "clean", "fork", LAUNCH], children)


@pytest.mark.parametrize("children", ["none", "inherit"])
def test_a_process_that_becomes_another_program_is_followed(machine, other, children):
    assert is_protected(machine, ["env", "-i", other], children)


@pytest.mark.parametrize(("children", "protected"), [("none", False), ("inherit", True)])
def test_the_operator_chooses_for_other_children(machine, other, children, protected):
    assert is_protected(machine, [LAUNCH, "system", "keep", "become", other], children) == protected


@pytest.mark.parametrize("first_line", ["#!/usr/bin/perl -w", "#!/usr/bin/env perl"])
def test_a_script_that_scrubs_the_environment_is_followed(root, first_line):
    script = root.tmpdir() / "launcher"
    root.write(script, f"{first_line}\n%ENV = (); exit system(@ARGV);\n", 0o755)
    assert is_protected(root, [script, LAUNCH], "inherit")
    assert not is_protected(root, [script, LAUNCH], "none")


def test_nothing_is_added_unless_it_is_asked_for(host):
    assert not is_protected(host, [LAUNCH, "execve", "clean", "become", LAUNCH], None)


def test_other_preloads_are_kept(host):
    found = outcome(host, ["env", "-i", f"LD_PRELOAD={PLUGIN}", LAUNCH], "inherit")
    assert found["LD_PRELOAD"] == f"{LIBENX} {PLUGIN}"
    found = outcome(host, [LAUNCH], "none", LD_PRELOAD=f"{LIBENX}:{PLUGIN}")
    assert found["LD_PRELOAD"].strip(" :") == PLUGIN


def test_a_value_stays_text_on_its_way_through_a_shell(host):
    store = host.tmpdir() / "it's $(touch marker) `x`"
    found = outcome(host, [LAUNCH, "system", "clean", "fork", LAUNCH], "all", ENX_STORE=store)
    assert (found["active"], found["ENX_STORE"]) == ("1", str(store))


@pytest.mark.parametrize("route", ROUTES)
def test_a_helper_with_a_clean_environment_is_protected(host, route):
    helper = host.tmpdir() / "helper"
    host.write(helper, LAUNCH.read_bytes(), 0o755)
    assert is_protected(host, [LAUNCH, route, "clean", "fork", helper], "helpers")


@pytest.mark.parametrize("route", ["execve", "posix_spawn", "system"])
@pytest.mark.parametrize(
    ("daemons_user", "children", "active"),
    [(None, "helpers", "0"), ("bob", "helpers", "0"), ("ann", "helpers", "1"), (None, "all", "1")],
)
def test_a_users_session_is_no_helper(host, route, daemons_user, children, active):
    shell = host.tmpdir() / "shell"
    host.write(shell, LAUNCH.read_bytes(), 0o755)
    found = outcome(host, [LAUNCH, route, "login", "fork", shell], children, LOGNAME=daemons_user)
    assert (found["active"], found["LOGNAME"]) == (active, "ann")


@pytest.mark.parametrize("backend", ["wrappers", "user", "module"])
def test_a_program_that_starts_itself_with_differing_ids(root, guest, backend):
    """As squid starts its worker."""
    machine = {"wrappers": root, "user": root.with_user_backend(), "module": guest}[backend]
    other = machine.tmpdir() / "other"
    machine.write(other, LAUNCH.read_bytes(), 0o755)

    def start(program, align):
        command = [LAUNCH, "execve", "real-ids", "fork", program]
        found = outcome(machine, command, "helpers", ENX_ALIGN_IDS=align)
        assert found["ids"] == "13 0 14 0" and not found.get("ENX_REAL_IDS", "").strip()
        return found["active"]

    assert [start(LAUNCH, "0"), start(LAUNCH, "1"), start(other, "1")] == ["0", "1", "0"]


def test_one_program_has_settings_of_its_own(machine):
    home = machine.tmpdir()
    machine.analyse(STEPS, "env")
    for name in "own 100%", "plain":
        machine.write(home / name, STEPS.read_bytes(), 0o755)
    machine.run(["ln", "-s", "own 100%", home / "li nk"]).check()
    value = f"/no/such/file ENX_JIT=1  {home}/li%20nk ENX_MODE=audit ENX_JIT=\r"
    env = {"ENX_PER_PROGRAM": value, "ENX_CHILDREN": "helpers"}

    def run(*command):
        return machine.run(command, enx=True, cwd=home, env=env)

    assert run("env", "-i", home / "own 100%", "bad-stack").stdout == "done\n"
    assert run("env", "-i", home / "plain", "bad-stack").signal == 9


def test_a_programs_own_settings_do_not_pass_to_its_children(host):
    env = {"ENX_PER_PROGRAM": f"{LAUNCH} ENX_MODE=audit", "ENX_CHILDREN": "helpers"}
    command = [LAUNCH, "execve", "clean", "become", STEPS, "bad-stack"]
    assert host.run(command, enx=True, cwd=host.tmpdir(), env=env).signal == 9


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ("ENX_JIT=1", "absolute path first"),
        ("/bin/x ENX_STORE=/", "cannot be set for one program"),
        ("/bin/x ENX_JIT=1 ENX_JIT=0", "set twice"),
        ("/bin/x%2", "two hexadecimal digits"),
        ("/bin/x%00", "two hexadecimal digits"),
        ("/x " * 3000, "pass 8 KiB"),
        (f"{LAUNCH} ENX_JIT=maybe", "expected yes or no"),
    ],
    ids=range(7),
)
def test_settings_for_one_program_that_make_no_sense(host, value, cause):
    result = host.run([LAUNCH, "x"], enx=True, env={"ENX_PER_PROGRAM": value})
    assert (result.status, result.stdout) == (127, "") and cause in result.stderr, result
