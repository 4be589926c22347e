"""Programs that a seed generates, across compilers, linkers, code models and hardening options."""

import signal

import pytest
from builds import build, script
from harness import hand_of

COUNT = 500
# `make test` takes one in so many.
SAMPLE = 50
# Stepping takes seconds.
STEPPED = range(0, COUNT, 5)


def seeds(chosen):
    return [
        pytest.param(seed, marks=[pytest.mark.full] if hand_of(f"seed {seed}", SAMPLE) else [])
        for seed in chosen
    ]


def assert_runs_as_natively(host, machine, *command):
    native = host.run(command).check().stdout.splitlines()
    result = machine.run(command, enx=True).check()
    value, protection = result.stdout.splitlines()
    assert (native, result.stderr) == ([value, "unprotected"], "")
    assert protection.startswith("active=1") and protection.endswith("mapless=0")


def test_the_seeds_cover_what_they_should():
    everything = "".join("".join(script(seed)) for seed in range(COUNT))
    for words in "ld=gold ld=mold cmodel=large no-pie thunk-inline retpolineplt packed".split():
        assert words in everything


@pytest.mark.one_kernel
@pytest.mark.parametrize("seed", seeds(range(COUNT)))
def test_it_runs_and_is_killed_when_it_diverts_itself(host, debian, seed):
    program = build(seed)
    assert_runs_as_natively(host, debian, program)

    native, protected = host.tmpdir() / "marker", debian.tmpdir() / "marker"
    host.run([program, "divert", native]).check()
    result = debian.run([program, "divert", protected], enx=True)
    assert (host.exists(native), debian.exists(protected)) == (True, False), result
    assert (result.signal, result.reports[0].check) == (signal.SIGKILL, "stack"), result


@pytest.mark.parametrize("seed", seeds(STEPPED))
def test_a_signal_at_every_instruction(host, seed):
    assert_runs_as_natively(host, host, build(seed), "step")
