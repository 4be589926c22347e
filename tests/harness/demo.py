"""The show behind `make demo`. It fails unless everything that it says is so.

With a kernel's name it runs in a guest that has the module, and otherwise on this machine.
"""

import signal
import sys

from .guest import Guest
from .local import Host
from .machine import Machine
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
FOR_MODULE = {
    "A forged signal frame, which only the module can tell from a real one": (
        "sigreturn_without_delivery",
        "wrapper",
        "",
    ),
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


def violate(machine: Machine, case: str, goal: str, argument: str) -> None:
    marker = machine.tmpdir() / "marker"
    result = machine.run([VIOLATE, case, goal, marker, argument])
    expect(machine.exists(marker), result)
    print("    without enx: the file is created")

    marker = machine.tmpdir() / "marker"
    result = machine.run([VIOLATE, case, goal, marker, argument], enx=True)
    stopped = result.signal == signal.SIGKILL and bool(result.reports)
    expect(stopped and not machine.exists(marker), result)
    print("    with enx:    killed, and there is no file")
    print(f"    {result.stderr.strip()}")


def violate_each(machine: Machine, cases: dict[str, tuple[str, str, str]]) -> None:
    print("\nEach program below diverts its own control flow and tries to create a file.")
    for title, case in cases.items():
        print(f"\n==> {title}")
        violate(machine, *case)


def show_without_module() -> None:
    print("\n==> Part 1: on this machine, with no module")
    with Host() as host:
        machine = host.with_user_backend()
        with machine.spawn(["sh", "-c", "echo ready; sleep 1d"], enx=True) as shell:
            shell.wait_until(lambda: bool(shell.poll().stdout))
            status = machine.run([ENX, "status", shell.pid])
        expect("backend=user" in status.stdout, status)
        print(f"    A shell under enx: {status.stdout.strip()}")
        violate_each(machine, CASES)
    print("\nThe module stops more. Part 2 builds an emulated guest, and loads it there.\n")


def show_with_module(kernel: str) -> None:
    with Guest(kernel) as guest:
        print("\n==> Part 2: booting the guest, and loading the module (about 15 s)")
        print(f"    Linux {guest.read('/proc/sys/kernel/osrelease').strip()}")
        serve(guest)
        violate_each(guest, CASES | FOR_MODULE)


if __name__ == "__main__":
    if sys.argv[1:]:
        show_with_module(sys.argv[1])
    else:
        show_without_module()
