"""What is random in the tests follows the commit, so each one tries something new."""

import hashlib
import os
import subprocess

from .paths import REPO


def commit() -> str:
    command = ["git", "-c", "safe.directory=*", "-C", str(REPO), "rev-parse", "HEAD"]
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout.strip()


def digest(*words: object) -> int:
    """31 bits."""
    return int.from_bytes(hashlib.sha256(repr(words).encode()).digest()[:4]) >> 1


SEED = int(os.environ.get("ENX_TEST_SEED") or digest(commit()))


def hand_of(name: str, hands: int, seed: int = SEED) -> int:
    """Which of that many hands a test is dealt to."""
    return digest(seed, name) % hands
