"""<enx/seal.h>: data that a program has sealed, with no profile."""

import subprocess

import pytest
from calls import HERE, attempt
from harness import REPO

SEALED = HERE / "sealed-gcc"
CHANGED = ("args", "changed-value")


@pytest.mark.parametrize("use", ["open", "fopen", "connect", "system", "argv", "pointer", "number"])
def test_a_changed_value_is_stopped_at_its_call(debian, use):
    attempt(debian, SEALED, use, "change", enx=False).passes()
    attempt(debian, SEALED, use, "keep").passes()
    attempt(debian, SEALED, use, "change").dies(*CHANGED)


@pytest.mark.parametrize("how", [["open", "reseal"], ["open", "unseal"], ["unrelated", "change"]])
def test_what_a_program_may_do(debian, how):
    attempt(debian, SEALED, *how).passes()


def test_audit_mode_only_reports(debian):
    outcome = attempt(debian, SEALED, "open", "change", ENX_MODE="audit")
    outcome.is_audited(*CHANGED)
    assert len(outcome.reports) == 1
    attempt(debian, SEALED, "open", "change", ENX_CHECKS="-args").passes()


def test_a_seal_outlasts_an_update(debian):
    attempt(debian, SEALED, "open", "load").dies(*CHANGED)


def test_sealing_needs_a_valid_stack(debian):
    attempt(debian, SEALED, "open", "hijacked").dies("stack", "no-call")


def test_another_threads_seals_cause_no_false_alarm(debian):
    attempt(debian, SEALED, "open", "race").passes()


def test_the_limits(host):
    outcome = attempt(host, SEALED, "open", "limits")
    assert outcome.result.stdout == "1019 ENOMEM\n"
    outcome.dies(*CHANGED)


@pytest.mark.parametrize("build", ["fixed", "clang", "gold", "lld"])
def test_each_way_to_build(host, build):
    program = HERE / f"sealed-{build}"
    attempt(host, program, "open", "change", enx=False).passes()
    attempt(host, program, "open", "change").dies(*CHANGED)


@pytest.mark.parametrize("options", ["-xc -std=c89 -static", "-xc++ -std=c++98 -shared -fPIC"])
def test_the_header_stands_alone(tmp_path, options):
    source = "#include <enx/seal.h>\nint main(void) { static int n; return enx_seal(&n, 4); }"
    command = ["gcc", "-Wall", "-Wextra", "-pedantic", "-Werror", f"-I{REPO}/include"]
    program = tmp_path / "program"
    subprocess.run(
        [*command, *options.split(), "-o", program, "-"], input=source.encode(), check=True
    )
    assert "-shared" in options or subprocess.run([program], check=False).returncode == 0
