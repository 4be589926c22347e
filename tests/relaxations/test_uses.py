"""Each relaxation is named, counted and shown, and ENX_REQUIRE=full makes it a violation."""

import json
import signal
import subprocess

import pytest
from harness import ENX, PROGRAMS, REPO
from relaxations import HERE, LISTED, RELAX, WIDE, run, staying

GETUID, SYNCFS = 102, 306
FLOW = {"ENX_CHECKS": "+flow"}
USES = {
    "no-map": ("load_without_map call_through_plugin", {}),
    "io-uring": ("io_uring", {}),
    "table-lifted": ("filter call_looked_up=syncfs", {}),
    "unlisted-code": ("filter load call_through_plugin", {}),
    "unseen-lookups": ("look_up=dlsym filter call_looked_up=fchown", {"ENX_SYSCALLS": "+fchown"}),
    "any-number": (f"call_looked_up_syscall={SYNCFS}", {}),
    "no-flow": ("look_up=dlsym probe", FLOW),
    "unresolved-site": (f"compute_number={GETUID}", {"ENX_SYSCALLS": "+getuid"}),
    "interrupted-code": ("interrupt_generated_code", {}),
    "exception-landing": ("interrupt_landing", {}),
    "unmarked-context": ("load_deeply run_plugins_coroutine", {}),
    "unbounded-stack": ("interrupt_setcontext", {}),
    "many-tails": ("jump_many_times", {}),
    "unsure-argument": ("hand_flags_far_down=40", {}),
    "unknown-order": ("filter call_that_filter_answers", FLOW),
}
# A call needs this one before it can need the other.
FIRST = {"any-number": "unresolved-site"}
SETTINGS = {
    "jit": ("call_from_generated_code", {"ENX_JIT": "1"}),
    "checks": ("probe", {"ENX_CHECKS": "-args"}),
}
BY_PROFILE = ["stale-profile", "edge-above-signal"]
OTHERS = ["no-module", "old-release", "allowed-site"]
IN_PLATFORMS = ["return-probe"]
IN_USER = ["no-dispatch"]
IN_CALLS = ["unknown-directory"]
IN_SERVICE = ["unprotected-helper"]
IN_UNUSUAL = ["switched-stack", "hooked-call", "allowed-code"]


def status(machine, pid):
    result = machine.run([ENX, "status", "--json", pid])
    assert result.status in (0, 1), result
    return json.loads(result.stdout)


def assert_shown(machine, word, steps, program=RELAX, **env):
    with staying(machine, steps, program, **env) as pid:
        found = status(machine, pid)
    assert word in found["relaxations"] and found[f"relaxed_{word.replace('-', '_')}"] > 0, found
    assert set(found["reasons"]) <= WIDE and (word in found["reasons"]) == (word in WIDE), found
    assert found["state"] == ("reduced" if found["reasons"] else "full")


def assert_refused(guest, word, command, **env):
    outcome = run(guest, command, ENX_REQUIRE="full", **env)
    assert outcome.result.signal == signal.SIGKILL, outcome.result
    [report] = outcome.reports
    assert (report.reason, report.relaxation) == ("relaxed", FIRST.get(word, word)), outcome.result


def assert_cannot_start(machine, words, **env):
    result = run(machine, "probe", ENX_REQUIRE="full", **env).result
    assert (result.status, result.stdout) == (127, ""), result
    assert result.stderr.startswith("enx: ENX_REQUIRE=full stops") and words in result.stderr


def await_exit_probe(guest):
    """The module attaches it in the background, for the first process with flow and a filter."""
    steps, env = USES["unknown-order"]
    before = guest.relaxations().get("unknown-order")
    for _ in range(20):
        run(guest, steps, **env).result.check()
        if guest.relaxations().get("unknown-order") != before:
            return


def test_each_has_a_test():
    assert sorted(
        [
            *USES,
            *SETTINGS,
            *BY_PROFILE,
            *OTHERS,
            *IN_PLATFORMS,
            *IN_USER,
            *IN_UNUSUAL,
            *IN_SERVICE,
            *IN_CALLS,
        ]
    ) == sorted(word for word, _ in LISTED)


def test_the_threat_model_and_the_help_list_each(host):
    subprocess.run([REPO / "scripts/relaxations", "--check"], check=True)
    threats = (REPO / "docs/threat-model.md").read_text()
    lines = host.run([ENX, "status", "--help"]).check().stdout.splitlines()
    for word, _ in LISTED:
        assert f"| `{word}` |" in threats
        assert any(line.startswith(f"{'*' if word in WIDE else ' '} {word}: ") for line in lines)


