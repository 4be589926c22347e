"""Profiles as operators edit, merge and damage them."""

import pytest
from calls import POINTERS, attempt, edit, learn, learn_edges, place, written
from harness import ENX, LIBENX, REPO
from test_profiles import HEAD, UNLISTED

FORMS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "bom": lambda text: "\ufeff" + text,
    "blank-lines": lambda text: "\n \t\n" + text.replace("\n", "\n\n\n"),
    "comments": lambda text: "#x\n" + text.replace("\n", " # why\n  # exec /bin/sh\n"),
    "spaces": lambda text: " " + text.replace(" ", " \t ").replace("\n", "  \n\t"),
    "capitals": lambda text: text.replace("edge", "EDGE")
    .replace("exec", "Exec")
    .replace("enforce", "Enforce"),
    "no-last-newline": str.rstrip,
    "sorted": lambda text: "\n".join(sorted(text.splitlines(), reverse=True)),
    "twice": lambda text: text + text,
}


@pytest.fixture(scope="module")
def clean(host):
    profile = learn_edges(host, POINTERS, "variable")
    learn(host, POINTERS, "pointer_to_function", profile=profile)
    return host.read(edit(host, profile, "edges audit", "edges enforce"))


@pytest.mark.parametrize("form", FORMS)
def test_a_profile_as_it_is_really_saved(host, clean, form):
    profile = written(host, FORMS[form](clean))
    host.run([ENX, "check", profile]).check()
    for case in "variable", "pointer_to_function":
        attempt(host, POINTERS, case, ENX_PROFILE=profile).result.check()
    goal = place(host, "own", "administer")
    attempt(host, POINTERS, "variable", goal, ENX_PROFILE=profile).dies(*UNLISTED)
    attempt(host, POINTERS, "pointer_to_function", goal, ENX_PROFILE=profile).dies(
        "stack", "unlearned-edge"
    )


BAD = {
    "frobnicate": "line 3: unknown word",
    "edges maybe": "line 3: expected enforce",
    "jit": "line 3: expected yes",
    "exec": "line 3: expected exec PATH",
    'exec "/bin/true"': "line 3: expected exec PATH",
    r"exec /a\b": "line 3: expected exec PATH",
    "object libc.so.6": "line 3: expected object",
    "edge a@01234567+0x1": "line 3: expected edge",
    "edge a@01234567+0x1 b@0123456+0x1": "line 3: expected edge",
    "edge a@01234567+0x1 b@01234567+0x1 main": "line 3: expected edge",
    "arguments yes": "line 3: expected enforce",
    "open /etc/passwd": "line 3: expected a site, then absolute paths",
    "open /etc/passwd /etc/group": "line 3: expected a site",
    "open * etc/passwd": "line 3: expected a site, then absolute paths",
    "open * /a/**/b": "line 3: expected a site, then absolute paths",
    "connect * localhost:80": "line 3: expected a site, then addresses",
    "bind * ::1:80": "line 3: expected a site, then addresses",
    "user * root": "line 3: expected a site, then numeric IDs",
    "".join(f"open * /{n:0>4000}\n" for n in range(70)): "line 68: the patterns pass",
    "<<<<<<< HEAD": "line 3: unknown word",
    "enx-profile 2": "line 3: this release reads version 1",
    "\0": "UTF-16",
    "".join(f"exec /{n:0>1000}\n" for n in range(40)): "line 35: the programs' paths pass",
}


@pytest.mark.parametrize("line", BAD, ids=lambda line: ascii(line[:20]))
def test_a_bad_line_is_named_by_file_and_number(host, line):
    profile = written(host, f"{HEAD}\r\n{line}\n")
    before = host.read(profile)
    results = {
        127: host.run(["true"], env={"LD_PRELOAD": LIBENX, "ENX_PROFILE": profile}),
        1: host.run([ENX, "check", profile]),
    }
    for status, result in [
        *results.items(),
        (1, host.run([ENX, "learn", "--output", profile, "--", "true"])),
    ]:
        assert result.status == status, result
        assert str(profile) in result.stderr and BAD[line] in result.stderr
    assert host.read(profile) == before


@pytest.mark.parametrize(
    ("path", "cause"),
    [("/no/such", "No such file"), ("/dev/zero", "text file"), ("/etc/passwd", "line 1")],
)
def test_what_is_no_profile_stops_the_start(host, path, cause):
    result = host.run([ENX, "run", "--profile", path, "true"], env=host.store_env())
    assert result.status == 127 and cause in result.stderr


def test_learning_again_only_adds(host):
    own = "# Ours.\r\nenx-profile 1\r\nedges off\r\n  exec   /bin/true # why"
    profile = learn(host, POINTERS, "variable", profile=written(host, own))
    text = host.read(profile)
    assert text.startswith(own + "\r\n") and "\nexec /bin/true" not in text
    assert "edge " in text and "\n" not in text.replace("\r\n", "")
    assert host.read(learn(host, POINTERS, "variable", profile=profile)) == text


def test_a_path_stays_text(host):
    program = host.tmpdir() / 'a #b\\"\n\u00e9@+ '
    host.run(["cp", "/bin/true", program]).check()
    profile = edit(host, learn(host, "env", program), "edges audit", "edges enforce")
    host.run(["env", program], enx=True, env={"ENX_PROFILE": profile}).check()
    assert host.run(["env", "true"], enx=True, env={"ENX_PROFILE": profile}).signal


def test_the_commands_status_is_handed_on(host):
    assert "exec " in host.read(learn(host, "sh", "-c", "exit 7", status=7))


def test_a_failed_write_leaves_the_old_profile_whole(root):
    home = root.tmpdir()
    profile = home / "full.profile"
    root.run(f"mount -t tmpfs -o size=4k full {home}").check()
    root.write(profile, HEAD)
    learn(root, "true", profile=profile, status=1)
    assert root.read(profile) == HEAD and root.run(["ls", "-A", home]).stdout == "full.profile\n"


def test_a_profile_of_the_first_format_still_holds(host):
    profile = REPO / "tests/calls/version-1.profile"
    env = {"ENX_PROFILE": profile}
    host.run(["env", "/bin/true"], enx=True, env=env).check()
    assert host.run(["env", "/bin/false"], enx=True, env=env).signal
