"""Call types and indirect edges. docs/threat-model.md sets these beside BASTION's cases."""

import json

import pytest
from calls import HERE, POINTERS, attempt, place, ways
from harness import ENX

# The table would stop some of these sooner.
ALONE = "-allowlist"
TO_LIBC = {
    ("pointer_to_mprotect", "mprotect"): ("calltype", "not-callable"),
    ("pointer_to_script", "system"): ("calltype", "not-callable"),
    ("pointer_to_open", "open"): ("calltype", "direct-only"),
    ("tail_pointer", "open"): ("calltype", "direct-only"),
    ("index", "open"): ("stack", "wrong-callee"),
    ("return_to_system", "system"): ("stack", "no-call"),
    ("return_to_execve", "execve"): ("stack", "no-call"),
    ("return_to_mprotect", "mprotect"): ("stack", "no-call"),
}
TO_OWN = {
    ("pointer_to_function", "only_called"): "not-taken",
    ("tail_pointer", "only_called"): "not-taken",
    ("counterfeit_object", "only_called"): "not-taken",
    ("given_pointer", "administer"): "wrong-pointer",
    ("in_place_of_main", "create_and_exit"): "wrong-pointer",
    ("index", "administer"): "wrong-callee",
    ("tail_index", "administer"): "wrong-callee",
}


@pytest.mark.parametrize("case", TO_LIBC, ids="-".join)
def test_a_way_to_a_sensitive_function(debian, case):
    name, function = case
    check, reason = TO_LIBC[case]
    attempt(debian, POINTERS, name, place(debian, "libc", function), enx=False).passes()
    for way in ways(debian):
        command = [POINTERS, name, place(debian, way, function)]
        died = attempt(debian, *command)
        assert (died.result.signal, died.marked) == (9, False), died.result
        attempt(debian, *command, ENX_CHECKS=ALONE).dies(check, reason)
        # What only system uses is as unreachable as it is.
        dropped = "-stack,-calltype" if function == "system" else f"-{check}"
        attempt(debian, *command, ENX_CHECKS=f"{ALONE},{dropped}").passes()


@pytest.mark.parametrize("case", TO_OWN, ids="-".join)
def test_a_way_to_a_function_of_the_program(debian, case):
    command = [POINTERS, case[0], place(debian, "own", case[1])]
    attempt(debian, *command, enx=False).passes()
    attempt(debian, *command).dies("stack", TO_OWN[case])
    attempt(debian, *command, ENX_AUDIT="stack").is_audited("stack", TO_OWN[case])


def test_a_program_at_a_fixed_address(debian):
    program = HERE / "pointers-fixed"
    own = place(debian, "own", "only_called", program)
    attempt(debian, program, "pointer_to_function", own).dies("stack", "not-taken")
    attempt(debian, program, "index", place(debian, "wrapper", "open")).dies(
        "calltype", "direct-only"
    )
    attempt(debian, program, "own_pointer").passes()


def test_a_relay_counts_as_the_function_that_it_stands_for(debian):
    command = [POINTERS, "pointer_to_script", place(debian, "wrapper", "system")]
    attempt(debian, *command, ENX_CHECKS=ALONE, ENX_CHILDREN="all").dies("calltype", "not-callable")


def test_call_types_need_no_other_check(debian):
    command = [POINTERS, "pointer_to_open", place(debian, "wrapper", "open")]
    attempt(debian, *command, ENX_CHECKS="-stack").dies("calltype", "direct-only")
    attempt(debian, *command, ENX_AUDIT="stack").dies("calltype", "direct-only")
    attempt(debian, *command, ENX_AUDIT="calltype").is_audited("calltype", "direct-only")


def test_what_the_program_does_itself_passes(debian):
    for name in "own_pointer", "called_directly", "other_given_pointer":
        attempt(debian, POINTERS, name).passes()
    for name in "given_pointer tail_pointer index tail_index counterfeit_object".split():
        attempt(debian, POINTERS, name).result.check()


@pytest.mark.parametrize(
    ("name", "function"),
    [
        ("pointer_to_script", "run_script"),
        ("counterfeit_object", "administer"),
        ("variable", "main"),
    ],
)
def test_open_without_a_profile(debian, name, function):
    attempt(debian, POINTERS, name, place(debian, "own", function)).passes()


def test_inspect_shows_the_call_types(debian):
    debian.analyse(ENX, POINTERS)
    result = debian.run([ENX, "inspect", "--json", POINTERS], env=debian.store_env())
    types = json.loads(result.check().stdout)["calltype"]
    assert types["indirect"] == ["symlink"]
    assert set(types["direct"]) == {"open", "execl", "unlink"}
    assert {"mprotect", "system"} <= set(types["not_callable"])


def test_a_program_may_close_a_plugin_without_ever_using_dlsym(debian):
    attempt(debian, HERE / "no-lookups").passes()
