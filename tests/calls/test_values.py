"""Paths, commands, addresses and IDs, held to a profile's patterns."""

import json
import re

import pytest
from calls import HERE, attempt, edit, learn, written
from harness import ENX

VALUES = HERE / "values"
HEAD = "enx-profile 1\nprograms off\nedges off\narguments enforce\n"
UNLEARNED = ("args", "unlearned-argument")
CHANGES = {
    "open": ("/etc/hostname", "/etc/passwd"),
    "fopen": ("/etc/hostname", "/etc/passwd"),
    "syscall": ("/etc/hostname", "/etc/passwd"),
    "connect": ("127.0.0.1,4000", "127.0.0.1,4001"),
    "bind": ("127.0.0.1,0", "127.0.0.2,0"),
    "system": ("true one", "true two"),
    "spawn": ("true", "env"),
    "exec": ("/bin/true", "/usr/bin/env"),
    "seteuid": ("33", "34"),
}


def trained(machine, *command):
    profile = learn(machine, *command)
    machine.write(profile, machine.read(profile) + HEAD)
    return profile


def lines(machine, profile):
    return re.findall(
        r"^(?:open|run|command|connect|bind|user|group) .*", machine.read(profile), re.M
    )


def passes(machine, profile, *steps, program=VALUES):
    outcome = attempt(machine, program, *steps, ENX_PROFILE=profile)
    if outcome.marked:
        outcome.passes()
    else:
        outcome.dies(*UNLEARNED)
    return outcome.marked


@pytest.mark.parametrize("action", CHANGES)
def test_a_changed_value_at_a_genuine_site(debian, action):
    usual, changed = CHANGES[action]
    profile = trained(debian, VALUES, action, usual)
    attempt(debian, VALUES, action, changed).passes()
    assert passes(debian, profile, action, usual)
    assert not passes(debian, profile, action, changed)


def test_audit_is_the_default_and_names_the_value(debian):
    profile = edit(debian, learn(debian, VALUES, "open", "/etc/hostname"), "edges audit", "")
    outcome = attempt(debian, VALUES, "open", "/etc/a b", ENX_PROFILE=profile)
    outcome.is_audited(*UNLEARNED)
    [report] = outcome.result.reports
    assert (report.kind, report.value, report.cure) == ("open", r"/etc/a\x20b", "learn")
    edit(debian, profile, "arguments audit", "arguments off")
    attempt(debian, VALUES, "open", "/etc/a b", ENX_PROFILE=profile).passes()


def test_a_report_leaves_out_a_commands_arguments(host):
    outcome = attempt(host, VALUES, "system", "true hunter2", ENX_PROFILE=written(host, HEAD))
    assert outcome.result.reports[0].value == "true" and "hunter2" not in outcome.result.stderr


@pytest.mark.parametrize("program", [VALUES, HERE / "values-stripped"], ids=lambda p: p.name)
def test_each_site_has_its_own_patterns(debian, program):
    profile = trained(debian, program, "open", "/etc/hostname", "fopen", "/etc/passwd")
    assert not passes(debian, profile, "open", "/etc/passwd", program=program)
    assert not passes(debian, profile, "fopen", "/etc/hostname", program=program)
    # Training has not met this site.
    assert passes(debian, profile, "openat", "/etc/passwd", program=program)
    assert not passes(debian, profile, "openat", "/etc/group", program=program)


def sees_past_the_wrapper(machine):
    profile = trained(machine, VALUES, "past", "/etc/hostname")
    assert passes(machine, profile, "past", "/etc/hostname")
    assert not passes(machine, profile, "past", "/etc/passwd")


def test_the_module_sees_past_the_wrapper(guest):
    sees_past_the_wrapper(guest)


def test_so_does_the_user_back_end(user):
    sees_past_the_wrapper(user)


def test_a_constant_and_a_null_pointer_need_no_line(debian):
    assert lines(debian, learn(debian, VALUES, "constant", "", "null", "")) == []
    assert passes(debian, written(debian, HEAD), "constant", "", "null", "", "open", "")


def test_a_relative_path_counts_from_its_directory(debian):
    profile = written(debian, f"{HEAD}open * /usr/share/**\nopen values:take_directory any")
    assert passes(debian, profile, "chdir", "/usr", "open", "share/x", "fopen", "./share//y")
    assert passes(debian, profile, "directory", "/usr/share", "openat", "x", "syscall", "x")
    for steps in (
        ["chdir", "/var", "open", "usr/share/x"],
        ["chdir", "/usr/share", "fopen", "../lib/x"],
        ["chdir", "/usr/share", "directory", "/etc", "openat", "passwd"],
    ):
        assert not passes(debian, profile, *steps)
    assert lines(debian, learn(debian, VALUES, "chdir", "/etc", "open", "hostname")) == [
        "open values:by_open /etc/hostname"
    ]


def test_an_unknown_directory_is_a_relaxation(debian):
    profile, deep = (
        written(debian, f"{HEAD}open * /usr/**"),
        debian.tmpdir().joinpath(*["d" * 200] * 3),
    )
    debian.run(["mkdir", "-p", deep]).check()
    assert not passes(debian, profile, "chdir", deep, "open", "a/../../b")
    command = [VALUES, "chdir", deep, "open", "x", "stay", ""]
    with debian.spawn(command, enx=True, env={"ENX_PROFILE": profile}) as process:
        process.wait_until(lambda: process.poll().stdout)
        status = json.loads(debian.run([ENX, "status", "--json", process.pid]).stdout)
    assert status["relaxed_unknown_directory"] == 1
    # Only the module knows the directory of a process that has a filter.
    confined = passes(debian, profile, "confine", "", "chdir", "/etc", "open", "passwd")
    assert confined != debian.has_module


