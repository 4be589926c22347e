"""The module on the debug kernel, where KASAN, lockdep and kmemleak fail a test by speaking."""

import signal

import pytest
from harness import LIBENX, PROGRAMS, Guest
from module import ABI, CHURN, RANDOM, churn, eventually, population, quiet_console, random_requests

pytestmark = pytest.mark.full

HOURS = 3600
FAILSLAB = "/sys/kernel/debug/failslab"
KMEMLEAK = "/sys/kernel/debug/kmemleak"
RELOAD = PROGRAMS / "module/reload"
STEPS = PROGRAMS / "core/steps"


def memory(guest):
    """The bytes that the module's own code has allocated since it was loaded, and not freed.

    Its one per-CPU buffer is left out: the profiler sees that in some chunks and not in others.
    """
    rows = [row for row in guest.read("/proc/allocinfo").splitlines() if "[enx]" in row]
    assert rows, "the kernel does not profile the module"
    return sum(int(row.split()[0]) for row in rows if "enx_nonce_start" not in row)


@pytest.fixture(scope="module")
def sanitized():
    with Guest("debug") as guest:
        guest.patience = 600
        guest.analyse(CHURN, STEPS)
        yield guest


@pytest.fixture
def debug(sanitized):
    """After each test, the module's memory is back where it began, and nothing has leaked."""
    start = memory(sanitized)
    yield sanitized
    eventually(lambda: population(sanitized), (0, 0))
    eventually(lambda: memory(sanitized), start)
    # An object must be five seconds old, and unreferenced in two scans.
    sanitized.run(f"sleep 5; echo scan >{KMEMLEAK}; echo scan >{KMEMLEAK}", timeout=600).check()
    assert sanitized.read(KMEMLEAK) == ""
    assert "debug_locks: 1" in " ".join(sanitized.read("/proc/lockdep_stats").split())


def test_a_million_random_requests(debug):
    tally = random_requests(debug, 2, 1_000_000, timeout=HOURS)
    print(tally)
    assert all(tally.values()), "each operation is both accepted and refused"


@pytest.mark.parametrize(("kind", "count"), [("threads", 90_000), ("forks", 10_000)])
def test_short_lived_threads_and_processes(debug, kind, count):
    churn(debug, kind, count, timeout=2 * HOURS)


def test_two_thousand_live_threads(debug):
    start = memory(debug)
    with debug.spawn([CHURN, "live", 2000], enx=True, user="nobody") as process:
        process.wait_until(lambda: process.poll(1).stdout, HOURS)
        assert population(debug) == (1, 2001)
        assert 2000 < memory(debug) - start < 2000 * 8192
        assert process.stop(signal.SIGUSR1, HOURS).check().stdout == "ready\n2000\n"


def test_loading_and_unloading_under_load(debug):
    """The load enrols whenever it finds the module, which then has to stay until it ends."""
    enrolling = f"while :; do {ABI} enrol-in-child; sleep 0.5; done 2>&1"
    with (
        debug.spawn([CHURN, "threads", 10**9], user="nobody") as busy,
        debug.spawn(enrolling, user="nobody") as load,
    ):
        assert debug.run([RELOAD, debug.module, 200], timeout=2 * HOURS).check().stdout == "200\n"
        assert busy.poll().returncode is None
        assert "EEXIST" in load.poll().stdout
    churn(debug, "forks", 10)


def test_its_memory_is_charged_to_the_caller(debug):
    def charged(seals):
        group = f"/sys/fs/cgroup/holds-{seals}"
        debug.run(f"echo +memory >/sys/fs/cgroup/cgroup.subtree_control; mkdir {group}").check()
        script = f"echo $$ >{group}/cgroup.procs; exec {ABI} hold-seals {seals}"
        with debug.spawn(script) as process:
            process.wait_until(lambda: process.poll(1).stdout == "0\n", HOURS)
            debug.run(["sleep", "5"])
            stat = dict(map(str.split, debug.read(f"{group}/memory.stat").splitlines()))
            return int(stat["kernel"]), memory(debug)

    few, many = charged(1), charged(16_000)
    charge, used = many[0] - few[0], many[1] - few[1]
    assert used > 200_000 and charge > used * 0.75


@pytest.fixture
def failing(debug):
    """Makes a share of the module's allocations fail, in tasks that set make-it-fail."""
    [line] = [line for line in debug.read("/proc/modules").splitlines() if line.startswith("enx ")]
    start = int(debug.read("/sys/module/enx/sections/.text"), 16)
    # The allocation profiler warns when its own allocation, made inside the module's, fails.
    around = debug.run("grep -w -A1 alloc_slab_obj_exts /proc/kallsyms").check().stdout
    profiler, after = (int(row.split()[0], 16) for row in around.splitlines())
    settings = {
        "reject-start": hex(profiler),
        "reject-end": hex(after),
        "require-start": hex(start),
        "require-end": hex(start + int(line.split()[1])),
        "ignore-gfp-wait": "N",
        "task-filter": "Y",
        "times": -1,
        "verbose": 0,
    }

    def fail(percent):
        for name, value in {**settings, "probability": percent}.items():
            debug.write(f"{FAILSLAB}/{name}", f"{value}\n")

    yield fail
    fail(0)


def doomed(*command):
    return ["sh", "-c", 'echo 1 >/proc/self/make-it-fail; exec "$@"', "sh", *command]


def test_enrolment_without_memory_is_refused(debug, failing):
    failing(100)
    assert debug.run(doomed(ABI, "enrol")).stdout == "ENOMEM\n"
    assert debug.run([ABI, "enrol"]).stdout == "0\n"


def test_sealing_without_memory_is_refused(debug, failing):
    failing(100)
    assert debug.run([ABI, "seal-without-memory", 1000]).stdout == "ENOMEM\n"


def test_a_child_without_state_never_runs(debug, failing):
    failing(100)
    script = "echo 1 >/proc/self/make-it-fail; (: >marker); echo $?"
    result = debug.run(["sh", "-c", script], enx=True, cwd=(home := debug.tmpdir()))
    assert (result.stdout, debug.exists(home / "marker")) == ("137\n", False), result


def test_a_failed_allocation_never_lets_a_violation_through(debug, failing):
    failing(20)
    ends = set()
    with debug.spawn([STEPS, "stay"], enx=True) as bystander:
        for step in ["bad-stack", "bad-origin"] * 30:
            preloaded = ["env", f"LD_PRELOAD={LIBENX}", "ENX_REQUIRE=kernel", STEPS, step]
            result = debug.run(doomed(*preloaded), cwd=(home := debug.tmpdir()))
            assert not debug.exists(home / "marker"), result
            ends.add(result.returncode)
        assert bystander.poll().returncode is None
    assert ends == {127, -signal.SIGKILL}


def test_random_requests_with_failing_allocations(debug, failing):
    failing(10)
    with quiet_console(debug):
        assert debug.run(doomed(RANDOM, 3, 100_000), timeout=HOURS).status == 0
