"""One-time numbers. tests/violations/test_stopped.py has those that are stolen or guessed."""

import pytest
from harness import LIBENX, PROGRAMS
from order import assert_passes, assert_stopped, run

MTD = {"ENX_CHECKS": "+mtd"}


@pytest.mark.parametrize("picks", ["write", "+@basic-io -read", "@system-service"])
def test_a_picked_write_needs_a_genuine_stack(guest, picks):
    assert_passes(run(guest, "write", ENX_MTD=picks, **MTD))
    assert_passes(run(guest, "write", "skip", ENX_MTD=picks))
    assert (
        assert_stopped(run(guest, "write", "skip", ENX_MTD=picks, **MTD), "mtd").syscall == "write"
    )


def test_one_walk_can_be_exempted(guest):
    report = assert_stopped(run(guest, "write", "skip", ENX_MTD="write", **MTD), "mtd")
    assert_passes(run(guest, "write", "skip", ENX_MTD="write", ENX_ALLOW=report.id, **MTD))


def test_only_the_guarded_calls_are_picked_by_default(guest):
    def ways(**env):
        before = guest.counters()
        guest.run(
            [PROGRAMS / "core/steps", "create"], enx=True, env=env, cwd=guest.tmpdir()
        ).check()
        return [guest.counters()[way] - before[way] for way in ("by_wrapper", "sent_back")]

    assert ways() == ways(ENX_MTD="-creat", **MTD) == [1, 0]
    assert ways(**MTD) == [0, 1]
    assert_passes(run(guest, "write", "skip", **MTD))


def test_mtd_can_report_while_the_others_enforce(guest):
    result, marked = run(guest, "write", "skip", ENX_MTD="write", ENX_AUDIT="mtd", **MTD)
    assert marked and [(each.check, each.action) for each in result.reports] == [("mtd", "audit")]


@pytest.mark.parametrize(
    ("env", "cause"),
    [({"ENX_MTD": "writ"}, "unknown call"), ({"ENX_CHECKS": "+mtd,-nonce"}, "built on nonce")],
)
def test_a_bad_setting_stops_the_start(host, env, cause):
    result = host.run(["true"], env={"LD_PRELOAD": LIBENX, **env})
    assert result.status == 127 and cause in result.stderr
