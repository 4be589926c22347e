"""The show behind `make demo`. It fails unless everything that it says is so."""

import signal
import sys

from .guest import Guest
from .nginx import nginx
from .paths import ENX, PROGRAMS

VIOLATE = PROGRAMS / "violations/violate"
CASES = {
    "An overwritten return address leads to injected code": ("return_address", "trap", "stack"),
    "An overwritten jmp_buf leads into libc, past enx's wrappers": ("jmp_buf", "libc", "heap"),
    "A function pointer leads to injected code that calls libc": (
        "function_pointer",
        "call",
        "bss",
    ),
    "An overwritten GOT slot sends a call to the wrong function": ("got_slot", "wrapper", ""),
}


def expect(holds: bool, evidence: object) -> None:
    if not holds:
        sys.exit(f"demo: this should not have happened: {evidence}")


def serve(guest: Guest) -> None:
    print("\n==> Debian's nginx, unmodified, under enx")
    with nginx(guest) as server:
        served = server.fetch(10, 100).wait().check().stdout.strip()
        print(f"    {served} pages served")
        for pid in (server.master.pid, *sorted(server.workers())):
            print(f"    {guest.run([ENX, 'status', pid]).check().stdout.strip()}")
        server.master.stop(signal.SIGQUIT).check()
    counters = guest.counters()
    print(
        f"    {counters['by_wrapper']} calls checked by way of a wrapper, "
        f"{counters['sent_back']} redirected by the module, {counters['violations']} violations"
    )


def violate(guest: Guest, case: str, goal: str, argument: str) -> None:
    marker = guest.tmpdir() / "marker"
    result = guest.run([VIOLATE, case, goal, marker, argument])
    expect(guest.exists(marker), result)
    print("    without enx: the file is created")

    marker = guest.tmpdir() / "marker"
    result = guest.run([VIOLATE, case, goal, marker, argument], enx=True)
    stopped = result.signal == signal.SIGKILL and bool(result.reports)
    expect(stopped and not guest.exists(marker), result)
    print("    with enx:    killed, and there is no file")
    print(f"    {result.stderr.strip()}")


def main(kernel: str) -> None:
    with Guest(kernel) as guest:
        print("==> Booting an emulated guest, and loading the module there (about 15 s)")
        print(f"    Linux {guest.read('/proc/sys/kernel/osrelease').strip()}")
        serve(guest)
        print("\nEach program below diverts its own control flow and tries to create a file.")
        for title, case in CASES.items():
            print(f"\n==> {title}")
            violate(guest, *case)


if __name__ == "__main__":
    main(sys.argv[1])
