"""The module among the rest of the machine: loading, counting, logging and tracing."""

import re
import signal

import pytest
from harness import LIBENX, PROGRAMS
from module import ABI, CHURN, churn, eventually, population, random_requests

EVENT = "/sys/kernel/tracing/instances/beside/events/raw_syscalls/sys_enter"
STEPS = PROGRAMS / "core/steps"


def test_it_stays_loaded_while_a_process_is_enrolled(guest):
    # The process that enrolled has gone, and its child is left.
    with guest.spawn(["sh", "-c", "(echo ready; read x <fifo) &"], enx=True, cwd=fifo(guest)) as sh:
        sh.wait().check()
        refused = guest.run(["rmmod", "enx"])
        assert refused.status and "in use" in refused.stderr
    eventually(lambda: guest.read("/sys/module/enx/refcnt"), "0\n")
    guest.run(["rmmod", "enx"]).check()
    try:
        assert not guest.exists("/proc/enx")
        assert guest.run([STEPS], enx=True).status == 127
    finally:
        guest.run(["insmod", guest.module]).check()
    churn(guest, "threads", 1)


def fifo(guest):
    home = guest.tmpdir()
    guest.run(["mkfifo", home / "fifo"]).check()
    return home


@pytest.mark.parametrize(("kind", "count"), [("threads", 200), ("forks", 40), ("execs", 8)])
def test_short_lives_leave_nothing_behind(guest, kind, count):
    before, start = guest.counters(), population(guest)
    churn(guest, kind, count)
    after = guest.counters()
    assert min(after[way] - before[way] for way in ["by_wrapper", "sent_back"]) >= count
    eventually(lambda: population(guest), start)


def test_live_threads_are_counted(guest):
    enrolled, threads = population(guest)
    with guest.spawn([CHURN, "live", 20], enx=True) as process:
        process.wait_until(lambda: process.poll().stdout)
        assert population(guest) == (enrolled + 1, threads + 21)
        assert process.stop(signal.SIGUSR1).check().stdout == "ready\n20\n"
    eventually(lambda: population(guest), (enrolled, threads))


def test_random_requests(guest):
    start = population(guest)
    random_requests(guest, 1, 30_000)
    eventually(lambda: population(guest), start)
    guest.wait_out_log_limit()


def accounted_for(process):
    """The violations that the log has told of since it began: one by one, or by their number."""
    result = process.poll()
    counts = re.findall(r"enx: (?:repeated times|dropped reports)=(\d+)", result.kernel_log)
    return len(result.kernel_reports) + sum(map(int, counts))


def test_a_repeating_violation_is_counted_rather_than_logged(guest):
    before = guest.counters()["unlogged"]
    flood = guest.spawn([ABI, "report", 1000, "reason=again"], user="nobody")
    assert len(flood.wait().kernel_reports) == 10
    assert guest.counters()["unlogged"] - before == 990
    summaries = re.compile(r"enx: repeated times=(\d+) check=stack .* reason=again")
    eventually(lambda: sum(map(int, summaries.findall(flood.poll().kernel_log))), 990)
    assert len(summaries.findall(flood.poll().kernel_log)) < 5


def test_the_log_is_rate_limited_and_the_counter_is_not(guest):
    # Unloading writes out the counts that earlier tests have left.
    guest.run(f"until rmmod enx; do sleep 1; done; insmod {guest.module}").check()
    before = guest.counters()["violations"]
    script = f"date +%s; {ABI} report-each 1000 >/dev/null; date +%s"
    flood = guest.spawn(script, user="nobody")
    result = flood.wait()
    start, end = map(int, result.stdout.split())
    assert 0 < len(result.kernel_reports) <= 100 * ((end - start) // 5 + 2) < 1000
    assert guest.counters()["violations"] - before == 1000
    eventually(lambda: accounted_for(flood), 1000)
    guest.wait_out_log_limit()
    assert len(guest.run([ABI, "report", 1, "reason=calm"]).kernel_reports) == 1


def test_a_process_cannot_write_lines_of_its_own_to_the_log(guest):
    text = "reason=x\nenx: forged\r\x1b[2J %n%s" + "y" * 400
    result = guest.run([ABI, "report", 1, text], user="nobody")
    [line] = [line for line in result.kernel_log.splitlines() if "enx: " in line]
    assert line.startswith(f"enx: violation check=stack action=audit pid={result.pid} ")
    # /dev/kmsg shows a control character as \xNN, and a backslash as \x5c.
    assert not any(rf"\x{byte:02x}" in line for byte in b"\n\r\x1b"), line


def test_ftrace_sees_the_same_calls_beside_the_module(guest):
    instance = EVENT.split("/events/")[0]
    guest.run(f"mkdir {instance}; echo 'id == 85' >{EVENT}/filter; echo 1 >{EVENT}/enable").check()
    try:
        plain = guest.run([STEPS, "create"]).check()
        protected = guest.run([STEPS, "create"], enx=True).check()
        stopped = guest.run([STEPS, "bad-origin"], enx=True, cwd=(home := guest.tmpdir()))
        trace = guest.read(f"{instance}/trace")
    finally:
        guest.run(f"echo 0 >{EVENT}/enable; rmdir {instance}").check()
    assert [trace.count(f"steps-{result.pid} ") for result in (plain, protected)] == [1, 1]
    assert stopped.signal == signal.SIGKILL and not guest.exists(home / "marker")
    assert guest.run([STEPS, "bad-origin"], enx=True, cwd=home).signal == signal.SIGKILL


@pytest.mark.full
def test_perf_counts_the_same_calls_beside_the_module(guest):
    guest.analyse(STEPS)
    perf = ["perf", "stat", "-x,", "-e", "raw_syscalls:sys_enter", "--filter", "id == 85"]
    for preload in ([], ["env", f"LD_PRELOAD={LIBENX}", "ENX_REQUIRE=kernel"]):
        result = guest.run([*perf, *preload, STEPS, "create", "create", "create"])
        assert result.check().stderr.split(",")[0] == "3"
    result = guest.run([*perf, *preload, STEPS, "bad-origin"], cwd=(home := guest.tmpdir()))
    assert result.kernel_reports and not guest.exists(home / "marker")


def test_an_unenrolled_process_is_left_alone(guest):
    """Its calls and their results are those that it makes with no module."""

    def trace():
        strace = ["setarch", "-R", "strace", "-qq", "-e", "trace=!set_tid_address,getrandom"]
        rules = ["bad-stack", "foreign-stack", "leftovers", "bad-origin", "io-uring"]
        return guest.run([*strace, STEPS, *rules], cwd=guest.tmpdir()).check().stderr

    before = guest.counters()
    loaded = trace()
    assert guest.counters() == before
    guest.run(["rmmod", "enx"]).check()
    try:
        assert trace() == loaded
    finally:
        guest.run(["insmod", guest.module]).check()
    assert 'mkdir("marker"' in loaded
