"""Learning a profile, and living under one."""

import pytest
from calls import HERE, POINTERS, attempt, edit, learn_edges, place, ways, written
from harness import ENX, PROGRAMS

STEPS = PROGRAMS / "core/steps"
HEAD = "enx-profile 1\n"
UNLISTED = ("args", "unlisted-program")


@pytest.mark.parametrize(
    ("name", "function"),
    [
        ("pointer_to_script", "run_script"),
        ("counterfeit_object", "administer"),
        ("tail_pointer", "administer"),
    ],
)
def test_an_edge_that_training_never_took(debian, name, function):
    profile = edit(debian, learn_edges(debian, POINTERS, name), "programs enforce", "programs off")
    hijack = [POINTERS, name, place(debian, "own", function)]
    attempt(debian, *hijack, ENX_PROFILE=profile).is_audited("stack", "unlearned-edge")
    edit(debian, profile, "edges audit", "edges enforce")
    attempt(debian, POINTERS, name, ENX_PROFILE=profile).result.check()
    attempt(debian, *hijack, ENX_PROFILE=profile).dies("stack", "unlearned-edge")
    attempt(
        debian, *hijack, ENX_PROFILE=edit(debian, profile, "edges enforce", "edges off")
    ).passes()


def test_an_audited_edge_hides_no_other_fault(debian):
    profile = learn_edges(debian, POINTERS, "own_pointer")
    for way in ways(debian):
        hijack = [POINTERS, "pointer_to_open", place(debian, way, "open")]
        attempt(debian, *hijack, ENX_PROFILE=profile).dies("calltype", "direct-only")
    changed = [HERE / "sites-O2", "open", 1, "/dev/zero"]
    profile = learn_edges(debian, HERE / "sites-O2", "socket")
    attempt(debian, *changed, ENX_PROFILE=profile).dies("args", "wrong-argument")


def test_a_program_that_training_never_started(debian):
    profile = learn_edges(debian, POINTERS, "variable")
    assert "exec /bin/true\n" in debian.read(profile)
    attempt(debian, POINTERS, "variable", ENX_PROFILE=profile).result.check()
    hijack = [POINTERS, "variable", place(debian, "own", "main")]
    stopped = attempt(debian, *hijack, ENX_PROFILE=profile)
    stopped.dies(*UNLISTED)
    assert stopped.result.reports[0].program == "/bin/sh"
    edit(debian, profile, "edges audit", "edges off")
    attempt(debian, *hijack, ENX_PROFILE=profile, ENX_CHECKS="-args").passes()
    edit(debian, profile, "programs enforce", "programs audit")
    attempt(debian, *hijack, ENX_PROFILE=profile).is_audited(*UNLISTED)


STARTS = {
    "execvp": "os.execvp('touch', ARGV)",
    "posix_spawnp": "os.waitpid(os.posix_spawnp('touch', ARGV, os.environ), 0)",
    "system": "os.system('touch $MARKER')",
}
PAST_THE_WRAPPERS = "os.execve(os.open('/usr/bin/touch', 0), ARGV, os.environ)"


def python(statement):
    return ["python3", "-ISc", f"import os; ARGV = ['touch', os.environ['MARKER']]; {statement}"]


@pytest.mark.parametrize("start", STARTS)
def test_each_way_to_start_a_program(debian, start):
    command = python(STARTS[start])
    profile = edit(debian, learn_edges(debian, *command), "edges audit", "edges off")
    attempt(debian, *command, ENX_PROFILE=profile).passes()
    attempt(debian, *command, ENX_PROFILE=written(debian, HEAD + "edges off")).dies(*UNLISTED)


def test_a_search_of_the_path_is_no_violation(debian):
    profile = written(debian, HEAD + "edges off\nexec /usr/bin/touch")
    command = ["env", "PATH=/nowhere:/etc::/usr/bin", "touch", debian.tmpdir() / "marker"]
    debian.run(command, enx=True, env={"ENX_PROFILE": profile}).check()


def sees_past_the_wrappers(machine, start):
    command = python(start)
    attempt(machine, *command, ENX_PROFILE=written(machine, HEAD + "edges off")).dies(*UNLISTED)
    forked = python(f"os.fork() or {start}; os.wait()")
    outcome = attempt(machine, *forked, ENX_PROFILE=written(machine, HEAD + "edges off"))
    assert (outcome.marked, outcome.reports) == (False, [(*UNLISTED, "kill")])
    profile = edit(machine, learn_edges(machine, *command), "edges audit", "edges off")
    attempt(machine, *command, ENX_PROFILE=profile).passes()


def test_the_module_sees_what_the_wrappers_do_not(guest):
    sees_past_the_wrappers(guest, PAST_THE_WRAPPERS)


def test_so_does_the_user_back_end(user):
    sees_past_the_wrappers(user, PAST_THE_WRAPPERS)


def test_a_search_passes_a_program_that_it_may_not_run(debian):
    home = debian.tmpdir()
    debian.run("cp /bin/false true && chmod 700 true", cwd=home).check()
    profile = written(debian, HEAD + "edges off\nexec /usr/bin/true")
    command = ["env", f"PATH={home}:/usr/bin", "true"]
    debian.run(command, enx=True, user="nobody", env={"ENX_PROFILE": profile}).check()


def test_generated_code_is_learned(debian):
    assert "jit yes" not in debian.read(learn_edges(debian, STEPS, "create"))
    profile = learn_edges(debian, STEPS, "foreign-stack")
    attempt(debian, STEPS, "foreign-stack", ENX_PROFILE=profile).passes()


def test_a_changed_file_falls_back_to_the_static_rules(debian):
    program = debian.tmpdir() / "steps"
    debian.run(["cp", STEPS, program]).check()
    profile = edit(
        debian, learn_edges(debian, program, "leftovers"), "edges audit", "edges enforce"
    )
    attempt(debian, program, "create", ENX_PROFILE=profile).dies("stack", "unlearned-edge")

    def status():
        with debian.spawn([program, "stay"], enx=True, env={"ENX_PROFILE": profile}) as process:
            process.wait_until(lambda: process.poll().stdout)
            return debian.run([ENX, "status", process.pid]).stdout

    assert "stale_objects=0" in status() and "stale-profile" not in status()
    debian.run(f"echo >>{program}").check()
    attempt(debian, program, "create", ENX_PROFILE=profile).passes()
    attempt(debian, program, "bad-stack", ENX_PROFILE=profile).dies("stack", "no-call")
    assert "stale_objects=1" in status() and "stale-profile" in status()
