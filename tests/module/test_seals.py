"""No call changes a sealed page, whatever its start and length."""

from harness import PROGRAMS
from module import quiet_console

# These change nothing on Linux 6.1 or 6.12, so a run with no seal cannot show their effect.
ONLY_NEWER = {"madvise-guard", "process_madvise"}
# Linux 7.2 refuses a length that wraps round.
ONLY_OLDER = {"mremap-from-above"}
# The debug kernel is built without huge pages, and without the prctl that moves the heap.
NOT_ON_DEBUG = {
    "mmap-huge",
    "mmap-huge-sized",
    "mmap-huge-file",
    "mremap-huge",
    "shmat-huge",
    "brk",
}
# The first two always start in a mapping of their own, and run past it.
GET_AN_ERROR = ["mremap-from-below", "mremap-huge", "process_madvise"]


def sweep(guest, how):
    """As root, who may use huge pages."""
    result = guest.run([PROGRAMS / "module/seals", how])
    assert result.status == 0, result
    rows = [line.split() for line in result.stdout.splitlines()]
    if guest.kernel == "debug":
        rows = [row for row in rows if row[0] not in NOT_ON_DEBUG]
    return {name for name, changed, _ in rows if int(changed)}, {
        name: int(killed) for name, _, killed in rows
    }


def test_every_call_that_changes_memory(guest):
    with quiet_console(guest):
        changed, killed = sweep(guest, "open")
        assert not any(killed.values())
        assert set(killed) - changed <= ONLY_NEWER | (
            ONLY_OLDER if guest.kernel == "sid" else set()
        )
        changed, killed = sweep(guest, "sealed")
    guest.wait_out_log_limit()
    assert changed == set()
    assert [name for name in killed if not killed[name]] == [
        name for name in GET_AN_ERROR if guest.kernel != "debug" or name not in NOT_ON_DEBUG
    ]
