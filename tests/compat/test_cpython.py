"""Each of CPython's tests ends with enx as it does without."""

from dataclasses import replace
from xml.etree import ElementTree

import pytest
from catalogue import CPYTHON
from workload import native, protected

pytestmark = [pytest.mark.full, pytest.mark.one_kernel]


def outcomes(report):
    """Maps each test in a JUnit report to "skipped", "failure", "error" or "passed"."""
    return {
        case.get("name"): next(
            (tag for tag in ("error", "failure", "skipped") if case.find(tag) is not None), "passed"
        )
        for case in ElementTree.fromstring(report).iter("testcase")
    }


@pytest.mark.parametrize("suite", CPYTHON, ids=str)
def test_same_outcomes(debian, root, suite, record_property):
    expected = outcomes(native(suite, root))
    actual = outcomes(protected(suite, debian).stdout)
    assert actual.keys() == expected.keys()

    # A guest has another kernel and file system than the root. Running just the tests that
    # differ there without enx is much faster than running them all.
    differing = [name for name in expected if actual[name] != expected[name]]
    if differing and debian is not root:
        command = suite.command + "".join(f" --match {name}" for name in differing)
        expected |= outcomes(native(replace(suite, command=command), debian))
    assert actual == expected

    passed = list(actual.values()).count("passed")
    record_property("passed", passed)
    assert passed > len(actual) / 2