PATTERNS = {
    "open * /var/www/html/**": {
        "open": (
            ["/var/www/html", "/var/www/html/a/b", "//var/./www//html/..a", "/var/www/html/a.."],
            [
                "/var/www/html/../x",
                "/var/www/html/a/../../x",
                "/var/www/html//..",
                "/var/www/html2/x",
                "/var/www",
                "/var/www/x/../html/y",
            ],
        )
    },
    r"open values /a/*/b*.c /x\x2a\x20y /up/../z": {
        "open": (
            ["/a/1/b.c", "/a/.../bb.c.c", "/x* y", "/up/../z"],
            ["/a/../b.c", "/a/1/2/b.c", "/a//b.c", "/a/1/b.cc", "/xx y", "/z"],
        )
    },
    "command * true /logs/*.1 # why": {
        "system": (
            ["true /logs/a-b_2.1"],
            ["true /logs/;x.1", "true /logs/a b.1", "true /logs/$(x).1", "true /logs/...1"],
        )
    },
    "CONNECT * 127.0.*.1:53 [::1]:* [1:0:0:2::A]:1 unix:/run/*/s": {
        "connect": (
            ["127.0.9.1,53", "::ffff:127.0.0.1,53", "::1,9", "/run/a/s"],
            ["127.0.0.1,530", "127.0.0.11,53", "::,9", "/run/../s", "/run/a/b/s"],
        )
    },
    "user * 7 1000-2000": {"seteuid": (["7", "1000", "2000"], ["70", "999", "2001", "0"])},
}


@pytest.mark.parametrize("line", PATTERNS, ids=range(len(PATTERNS)))
def test_what_a_pattern_matches(root, line):
    profile = written(root, HEAD + line)
    [(action, (good, bad))] = PATTERNS[line].items()
    assert [value for value in good + bad if passes(root, profile, action, value)] == good


LESSONS = [
    ("open", ["/var/www/a", "/var/www/img/b", "/var/www/img/c"], "/var/www/**"),
    ("open", ["/var/www/a", "/var/www/b"], "/var/www/a /var/www/b"),
    ("open", ["/etc/a", "/etc/b", "/etc/c"], "/etc/a /etc/b /etc/c"),
    (
        "open",
        ["/proc/12/stat", "/run/x-4711.pid", "/lib/x86_64"],
        "/lib/x86_64 /proc/*/stat /run/x-*.pid",
    ),
    ("open", ["/home/ann/.ssh/keys"], "/home/*/.ssh/keys"),
    ("open", ["/opt/a/../b", '/a *#"\\\né'], r'/a\x20\x2a\x23"\x5c\x0a\xc3\xa9 /opt/a/../b'),
    ("create", ["/no/spool/aBcD"], "/no/spool/*"),
    ("spawn", ["/no/a", "/no/b", "/no/c"], "/no/a /no/b /no/c"),
    ("system", ["true 000000010000A1 '*' #"], r"true * '\x2a' \x23"),
    ("system", ["any"], r"\x61ny"),
    ("connect", ["127.0.0.1,1", "127.0.0.1,2", "127.0.0.1,3", "::1,4"], "127.0.0.1:* [::1]:4"),
    ("seteuid", ["33", "1001"], "1000-60000 33"),
]


@pytest.mark.parametrize(("action", "values", "patterns"), LESSONS, ids=range(len(LESSONS)))
def test_what_learning_makes_of_values(root, action, values, patterns):
    steps = [word for value in values for word in (action, value)]
    profile = trained(root, VALUES, *steps)
    [own] = [line for line in lines(root, profile) if " values:" in line]
    assert own.split(" ", 2)[2] == patterns
    before = root.read(profile)
    assert root.read(learn(root, VALUES, *steps, profile=profile)) == before
    assert attempt(root, VALUES, *steps, ENX_PROFILE=profile).marked


def test_a_server_with_many_files_fits_in_one_line(root):
    steps = [word for n in range(3000) for word in ("open", f"/srv/site/{n:x}z")]
    assert lines(root, learn(root, VALUES, *steps)) == ["open values:by_open /srv/site/**"]


def test_a_profile_survives_a_rebuild(debian):
    built, rebuilt = HERE / "built/daemon", HERE / "rebuilt/daemon"
    profile = learn(debian, built, "serve", "/etc/hostname")
    assert re.search(r"^edge daemon@.* dispatch serve$", debian.read(profile), re.M)
    edit(debian, edit(debian, profile, "edges audit", "edges enforce"), "s audit", "s enforce")

    def run(*words):
        return attempt(debian, rebuilt, *words, ENX_PROFILE=profile)

    run("serve", "/etc/hostname").passes()
    run("new", "/etc/hostname").passes()
    run("hijack", "/etc/hostname").dies("stack", "unlearned-edge")
    run("serve", "/etc/passwd").dies(*UNLEARNED)
