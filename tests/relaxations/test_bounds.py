"""A relaxation reaches no further than its cause, and nothing that is writable widens one."""

import re

import pytest
from harness import ENX, LIBENX, PROGRAMS, REPO
from harness.platforms import VERSIONS
from relaxations import HERE, RELAX, place, run, staying, wrapper

HEADER = (REPO / "include/enx/abi.h").read_text()
OPS = {name.lower(): op for name, op in re.findall(r"#define ENX_OP_(\w+) (\d+)", HEADER)}
SANDBOXED = f"{LIBENX} {HERE / 'sandbox.so'}"
# The table would stop some of these sooner.
ALONE = {"ENX_CHECKS": "-allowlist"}
# None of these is a reason for the program to reach anything new.
HARMLESS = [
    "look_up=syscall",
    "load_without_map",
    "load_and_fail",
    "load_and_fail forge_object",
    "write_hint=2 load",
    "limit_memory look_up=fchown limit_memory=no look_up=fchown",
]
BLINDING = ["look_up=dlsym", "filter", "filter load", "load_deeply look_up=fchown"]


def assert_stopped(machine, steps, *reasons, **env):
    run(machine, steps, enx=False).passes()
    run(machine, steps, **env).dies(*reasons)


@pytest.mark.parametrize("scene", [*BLINDING, *HARMLESS[:2]])
def test_no_pointer_leads_to_a_function_that_no_lookup_could_find(debian, scene):
    assert_stopped(debian, f"{scene} swap_pointer={place(debian, 'only_called')}", "not-taken")


@pytest.mark.parametrize("scene", HARMLESS)
def test_call_types_hold(debian, scene):
    steps = f"{scene} swap_pointer_to_link="
    run(debian, steps + place(debian, "symlink"), enx=False).passes()
    run(debian, steps + wrapper("symlink"), **ALONE).dies("not-callable")


@pytest.mark.parametrize("scene", [*HARMLESS, "write_hint=1"])
def test_the_table_holds(guest, scene):
    assert_stopped(guest, f"{scene} swap_pointer={place(guest, 'mkdir')}", "not-in-table")


@pytest.mark.parametrize("scene", ["load_without_map", "filter load"])
def test_a_plugin_with_no_map_cannot_call_just_any_function(debian, scene):
    steps = f"{scene} swap_pointer_in_plugin={place(debian, 'make_marker')}"
    assert_stopped(debian, steps, "not-taken")


def test_a_library_with_no_map_frees_no_import(debian):
    """A library that finds no analyser beside it makes no map."""
    home = debian.tmpdir()
    debian.analyse(HERE)
    debian.run(f"cp {LIBENX} {HERE}/plugin.so {home}; date +%s%N >>{home}/plugin.so").check()
    env = {"LD_PRELOAD": f"{home}/libenx.so {home}/plugin.so"}
    assert "for want of maps" in run(debian, "probe", **env).result.check().stderr
    assert_stopped(debian, f"pose_as_import={place(debian, 'pose')}", "wrong-callee", **env)


def test_a_function_with_many_tails_does_not_reach_everything(debian):
    assert_stopped(debian, f"pose_as_tail={place(debian, 'pose')}", "wrong-callee")


def test_a_signal_in_the_unwinder_clears_no_fault_further_up(debian):
    assert_stopped(debian, "damage_above_unwinder", "no-call")


def test_a_plugins_own_scope_unmarks_no_other_context(debian):
    assert_stopped(debian, "load_deeply forge_context", "false-root")


def test_a_false_note_of_a_filter_keeps_no_plugin_unlisted(guest):
    run(guest, "write_hint=0 load", enx=False).result.check()
    run(guest, "write_hint=0 load").dies("false-sandbox")


@pytest.mark.parametrize("pretend", [None, "1"], ids=["filter", "flag"])
def test_a_filter_leaves_the_arguments_of_system_checked(debian, pretend):
    command = [PROGRAMS / "calls/sites-O2", "system"]
    run(debian, command, LD_PRELOAD=SANDBOXED, PRETEND=pretend).result.check()
    run(debian, [*command, 1, "true"], LD_PRELOAD=SANDBOXED, PRETEND=pretend).dies("wrong-argument")


@pytest.mark.parametrize("pretend", [None, "1"], ids=["filter", "flag"])
@pytest.mark.parametrize(
    "start", ["os.execvp('touch', ARGV)", "os.system('touch $MARKER')"], ids=["execvp", "system"]
)
def test_a_filter_leaves_the_list_of_programs(debian, start, pretend):
    debian.analyse("touch", f"/usr/lib/python{VERSIONS['python']}/lib-dynload")
    profile = debian.tmpdir() / "profile"
    env = {"LD_PRELOAD": SANDBOXED, "PRETEND": pretend, "ENX_PROFILE": profile}
    script = f"import os; ARGV = ['touch', os.environ['MARKER']]; {start}"
    debian.write(profile, "enx-profile 1\nexec /usr/bin/touch\nexec /bin/sh\n")
    allowed = run(debian, ["python3", "-ISc", script], **env)
    assert allowed.result.check() and allowed.marked
    debian.write(profile, "enx-profile 1\n")
    refused = run(debian, ["python3", "-ISc", script], **env)
    assert not refused.marked and [each.reason for each in refused.reports] == ["unlisted-program"]


def test_a_lookup_fails_while_the_tables_cannot_take_it(debian):
    steps = "limit_memory look_up=fchown limit_memory=no look_up=fchown call_looked_up=fchown"
    result = run(debian, steps).result.check()
    assert result.stdout == "missing\nfound\ndone\n"
    assert result.stderr.startswith("enx: cannot update the tables of")
    assert run(debian, steps, ENX_MODE="audit").result.check().stdout == "found\nfound\ndone\n"


@pytest.mark.parametrize("op", ["update", "policy"])
def test_a_request_that_fails_later_fails_the_lookup(guest, op):
    steps = f"refuse_request={OPS[op]} look_up=fchown"
    assert run(guest, steps, ENX_CHECKS="-nonce").result.check().stdout == "missing\ndone\n"


@pytest.mark.parametrize("op", ["update", "policy", "commit"])
def test_a_request_that_fails_after_a_load_shows(guest, op):
    with staying(guest, f"refuse_request={OPS[op]} load", ENX_CHECKS="-nonce") as pid:
        assert "unlisted-code" in guest.run([ENX, "status", pid]).stdout


@pytest.mark.parametrize("op", ["extend", "pick", "policy", "seal", "commit"])
def test_a_request_that_fails_at_the_start_stops_it(guest, op):
    guest.analyse(RELAX)
    steps = f"refuse_request={OPS[op]} exec_with_preload={LIBENX}"
    result = run(guest, steps, enx=False, ENX_CHECKS="+mtd").result
    assert (result.status, result.stdout) == (127, ""), result
    assert "enx: cannot protect" in result.stderr
