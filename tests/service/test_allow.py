"""ENX_ALLOW exempts one site, and a violation that repeats does not flood standard error."""

import ctypes
import re
import struct

import pytest
from service import STEPS


def run(machine, *steps, program=STEPS, **env):
    return machine.run([program, *steps], enx=True, env=env, cwd=machine.tmpdir())


def identify(machine, *steps, **options):
    result = run(machine, *steps, **options)
    assert result.signal == 9, result
    return result.reports[0].id


@pytest.mark.parametrize("step", ["bad-stack", "foreign-stack", "wrong-callee"])
def test_one_site_is_exempt_and_no_other(machine, step):
    allowed = f"0123456789abcdef, {identify(machine, step).upper()}"
    run(machine, step, "create", step, ENX_ALLOW=allowed).check()
    for other in {"bad-stack", "foreign-stack", "wrong-callee"} - {step}:
        assert identify(machine, other, ENX_ALLOW=allowed) not in allowed.lower()


def test_the_frames_above_an_exempt_call_are_still_checked(machine):
    allowed = identify(machine, "wrong-callee")
    assert identify(machine, "two-faults") == allowed
    [report] = run(machine, "two-faults", ENX_ALLOW=allowed).reports
    assert (report.reason, report.action) == ("no-call", "kill")


def test_an_exemption_follows_the_content_of_the_file(host):
    allowed = identify(host, "bad-stack")
    copy, patched = host.tmpdir() / "copy", host.tmpdir() / "steps"
    host.write(copy, STEPS.read_bytes(), 0o755)
    host.write(patched, STEPS.read_bytes() + b"\n", 0o755)
    run(host, "bad-stack", program=copy, ENX_ALLOW=allowed).check()
    assert identify(host, "bad-stack", program=patched, ENX_ALLOW=allowed) != allowed


def test_without_the_module_repeats_get_ever_fewer_lines(host):
    result = run(host, *["bad-stack"] * 700, "foreign-stack", ENX_MODE="audit")
    times = re.findall(r"^enx: repeated times=(\d+) .*no-call", result.stderr, re.MULTILINE)
    assert [report.reason for report in result.reports] == ["no-call"] * 10 + ["unknown-code"]
    assert list(map(int, times)) == [10, 20, 40, 80, 160, 320]


class Digest(ctypes.Structure):
    _fields_ = (("low", ctypes.c_uint64), ("high", ctypes.c_uint64))


def test_the_id_is_the_one_that_operators_have_stored(host):
    """Computed here from its definition, which no release may change."""
    xxhash, size = ctypes.CDLL("libxxhash.so.0"), ctypes.c_size_t
    xxhash.XXH3_128bits.restype, xxhash.XXH3_64bits_withSeed.restype = Digest, ctypes.c_uint64
    [report] = run(host, "bad-stack").reports
    content = STEPS.read_bytes()
    digest = bytes(xxhash.XXH3_128bits(content, size(len(content))))
    offsets = [int(frame.split("+")[1], 16) for frame in (report.frame, report.callee)]
    places = b"".join(digest + struct.pack("<Q", offset) for offset in offsets)
    seed = sum(byte * 31**power for power, byte in enumerate(reversed(b"no-call")))
    expected = xxhash.XXH3_64bits_withSeed(places, size(len(places)), ctypes.c_uint64(seed))
    assert report.id == f"{expected:016x}"
