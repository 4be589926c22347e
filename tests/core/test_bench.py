"""The benchmarks run to their end, and write all that they have measured. No time is asserted."""

import json
import os
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from harness import REPO

pytestmark = pytest.mark.full
ENVIRONMENT = {**os.environ, "PYTHONPATH": f"{REPO}/tests:{REPO}/tests/compat:{REPO}/bench"}
# Only a guest may have the module, so one stands in for a machine whose owner has loaded it.
WITH_MODULE = """
import pathlib, sys, measure, harness, rig
with harness.Guest(measure.KERNEL) as guest:
    timed = rig.Rig(guest, quick=True)
    measure.write(measure.measure_costs([timed], ["start-up"]), timed, pathlib.Path(sys.argv[1]))
"""
ALL = {"native", "seccomp", "library only", "user", "not enrolled", "default checks", "all checks"}


def results(directory, *arguments):
    subprocess.run([sys.executable, "-B", *arguments, directory], env=ENVIRONMENT, check=True)
    figures = json.loads((directory / "results.json").read_text())["figures"]
    table = (directory / "results.md").read_text()
    assert all(f"| {figure['work']} " in table for figure in figures)
    assert ElementTree.parse(directory / "results.svg").getroot().tag.endswith("svg")
    return figures


def test_instructions_are_counted_for_every_variant_and_never_called_time(tmp_path):
    figures = results(tmp_path, REPO / "bench/measure.py", "--quick", "--only", "micro", "--output")
    opens = [f for f in figures if (f["table"], f["work"]) == ("Calls", "open, depth 16")]
    counted = {f["variant"]: f["value"] for f in opens if f["unit"] == "guest instructions"}
    assert set(counted) == ALL
    assert counted["native"] < counted["not enrolled"] < counted["default checks"]
    assert {f["variant"] for f in opens if f["unit"] == "ns"} == {
        "native",
        "seccomp",
        "library only",
        "user",
    }
    assert "default checks" in (tmp_path / "results.svg").read_text()


def test_a_machine_with_the_module_times_the_checks_itself(tmp_path):
    starts = [f for f in results(tmp_path, "-c", WITH_MODULE) if f["table"] == "Start-up"]
    assert {f["variant"] for f in starts} == ALL - {"native", "seccomp"}
    assert {f["unit"] for f in starts} == {"ns"}
