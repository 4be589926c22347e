"""What a thousand plugins cost, on a warm store."""

import time
from collections.abc import Iterator

from figures import TIMED, Figure
from harness import DISASM
from rig import PROGRAMS, SECCOMP, TIMEOUT, Command, Rig, Variant

WORKS = ["load and close", "a repeated dlsym"]
# A file gets its link in the store only once it is this old.
SETTLE_SECONDS = 3


def measure(rig: Rig) -> Iterator[Figure]:
    if rig.unit != TIMED:
        return
    home, image = rig.machine.tmpdir(), (PROGRAMS / "plugin.so").read_bytes()
    files = [home / f"{number}.so" for number in range(20 if rig.quick else 1000)]
    for number, file in enumerate(files):
        rig.machine.write(file, image.replace(b"tag:....", b"tag:%04d" % number))
    time.sleep(SETTLE_SECONDS)
    rig.prepare(PROGRAMS / "plugins")
    rig.machine.run([DISASM, "--no-deps", *files], timeout=TIMEOUT).check()

    def spent(variant: Variant) -> list[float]:
        return rig.numbers(variant, Command([PROGRAMS / "plugins", *files]))

    variants = [variant for variant in rig.variants if variant.name != SECCOMP.name]
    yield from rig.compare("Plugins", WORKS, spent, rig.rounds(9), variants)
