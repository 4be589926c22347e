"""What the analysis finds, as `enx inspect` and `enx export` show it."""

import json
import re
import statistics
import subprocess

import pytest
from harness import BUILD, DISASM, LIBENX, REPO
from tables import HERE, exported, inspect, table, tool

NUMBERS = """getpgrp getsid getpgid getuid getgid getegid geteuid times getpriority getgroups
    getresuid getresgid getcpu seccomp""".split()


@pytest.mark.parametrize("build", "O0 O2 Os fixed large retpoline clang static".split())
def test_numbers_are_followed_to_their_callers(host, build):
    found = table(host, HERE / f"numbers-{build}")
    assert found >= set(NUMBERS)
    # The large model's references cannot be followed, so all of its code counts.
    assert found.isdisjoint({"swapoff", "sync"}) == (build != "large")


def test_pins_and_unresolved_sites(host):
    report = inspect(host, HERE / "numbers-O2")
    [own] = [site for site in report["pins"]["sites"] if site["site"].startswith("numbers-O2+")]
    assert own["symbol"].startswith("trap")
    assert own["syscalls"] == sorted("getpgrp getuid getgid times getpriority getgroups".split())
    assert report["pins"]["count"] == len(report["pins"]["sites"]) > 50

    assert inspect(host, HERE / "narrow")["unresolved"] == {"count": 0, "sites": []}
    sites = inspect(host, HERE / "narrow-computing")["unresolved"]["sites"]
    found = {(site["symbol"].split("+")[0], site["kind"]) for site in sites}
    assert found == {("syscall", "instruction"), ("case_computed", "argument")}


def test_the_library_and_the_loaders_start_up_give_no_rights(host):
    start_up = {"execve", "arch_prctl", "set_tid_address"}
    assert table(host, "/bin/true").isdisjoint({"socket", "wait4", "pipe2", *start_up})
    assert exported(host, "/bin/true") >= start_up


def test_why_gives_a_chain_from_a_root(host):
    report = inspect(host, "--why", "getsid", HERE / "numbers-O0")
    assert [step["symbol"] for step in report["chain"]] == ["_start+0x0", "main+0x0"]
    chain = inspect(host, "--why", "creat", HERE / "narrow")["chain"]
    assert next(step["symbol"] for step in chain if "symbol" in step) == "case_create+0x0"
    assert chain[-1]["function"].startswith("libc.so.6+")
    assert (
        inspect(host, "--why", "getresgid", HERE / "numbers-O2")["chain"][-1]["symbol"]
        == "forward+0x0"
    )
    assert not inspect(host, "--why", "mkdir", HERE / "narrow", status=1)["allowed"]


def test_the_tables_of_real_programs_are_small(root):
    assert len(table(root, "nginx")) <= 125
    assert len(table(root, "redis-server")) <= 115
    files = root.run("dpkg -L coreutils | grep bin/").check().stdout.split()
    assert len(files) > 100
    assert statistics.median(len(table(root, path)) for path in files) <= 50


def test_a_name_that_is_plainly_looked_up_is_in_the_table(host):
    assert "rmdir" in table(host, HERE / "narrow-looking") - table(host, HERE / "narrow")


def test_plugins_and_helpers_add_to_a_filter(host):
    alone = exported(host, HERE / "narrow-looking")
    assert exported(host, HERE / "narrow-looking", HERE / "plugin.so") == alone | {"mkdir"}
    assert exported(host, HERE / "narrow", HERE / "numbers-static") >= {"creat", *NUMBERS}


@pytest.mark.parametrize(
    ("program", "warning"),
    [
        (HERE / "narrow-looking", "can load libraries"),
        (HERE / "narrow-looking", "name services"),
        (HERE / "narrow-computing", "computes a system call's number"),
        ("/usr/bin/env", "can run other programs"),
    ],
)
def test_a_filter_comes_with_its_warnings(host, program, warning):
    assert warning in tool(host, "export", "--oci", program).stderr
    assert tool(host, "export", "--oci", "/bin/true").stderr == ""


