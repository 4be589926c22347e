"""What the module keeps for each service: its counts, its share of the log and its switch."""

import re
import shlex
from itertools import count

import pytest
from harness import LIBENX, PROGRAMS

STEPS = PROGRAMS / "core/steps"
LAUNCH = PROGRAMS / "service/launch"
ABI = PROGRAMS / "module/abi"
UNITS = "/proc/enx/units"
CGROUPS = "/sys/fs/cgroup"

numbers = count()


class Unit:
    """A cgroup with a service's name, which is all that the module goes by."""

    def __init__(self, guest, name="unit{}.service"):
        self.guest, self.name = guest, name.format(next(numbers))
        guest.analyse(STEPS, LAUNCH, "sh", "true")
        guest.run(["mkdir", f"{CGROUPS}/{self.name}"]).check()

    def spawn(self, *command, preload=LIBENX, **env):
        procs = shlex.quote(f"{CGROUPS}/{self.name}/cgroup.procs")
        script = f'echo $$ >{procs}; LD_PRELOAD={preload} exec "$@"'
        argv = ["sh", "-c", script, "sh", *command]
        return self.guest.spawn(argv, cwd=self.guest.tmpdir(), env=env)

    def run(self, *command, **env):
        return self.spawn(*command, **env).wait()

    def lines(self):
        start = 'unit="{}" '.format(self.name.replace("\\", r"\x5c"))
        return [line for line in self.guest.read(UNITS).splitlines() if line.startswith(start)]

    def counts(self):
        return {key: int(value) for key, value in re.findall(r" (\S+)=(\d+)", self.lines()[0])}

    def switch(self, word, **options):
        command = ["sh", "-c", f'printf "%s\\n" "$0" >{UNITS}', f"{word} {self.name}"]
        return self.guest.run(command, **options).status == 0


def test_counts_outlive_the_processes(guest):
    unit, other = Unit(guest, r"a\x2db@{}.service"), Unit(guest)
    other.run(STEPS, "create").check()
    assert unit.run(STEPS, "bad-origin").signal == 9
    assert unit.run(STEPS, *["bad-stack"] * 15, ENX_MODE="audit").status == 0
    found = unit.counts()
    assert (found["kills"], found["audits"], found["unprotected"]) == (1, 15, 0)
    assert found["calls"] >= 15 and found["last_kill"]
    assert [line.split(" ", 1)[1] for line in unit.lines()[1:]] == [f'program="{STEPS}"']
    assert (other.counts()["kills"], other.counts()["audits"]) == (0, 0)
    assert "program=" not in guest.run(["cat", UNITS], user="nobody").check().stdout


def test_a_program_that_ends_unprotected_is_counted(guest):
    unit = Unit(guest)
    command = [LAUNCH, "execve", "clean", "fork", "/bin/true", "x"]
    unit.run(*command, ENX_CHILDREN="helpers").check()
    assert unit.counts()["unprotected"] == 0
    unit.run(*command, ENX_CHILDREN="inherit").check()
    assert unit.counts()["unprotected"] == 1


@pytest.mark.parametrize("step", ["bad-stack", "bad-origin", "wrong-callee"])
def test_root_switches_a_running_process_to_audit_and_back(guest, step):
    unit = Unit(guest)
    for words, lives in (["audit"], True), (["audit", "end"], False):
        with unit.spawn(STEPS, "pause", step) as process:
            process.wait_until(lambda process=process: "paused" in process.poll().stdout)
            assert all(unit.switch(word) for word in words)
            process.kill(10)
            result = process.wait()
        assert result.stdout.endswith("done\n") == lives and lives != (result.signal == 9), result
        assert result.kernel_reports[0].action == ("audit" if lives else "kill")
    assert Unit(guest).run(STEPS, step).signal == 9


@pytest.mark.parametrize("variable", ["ENX_SYSCALLS", "ENX_PROFILE"])
def test_the_switch_covers_what_the_operator_has_narrowed(guest, variable):
    unit, profile = Unit(guest), guest.tmpdir() / "profile"
    guest.write(profile, "enx-profile 1\nprograms enforce\n")
    env = {variable: "-execve" if variable == "ENX_SYSCALLS" else profile}
    command = [LAUNCH, "execve", "clean", "become", "/bin/true", "x"]
    assert unit.run(*command, **env).signal == 9
    assert unit.switch("audit")
    assert unit.run(*command, **env).status == 0


def test_no_protected_process_and_no_other_user_can_switch(guest):
    unit = Unit(guest)
    assert not unit.switch("audit"), "it has not run"
    unit.run(STEPS).check()
    assert not unit.switch("audit", user="nobody") and not unit.switch("sleep")
    for backend in "module", "user", "wrappers":
        env = {"ENX_BACKEND": backend, "ENX_REQUIRE": None}
        assert not unit.switch("audit", enx=True, env=env)
    protected = f"LD_PRELOAD={LIBENX} sh -c"
    handed_down = f"exec >{UNITS}; {protected} 'echo audit {unit.name}'"
    handed_on = f"{protected} 'exec >{UNITS}; LD_PRELOAD= sh -c \"echo audit {unit.name}\"'"
    assert guest.run(handed_down).status and guest.run(handed_on).status
    assert not unit.counts()["switched"] and unit.run(STEPS, "bad-stack").signal == 9


def test_a_noisy_unit_cannot_use_up_anothers_log(guest):
    noisy, quiet = Unit(guest), Unit(guest)
    unlogged = guest.counters()["unlogged"]
    with noisy.spawn("sh", "-c", f"while {ABI} report-each 200; do :; done", preload="") as flood:
        flood.wait_until(lambda: guest.counters()["unlogged"] > unlogged + 200)
        logs = [quiet.run(STEPS, "bad-origin").kernel_log for _ in range(5)]
    assert all(f'unit="{quiet.name}" syscall=' in log for log in logs)


@pytest.mark.full
@pytest.mark.one_kernel
def test_services_that_come_and_go_do_not_push_out_a_kill(guest):
    killed, quiet = Unit(guest), Unit(guest)
    assert killed.run(STEPS, "bad-origin").signal == 9
    quiet.run(STEPS).check()
    each = f"{CGROUPS}/brief@$n.service"
    script = f"""for n in $(seq 1030); do
        mkdir {each}; (echo 0 >{each}/cgroup.procs; exec {ABI} report 0 x); rmdir {each}; done"""
    guest.run(["sh", "-ec", script], timeout=1500).check()
    assert guest.read(UNITS).count(" kills=") == 1024
    assert killed.counts()["kills"] == 1 and not quiet.lines()
