"""The ENX_* variables."""

import pytest

from core import assert_audited, assert_clean, assert_killed, steps

BAD = [
    ("ENX_MODE", "off"),
    ("ENX_MODE", "auditing"),
    ("ENX_MODE", "audit,enforce"),
    ("ENX_MODE", "x\nenx: violation check=forged"),
    ("ENX_MODE", "x" * 100_000),
    ("ENX_REQUIRE", "module"),
    ("ENX_JIT", "2"),
    ("ENX_SWITCH_STACKS", "sometimes"),
    ("ENX_CHECKS", "-stak"),
    ("ENX_CHECKS", "-stack,-"),
    ("ENX_AUDIT", "stack,orgin"),
    ("ENX_CHILDREN", "some"),
    ("ENX_ALLOW", "123456"),
    ("ENX_ALLOW", "0123456789abcdeg"),
    ("ENX_ALLOW", "0123456789abcdef," * 257),
]


def assert_refused(outcome, word):
    result = outcome.result
    assert (result.status, result.stdout, outcome.marked) == (127, "", False), result
    assert result.stderr.startswith("enx: ") and result.stderr.count("\n") == 1, result
    assert word in result.stderr


@pytest.mark.parametrize(("name", "value"), BAD, ids=lambda text: text[:16])
def test_a_bad_value_stops_the_start(host, name, value):
    assert_refused(steps(host, "create", **{name: value}), name)


@pytest.mark.parametrize("value", ["AUDIT", "Audit", " audit ", "audit\r", '"audit"'], ids=repr)
def test_a_value_as_typed_is_understood_or_refused(host, value):
    outcome = steps(host, "bad-stack", ENX_MODE=value)
    if outcome.result.status == 127:
        assert_refused(outcome, "ENX_MODE")
    else:
        assert_audited(outcome, "stack")


@pytest.mark.parametrize("name", ["MODE", "REQUIRE", "JIT", "CHECKS", "AUDIT"])
def test_an_empty_value_is_the_default(host, name):
    assert_killed(steps(host, "foreign-stack", **{f"ENX_{name}": ""}), "stack")


@pytest.mark.parametrize("value", ["1", "yes", "True", " ON\r"], ids=repr)
def test_a_flag_takes_the_words_of_an_ini_file(host, value):
    assert_clean(steps(host, "foreign-stack", ENX_JIT=value))


@pytest.mark.parametrize("value", ["0", "no", "FALSE", "off"])
def test_a_flag_that_is_off(host, value):
    assert_killed(steps(host, "foreign-stack", ENX_JIT=value), "stack")


@pytest.mark.parametrize("name", ["EWOULDBLOCK", "enotsup", "EDEADLOCK"])
def test_an_error_may_go_by_its_second_name(host, name):
    assert_clean(steps(host, "create", ENX_ERRNO=name))


def test_require_kernel_needs_the_module(host):
    outcome = steps(host, "create", ENX_REQUIRE="kernel", ENX_BACKEND=None)
    assert_refused(outcome, "ENX_REQUIRE=kernel stops")


def test_a_weaker_back_end_than_is_required_stops_the_start(host):
    outcome = steps(host, "create", ENX_REQUIRE="kernel", ENX_BACKEND="wrappers")
    assert_refused(outcome, "ENX_REQUIRE asks for a stronger one")


def test_the_module_is_used_without_being_required(guest):
    outcome = steps(guest, "create", "status", ENX_REQUIRE=None)
    assert_clean(outcome)
    assert outcome.result.stdout == "active=1 enrolled=1 mapless=0\ndone\n"


@pytest.mark.parametrize("mode", [None, "enforce"])
def test_enforcing_is_the_default(machine, mode):
    assert_killed(steps(machine, "bad-stack", ENX_MODE=mode), "stack")


def test_audit_reports_each_violation_once_and_carries_on(machine):
    outcome = steps(machine, "bad-stack", "create", "bad-stack", ENX_MODE="audit")
    assert_audited(outcome, "stack", "stack")


def test_audit_lets_untrusted_code_call_the_kernel(guest):
    assert_audited(steps(guest, "bad-origin", ENX_MODE="audit"), "origin")


def test_auditing_one_check_leaves_the_others_enforcing(guest):
    assert_audited(steps(guest, "bad-stack", ENX_AUDIT="stack"), "stack")
    assert_killed(steps(guest, "bad-origin", ENX_AUDIT="stack"), "origin")
    assert_audited(steps(guest, "bad-origin", ENX_AUDIT="origin"), "origin")
    assert_killed(steps(guest, "bad-stack", ENX_AUDIT="origin"), "stack")


def test_dropping_one_check_leaves_the_others(guest):
    assert_clean(steps(guest, "bad-stack", ENX_CHECKS="-stack"))
    assert_killed(steps(guest, "bad-origin", ENX_CHECKS="-stack"), "origin")
    assert_clean(steps(guest, "bad-origin", ENX_CHECKS="-origin"))
    assert_killed(steps(guest, "bad-stack", ENX_CHECKS="-origin"), "stack")
    assert_killed(steps(guest, "bad-stack", ENX_CHECKS="-nonce"), "stack")


def test_the_last_word_on_a_check_holds(host):
    assert_killed(steps(host, "bad-stack", ENX_CHECKS="-stack,+stack"), "stack")
    assert_clean(steps(host, "bad-stack", ENX_CHECKS="+stack,-stack"))


def test_jit_excuses_generated_frames_only(machine):
    refused = steps(machine, "foreign-stack")
    assert_killed(refused, "stack")
    assert refused.result.reports[0].hint == "ENX_JIT=1"
    assert_clean(steps(machine, "foreign-stack", ENX_JIT="1"))
    assert_killed(steps(machine, "bad-stack", ENX_JIT="1"), "stack")


def test_jit_does_not_excuse_a_call_from_generated_code(guest):
    assert_killed(steps(guest, "bad-origin", ENX_JIT="1"), "origin")