def test_the_container_profile(host):
    profile = json.loads(tool(host, "export", "--oci", HERE / "narrow").stdout)
    [rule] = profile["syscalls"]
    assert (profile["defaultAction"], rule["action"]) == ("SCMP_ACT_ERRNO", "SCMP_ACT_ALLOW")
    assert set(rule["names"]) >= exported(host, HERE / "narrow") and "mkdir" not in rule["names"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["export", "/bin/true"], "choose --systemd or --oci"),
        (["export", "--systemd", "/no/such"], "No such file"),
        (["export", "--systemd", "/etc/passwd"], "not an x86-64 program"),
        (["inspect", HERE / "plugin.so"], "it is a library"),
        (["inspect", "/bin/true", "/bin/cat"], "a table of its own"),
        (["inspect", "--why", "frobnicate", "/bin/true"], "no system call has that name"),
    ],
)
def test_mistakes(host, arguments, cause):
    result = tool(host, *arguments, status=2)
    assert not result.stdout and cause in result.stderr


@pytest.mark.parametrize(
    ("variable", "value", "cause"),
    [
        ("ENX_SYSCALLS", "mount", "needs a + or a -"),
        ("ENX_SYSCALLS", "-mount -frobnicate", "unknown call"),
        ("ENX_SYSCALLS", "-@nothing", "unknown call"),
        ("ENX_SYSCALLS", "-1024", "unknown call"),
        ("ENX_SYSCALLS", "-", "unknown call"),
        ("ENX_ERRNO", "EWHAT", "an error's name"),
    ],
)
def test_a_bad_setting_stops_the_start(host, variable, value, cause):
    result = host.run(["true"], env={"LD_PRELOAD": LIBENX, variable: value})
    assert result.status == 127 and variable in result.stderr and cause in result.stderr


def group_words():
    text = (REPO / "core/calls/call-groups.h").read_text().split("[] =")[1].split(";")[0]
    return "".join(re.findall(r'"(.*)"', text)).split()


def call_names():
    lines = re.findall(r'\[(\d+)\] = "(\w+)"', (BUILD / "include/call-names.inc").read_text())
    return {int(number): name for number, name in lines}


def test_the_names_are_the_kernels():
    ours = call_names()
    header = subprocess.check_output(
        "cpp -dM -include asm/unistd.h /dev/null", shell=True, text=True
    )
    theirs = {int(number): name for name, number in re.findall(r"__NR_(\w+) (\d+)", header)}
    assert len(theirs) > 350 and theirs.items() <= ours.items()


def test_the_groups_are_systemds(root):
    def groups(words, is_title):
        found = {}
        for word in words:
            if is_title(word):
                members = found[word.rstrip(":")] = set()
            else:
                members.add(word.strip())
        return found

    lines = root.run(["systemd-analyze", "syscall-filter"]).stdout.splitlines()
    theirs = groups(
        [line for line in lines if line and "#" not in line], lambda line: line[0] == "@"
    )
    ours = groups(group_words(), lambda word: word[-1] == ":")
    known = {*call_names().values(), *ours}
    assert ours.pop("@sandbox") >= theirs.pop("@sandbox", {"seccomp"})
    assert set(ours) < set(theirs)
    # The manual promises the members of that release. Later ones have moved a few.
    if root.run(["systemctl", "--version"]).stdout.startswith("systemd 252 "):
        assert set(theirs) - set(ours) == {"@known"}
        for name, members in ours.items():
            assert not (theirs[name] & known) - members, name
            assert not (members - theirs[name]) & theirs["@known"] - {"fchmodat2"}, name


def test_no_table_of_methods_splits_a_variable_of_glibc(root):
    """The bounds are inferred, so they are checked against glibc's debug symbols."""
    libc = "/usr/lib/x86_64-linux-gnu/libc.so.6"
    script = f"""nm -S /usr/lib/debug/.build-id/$(readelf -n {libc} |
        sed -n 's,.*Build ID: \\(..\\),\\1/,p').debug"""
    rows = [line.split() for line in root.run(script).check().stdout.splitlines()]
    variables = [(int(row[0], 16), int(row[1], 16), row[3]) for row in rows if len(row) == 4]
    dump = root.run([DISASM, "--dump", libc]).check().stdout
    bounds = [
        int(at, 16) for pair in re.findall(r"^holder (\w+)-(\w+)$", dump, re.M) for at in pair
    ]
    assert len(bounds) > 40
    splits = [
        (name, at - start)
        for start, size, name in variables
        for at in bounds
        if start < at < start + size
    ]
    # From glibc 2.38, stdio's tables of 168 bytes lie in one array.
    assert [(name, at) for name, at in splits if name != "__io_vtables" or at % 168] == []