@pytest.mark.parametrize("required", ["kernel", "full", " Full\r"])
def test_a_plain_program_uses_none(guest, required):
    steps = "load call_through_plugin load_and_fail interrupt hand_flags_far_down=3"
    before = guest.relaxations()
    with staying(guest, f"{steps} call_looked_up=fchown", ENX_REQUIRE=required) as pid:
        found = status(guest, pid)
    assert (found["state"], found["relaxations"]) == ("full", [])
    assert found.get("require_full", False) == (required != "kernel")
    assert guest.relaxations() == before


@pytest.mark.parametrize("word", USES)
def test_a_use_is_shown_or_refused(guest, word):
    steps, env = USES[word]
    if word == "unknown-order":
        await_exit_probe(guest)
    assert_shown(guest, word, steps, **env)
    assert_refused(guest, word, steps, **env)


@pytest.mark.parametrize(
    "word", ["no-map", "interrupted-code", "exception-landing", "many-tails", "unsure-argument"]
)
def test_the_library_counts_where_there_is_no_module(root, word):
    assert_shown(root, word, USES[word][0])


@pytest.mark.parametrize("word", SETTINGS)
def test_a_setting_is_shown_or_stops_the_start(guest, word):
    steps, env = SETTINGS[word]
    assert_shown(guest, word, steps, **env)
    assert_cannot_start(guest, "drop one of the two", **env)


def test_no_module(root):
    assert_shown(root, "no-module", "probe")
    assert_cannot_start(root, "not loaded", ENX_BACKEND="auto")


def test_old_release(guest):
    """test_older.py has real ones. This client, like an older library, asks for no extension."""
    guest.analyse(ENX)
    with guest.spawn([PROGRAMS / "module/abi", "hold-seals", 1]) as client:
        client.wait_until(lambda: client.poll().stdout)
        assert "old-release" in status(guest, client.pid)["reasons"]


def test_allowed_site(guest):
    reports = run(guest, "return_to_no_call", ENX_MODE="audit").reports
    assert_shown(guest, "allowed-site", "return_to_no_call", ENX_ALLOW=reports[0].id)
    assert_refused(guest, "allowed-site", "return_to_no_call", ENX_ALLOW=reports[0].id)


@pytest.mark.parametrize("word", BY_PROFILE)
def test_an_edge_that_a_profile_cannot_judge(guest, word):
    home = guest.tmpdir()
    program, profile = home / "relax", home / "profile"
    guest.analyse(HERE, ENX)
    guest.run(["cp", RELAX, program]).check()
    guest.run([ENX, "learn", "--output", profile, "--", program, "probe"]).check()
    guest.write(profile, guest.read(profile).replace("edges audit", "edges enforce"))
    run(guest, [program, "probe"], ENX_PROFILE=profile, ENX_REQUIRE="full").result.check()
    steps = "interrupt"
    if word == "stale-profile":
        # Without its symbols, nothing ties the new file's functions to the old one's.
        guest.run(["strip", program]).check()
        steps = "probe"
    assert_shown(guest, word, steps, program, ENX_PROFILE=profile)
    assert_refused(guest, word, [program, steps], ENX_PROFILE=profile)


def test_audit_mode_reports_what_would_be_refused(guest):
    outcome = run(guest, "jump_many_times io_uring", ENX_REQUIRE="full", ENX_MODE="audit")
    assert outcome.result.stdout == "done\n", outcome.result
    found = {(report.action, report.relaxation) for report in outcome.reports}
    assert found == {("audit", "many-tails"), ("audit", "io-uring")}


def test_a_ring_that_is_refused_is_no_relaxation(guest):
    env = {"ENX_SYSCALLS": "-io_uring_setup", "ENX_ERRNO": "ENOSYS", "ENX_REQUIRE": "full"}
    result = run(guest, "io_uring", **env).result
    assert "Function not implemented" in result.stderr, result
    assert [(report.action, report.reason) for report in result.kernel_reports] == [
        ("errno", "removed")
    ]


def test_a_cause_reduces_a_process_before_any_call_needs_it(guest):
    for steps, word in [
        ("look_up=dlsym", "unseen-lookups"),
        ("filter", "unseen-lookups"),
        ("look_up=syscall", "any-number"),
        ("filter load", "unlisted-code"),
    ]:
        with staying(guest, steps) as pid:
            assert word in status(guest, pid)["reasons"], steps


def test_prometheus_has_the_counts(root):
    with staying(root, "jump_many_times") as pid:
        lines = root.run([ENX, "status", "--prometheus", pid]).stdout.splitlines()
    assert f'enx_relaxed_calls{{pid="{pid}",relaxation="many-tails"}} 1' in lines
    assert f'enx_reduced{{pid="{pid}",reason="no-module"}} 1' in lines
