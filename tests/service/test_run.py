"""`enx run` protects a command or refuses it; and what every subcommand has in common."""

import json
import re

import pytest
from harness import ENX, LIBENX, REPO
from service import LAUNCH, MARKER, STEPS, refusal, sh


def run(machine, *arguments, **options):
    home = machine.tmpdir()
    env = {**machine._enx_env(str(STEPS)), **options.pop("env", {})}
    result = machine.run([ENX, "run", *arguments], cwd=home, env=env, **options)
    return result, machine.exists(home / "marker")


def test_it_enforces_unless_it_is_told_otherwise(machine):
    result, marked = run(machine, "--", STEPS, "bad-stack")
    assert (result.signal, marked) == (9, False), result
    assert ("protection is reduced" in result.stderr) != machine.has_module
    result, marked = run(machine, "--audit", STEPS, "bad-stack")
    assert (result.status, marked, result.reports[0].action) == (0, True, "audit"), result
    result, marked = run(machine, "--jit", "--", STEPS, "foreign-stack")
    assert result.check() and marked


def test_the_command_gets_its_own_options_and_preloads(host):
    result, _ = run(host, LAUNCH, "--audit", env={"LD_PRELOAD": "libutil.so.1:libenx.so"})
    assert {"argument=--audit", f"LD_PRELOAD={LIBENX} libutil.so.1"} <= {*result.stdout.split("\n")}
    assert run(host, "sh", "-c", "exit 7")[0].status == 7


@pytest.mark.parametrize("backend", ["wrappers", "user"])
def test_a_program_with_gccs_address_sanitizer_starts(host, backend):
    env = {"ASAN_OPTIONS": "detect_leaks=0", "ENX_BACKEND": backend}
    result, marked = run(host, f"{MARKER}-asan", env=env)
    assert result.check() and marked


@pytest.mark.parametrize("option", ["--require-kernel", "--require-full"])
def test_it_can_require_the_module(host, option):
    result, marked = run(host, option, MARKER, env={"ENX_BACKEND": "auto"})
    assert option.replace("--require-", "ENX_REQUIRE=") in result.stderr
    assert (result.status, marked) == (127, False) and "not loaded" in result.stderr


@pytest.mark.parametrize("name", ["MODE", "JIT", "CHECKS", "AUDIT", "CHILDREN", "REQUIRE", "ALLOW"])
def test_a_bad_value_gets_one_line_and_runs_nothing(host, name):
    result, marked = run(host, MARKER, env={f"ENX_{name}": "odd"})
    assert (result.status, marked, result.stderr.count("\n")) == (127, False, 1), result
    assert f'ENX_{name} "odd": ' in result.stderr


UNPROTECTABLE = {
    "static": f"cp {MARKER}-static program",
    "musl": f"cp {MARKER}-musl program",
    "setuid": f"install -m 4755 {MARKER} program",
    "setgid": f"install -m 2755 {MARKER} program",
    "x86-64": f"cp {MARKER} program; printf '\\3' | dd of=program bs=1 seek=18 conv=notrunc",
    "it is static": f"echo '#!{MARKER}-static' >program",
    "line endings": "printf '#!/bin/sh\\r\\n: >marker\\n' >program",
    "nor a script": "echo ': >marker' >program",
}


@pytest.mark.parametrize("kind", UNPROTECTABLE)
def test_what_it_cannot_protect_is_not_run(host, kind):
    home = host.tmpdir()
    sh(host, f"cd {home}; {UNPROTECTABLE[kind]}; chmod +x program")
    result, marked = run(host, home / "program")
    assert (result.status, marked, result.stderr.count("\n")) == (126, False, 1), result
    assert "cannot protect it" in result.stderr and kind in result.stderr


@pytest.mark.parametrize("place", ["a b", "missing", "empty"])
def test_nothing_is_run_if_the_loader_would_skip_the_library(root, place):
    home = root.tmpdir() / place
    library = {"a b": f"cp {LIBENX} .", "missing": ":", "empty": ": >libenx.so"}[place]
    sh(root, f"mkdir '{home}'; cd '{home}'; cp {ENX} .; {library}")
    result = root.run([home / "enx", "run", MARKER], cwd=home)
    assert (result.status, root.exists(home / "marker")) == (126, False), result


def commands(machine):
    return re.findall(r"^  (\w+) ", sh(machine, "enx --help"), re.MULTILINE)


def test_each_option_is_in_the_manual_and_is_completed(installed):
    manual = (REPO / "docs/enx.8").read_text().replace("\\-", "-")
    complete = """. /usr/share/bash-completion/completions/enx
        COMP_WORDS=(enx "$@") COMP_CWORD=$#; _enx enx "${@: -1}" "${@: -2:1}"
        echo "${COMPREPLY[@]}" """

    def completions(*words):
        return installed.run(["bash", "-c", complete, "enx", *words]).check().stdout.split()

    assert completions("") == commands(installed) and completions("di") == ["disable"]
    assert completions("enable", "ngi") == ["nginx.service"]
    for command in commands(installed):
        options = set(re.findall(r"--[a-z][a-z-]+", sh(installed, f"enx {command} --help")))
        assert options <= set(completions(command, "--"))
        assert all(word in manual for word in {command, *options})


def test_each_command_refuses_an_unknown_option(installed):
    for command in commands(installed):
        assert "--help" in refusal(installed, command, "--frobnicate", status=2)
    assert "no such command" in refusal(installed, "run", "no-such-program", status=127)


def test_colour_is_for_terminals(installed):
    assert "\x1b" not in sh(installed, "enx status $$ || :; enx doctor || :")
    on_terminal = "script -qc 'enx status $$' /dev/null || :"
    assert "\x1b[31munprotected" in sh(installed, on_terminal)
    assert "\x1b" not in sh(installed, f"NO_COLOR=1 {on_terminal}")


def test_a_process_is_reported_with_its_counters_and_warnings(debian):
    debian.analyse("setarch")
    python = ["python3", "-ISc", "import time; print(flush=True); time.sleep(600)"]
    debian.analyse("python3")
    with debian.spawn(["setarch", "-R", *python], enx=True) as process:
        process.wait_until(lambda: process.poll().stdout)
        found = json.loads(debian.run([ENX, "status", "--json", process.pid]).stdout)
        metrics = debian.run([ENX, "status", "--prometheus", process.pid]).stdout.splitlines()
    assert found["warnings"] == ["no-pie", "no-aslr"]
    assert found["checks"] == ["stack", "origin", "nonce", "allowlist", "calltype", "args"]
    assert (found.get("by_wrapper", 0) > 0 and found["sent_back"] > 0) == debian.has_module
    assert f'enx_protected{{pid="{process.pid}"}} {int(debian.has_module)}' in metrics
    assert f"enx_module_loaded {int(debian.has_module)}" in metrics
