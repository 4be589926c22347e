"""The tests' own machinery: the sample that `make test` takes, and the mutants."""

import os
import runpy
import subprocess
import sys

import pytest
from harness import REPO, hand_of, seed

MUTANTS = REPO / "tests/mutants"


def sample(**env):
    command = [sys.executable, "-m", "pytest", "--collect-only", "-q", "-m", "not full"]
    env = {**os.environ, "ENX_TEST_KERNELS": "6.1,6.12", **env}
    listing = subprocess.check_output(
        [*command, "tests/violations/test_stopped.py"], cwd=REPO, env=env, text=True
    )
    return {line for line in listing.splitlines() if "test_with_module" in line}


def test_the_sample_changes_with_the_commit():
    assert sample(ENX_TEST_SEED="") == sample(ENX_TEST_SEED=str(seed.digest(seed.commit())))
    first, second = (sample(ENX_TEST_SEED=str(seed.digest(commit))) for commit in "ab")
    assert len(first - second) > len(first) / 2 > 20


def test_no_case_is_always_left_out():
    for number in range(200):
        assert {hand_of(f"test[{number}]", 4, commit) for commit in range(100)} == {0, 1, 2, 3}


@pytest.fixture
def runner(monkeypatch):
    monkeypatch.syspath_prepend(MUTANTS)
    return runpy.run_path(str(MUTANTS / "run"))


def test_each_mutant_still_applies(runner):
    stale = [
        each.name for each in runner["MUTANTS"] if each.old not in (REPO / each.path).read_text()
    ]
    assert stale == []


def test_a_test_that_always_fails_catches_no_mutant(runner):
    runner["main"].__globals__.update(fails=lambda _: True, copy_tree=list, make=lambda *_: None)
    with pytest.raises(SystemExit, match="with every check in place"):
        runner["main"]([runner["MUTANTS"][0].name])


def test_the_full_suite_resumes_until_the_tree_changes(tmp_path, monkeypatch):
    tree, log, cure = tmp_path / "tree", tmp_path / "log", tmp_path / "cure"
    subprocess.run(["git", "init", "-q", tree], check=True)
    scripts = {"good": f"echo good >>{log}", "bad": f"echo bad >>{log}; test -e {cure}"}
    monkeypatch.setattr(sys, "path", sys.path[:])
    monkeypatch.setattr(sys, "argv", ["test-full"])
    main = runpy.run_path(str(REPO / "scripts/test-full"))["main"]
    main.__globals__.update(
        REPO=tree,
        RECORDS=tmp_path / "records",
        parts=lambda: ["bad", "good"],
        commands=lambda part: [["sh", "-c", scripts[part]]],
    )

    def run():
        log.write_text("")
        return main(), log.read_text().split()

    assert run() == ("test-full: failed: bad", ["bad", "good"])
    cure.touch()
    assert run() == (None, ["bad"])
    assert run() == (None, [])
    (tree / "new.c").touch()
    assert run() == (None, ["bad", "good"])
