"""Builds the program that a seed stands for."""

import fcntl
import functools
import os
import random
import subprocess
import uuid
from pathlib import Path

from harness import BUILD, PROGRAMS, REPO
from sources import sources
from toolchains import toolchain

HERE = Path(__file__).parent
SHARED = [BUILD / f"obj/awkward/{name}.o" for name in ["protection.c", "stepper.c", "trap-flag.S"]]
RUN = os.environ.get("PYTEST_XDIST_TESTRUNUID") or str(uuid.uuid4())


def script(seed: int) -> tuple[str, str, str]:
    """The two sources, and the commands that build them."""
    choose = random.Random(seed)
    compile_ = " ".join([*toolchain(choose), "-D_GNU_SOURCE", f"-I{HERE}", f"-I{REPO}"])
    position = choose.choice(["-fPIE -pie", "-fno-pie -no-pie"])
    commands = f"""{compile_} -shared -fPIC -o libchain.so library.c
{compile_} {position} -o program program.c {HERE}/main.c {" ".join(map(str, SHARED))} \\
    -L. -lchain -Wl,-rpath,'$ORIGIN'
"""
    return *sources(choose), commands


@functools.cache
def build(seed: int) -> Path:
    """The program. Its sources and `build.sh` are beside it."""
    directory = PROGRAMS / "generated" / str(seed)
    directory.mkdir(parents=True, exist_ok=True)
    with (directory / "lock").open("a+") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        lock.seek(0)
        # Another of this run's processes may have built it, and be running it.
        if lock.read() == RUN:
            return directory / "program"
        for name, text in zip(["program.c", "library.c", "build.sh"], script(seed), strict=True):
            (directory / name).write_text(text)
        subprocess.run(["sh", "-e", "build.sh"], cwd=directory, check=True, capture_output=True)
        lock.truncate(0)
        lock.write(RUN)
    return directory / "program"
