"""What is known of one call's pointer: its read-only values, its vtable slot and its C type."""

import json
import re
import subprocess

import pytest
from calls import HERE, attempt, edit, learn_edges, place
from harness import DISASM, ENX, Root

TYPED = ["typed-O2", "typed-O0", "typed-fixed", "typed-clang"]
VIRTUAL = ["virtual-O2", "virtual-O0", "virtual-clang"]
READ_ONLY = "tested masked chosen".split()
CASTS = "plain void derived fewer more tail_pointer tail generic union".split()
WRONG_TYPE = "stack", "wrong-type"


def swapped(machine, build, case, function):
    """A stripped build has its functions where the other has them."""
    symbols = HERE / build.replace("stripped", "typed")
    return [HERE / build, case, place(machine, "own", function, symbols)]


def inspect(machine, *words, **env):
    machine.analyse(ENX, words[-1])
    result = machine.run([ENX, "inspect", "--json", *words], env={**machine.store_env(), **env})
    return json.loads(result.check().stdout)


@pytest.mark.parametrize("build", ["stripped-O2", "stripped-clang"])
@pytest.mark.parametrize("case", READ_ONLY)
def test_a_pointer_from_read_only_data_reaches_only_that(debian, build, case):
    attempt(debian, HERE / build, case).passes()
    attempt(debian, *swapped(debian, build, case, "serve_anything")).passes()
    command = swapped(debian, build, case, "serve_other")
    attempt(debian, *command, enx=False).passes()
    attempt(debian, *command).dies("stack", "wrong-pointer")


@pytest.mark.parametrize("build", TYPED)
def test_a_function_of_another_type_is_stopped(debian, build):
    for function in "administer", "set_level", "set_name":
        command = swapped(debian, build, "plain", function)
        attempt(debian, *command, enx=False).passes()
        attempt(debian, *command, ENX_TYPES="enforce").dies(*WRONG_TYPE)


def test_types_only_report_unless_they_are_enforced(debian):
    command = swapped(debian, "typed-O2", "plain", "administer")
    attempt(debian, *command).is_audited(*WRONG_TYPE)
    attempt(debian, *command, ENX_TYPES="enforce", ENX_MODE="audit").is_audited(*WRONG_TYPE)
    attempt(debian, *command, ENX_TYPES="off").passes()
    refused = attempt(debian, *command, ENX_TYPES="yes").result
    assert refused.status and "expected audit, enforce or off" in refused.stderr, refused


def test_a_wrong_type_that_only_reports_hides_no_other_fault(debian):
    profile = learn_edges(debian, HERE / "typed-O2", "plain")
    edit(debian, profile, "edges audit", "edges enforce")
    command = swapped(debian, "typed-O2", "plain", "administer")
    attempt(debian, *command, ENX_PROFILE=profile).dies("stack", "unlearned-edge")


@pytest.mark.parametrize("build", [*TYPED, "typed-lines"])
def test_the_casts_that_c_programs_make_pass(debian, build):
    for case in CASTS:
        attempt(debian, HERE / build, case, ENX_TYPES="enforce").passes()


def test_open_to_a_function_of_the_same_type_and_without_dwarf(debian):
    for build, function in ("typed-O2", "serve_other"), ("stripped-O2", "administer"):
        attempt(debian, *swapped(debian, build, "plain", function), ENX_TYPES="enforce").passes()


def test_dwarf_that_is_installed_later_counts_once_the_map_is_made_again(tmp_path):
    notes = subprocess.check_output(["readelf", "-n", HERE / "typed-O2"], text=True)
    first, rest = re.search(r"Build ID: (..)(\w+)", notes).groups()
    subprocess.run(["objcopy", "--only-keep-debug", HERE / "typed-O2", tmp_path / "d"], check=True)
    with Root() as root:
        env = {"ENX_STORE": root.tmpdir(), "ENX_TYPES": "enforce"}
        command = swapped(root, "stripped-O2", "plain", "administer")
        attempt(root, *command, **env).passes()
        root.write(f"/usr/lib/debug/.build-id/{first}/{rest}.debug", (tmp_path / "d").read_bytes())
        root.run([DISASM, command[0]], env=env).check()
        attempt(root, *command, **env).dies(*WRONG_TYPE)


@pytest.mark.parametrize("build", VIRTUAL)
def test_a_virtual_call_reaches_only_its_slot(debian, build):
    attempt(debian, HERE / build, "shifted", enx=False).passes()
    attempt(debian, HERE / build, "shifted").is_audited(*WRONG_TYPE)
    attempt(debian, HERE / build, "shifted", ENX_TYPES="enforce").dies(*WRONG_TYPE)
    cases = "plain second_base forwarded member_pointer bound methods methods_forwarded"
    for case in cases.split():
        attempt(debian, HERE / build, case, ENX_TYPES="enforce").passes()


def test_after_a_rebuild_a_learned_call_accepts_its_type(debian):
    profile = learn_edges(debian, HERE / "built/typed-daemon", "serve", "/")
    env = {"ENX_PROFILE": edit(debian, profile, "edges audit", "edges enforce"), "ENX_TYPES": "off"}
    attempt(debian, HERE / "rebuilt/typed-daemon", "other", "/", **env).passes()
    attempt(debian, HERE / "rebuilt/typed-daemon", "confuse", "/", **env).dies(
        "stack", "unlearned-edge"
    )


def test_inspect_counts_the_targets_that_the_walk_accepts(debian):
    stripped = inspect(debian, HERE / "stripped-O2")
    taken = sum(part["count"] for part in stripped["indirect_targets"])
    counts = stripped["indirect_sites"]
    assert counts["mean_targets"] < counts["median_targets"] == counts["worst_targets"] == taken
    assert stripped["surface"] == {"count": 0, "exec": 0, "system": 0, "mprotect": 0}


def test_inspect_lists_the_calls_that_can_lead_to_system_or_mprotect(debian):
    surface = inspect(debian, "--surface", HERE / "surface")["surface"]
    assert len(surface["sites"]) == surface["count"]
    own = {
        site["symbol"].split("+")[0]: site
        for site in surface["sites"]
        if site.get("symbol", "").startswith("through_")
    }
    assert {name: site["reaches"] for name, site in own.items()} == {
        "through_job": ["exec", "system"],
        # Any pointer can lead to the function that system's child starts in.
        "through_page": ["exec", "mprotect"],
        "through_total": ["exec"],
        "through_anything": ["exec", "system", "mprotect"],
    }
    assert own["through_anything"]["targets"] > own["through_job"]["targets"]
