"""The kernels and glibcs that tests run on besides Debian's usual ones.

A platform is written KERNEL or KERNEL+GLIBC.
"""

import os
import platform
import shutil

from .seed import hand_of

OWN_GLIBC = platform.libc_ver()[1]
FROM_CONDA = {"2.34", "2.39"}
DEBIAN_13 = "6.12+2.41"
EVERY = [DEBIAN_13, "sid", "sid+2.43", "6.12+2.39", "6.1+2.34"]
# Programs that are built on Debian 12 run on all of them, but Debian 13's need a glibc as new.
MATRIX = EVERY if OWN_GLIBC == "2.36" else ["sid", "sid+2.43"]
# What the test root has, which is of this machine's Debian release.
VERSIONS = (
    {"linux": "6.1", "python": "3.11", "postgresql": "15", "java": "17", "php": "8.2"}
    if OWN_GLIBC == "2.36"
    else {"linux": "6.12", "python": "3.13", "postgresql": "17", "java": "21", "php": "8.4"}
)
PLATFORMS = os.environ.get("ENX_TEST_PLATFORMS", "").replace(",", " ").split()


def kernel_of(name: str) -> str:
    return name.partition("+")[0]


def glibc_of(name: str) -> str:
    """Empty for the test root's own."""
    return name.partition("+")[2]


def sample() -> list[str]:
    """Debian 13, and one other that can be fetched here."""
    lacking = set() if shutil.which("micromamba") else FROM_CONDA
    others = [name for name in MATRIX if name != DEBIAN_13 and glibc_of(name) not in lacking]
    chosen = others[hand_of("platform", len(others))]
    return [name for name in MATRIX if name in (DEBIAN_13, chosen)]
