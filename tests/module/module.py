"""What the module's tests share."""

import time
from contextlib import contextmanager

from harness import PROGRAMS

ABI = PROGRAMS / "module/abi"
CHURN = PROGRAMS / "module/churn"
RANDOM = PROGRAMS / "module/random"
PRINTK = "/proc/sys/kernel/printk"


def eventually(read, expected, seconds=60):
    """For what the kernel finishes after a process has been reaped."""
    deadline = time.monotonic() + seconds
    while (found := read()) != expected and time.monotonic() < deadline:
        time.sleep(0.2)
    assert found == expected


def population(guest):
    counters = guest.counters()
    return counters["enrolled"], counters["threads"]


def churn(guest, kind, count, **options):
    result = guest.run([CHURN, kind, count], enx=True, user="nobody", **options)
    assert (result.check().stdout, result.stderr) == (f"{count}\n", "")


@contextmanager
def quiet_console(guest):
    """Keeps reports off the slow serial line. Sanitizers, lockdep and a panic still show."""
    level = guest.read(PRINTK).split()[0]
    guest.write(PRINTK, "4")
    try:
        yield
    finally:
        guest.write(PRINTK, level)


def random_requests(guest, seed, count, **options):
    """Returns how often each kind of thing was done."""
    with quiet_console(guest):
        result = guest.run([RANDOM, seed, count], user="nobody", **options)
    assert result.status == 0, result
    tally = {name: int(value) for name, value in map(str.split, result.stdout.splitlines())}
    assert tally["requests"] >= count
    return tally
