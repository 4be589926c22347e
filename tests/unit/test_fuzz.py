"""Random maps and random stacks: a seeded sample, or ten minutes of each."""

import subprocess

import pytest
from harness import PROGRAMS, SEED

SAMPLE = [f"-seed={SEED or 1}", "-runs=20000"]
SEARCH = pytest.param(["-max_total_time=600"], marks=pytest.mark.full)


@pytest.mark.parametrize("limits", [SAMPLE, SEARCH], ids=["sample", "search"])
@pytest.mark.parametrize("target", ["map", "walk"])
def test_the_fuzzer_finds_nothing(tmp_path, target, limits):
    command = [PROGRAMS / f"unit/fuzz-{target}", "-timeout=60", "-len_control=0", "-max_len=1100"]
    result = subprocess.run(
        [*command, *limits], cwd=tmp_path, capture_output=True, text=True, check=False
    )
    assert result.returncode == 0, result.stderr[-6000:]
