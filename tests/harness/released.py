"""Earlier releases, built from the repository's history."""

import re
import subprocess
from pathlib import Path

from .paths import BUILD, REPO

RELEASED: list[str] = re.findall(r"^[0-9a-f]+", (REPO / "RELEASED").read_text(), re.MULTILINE)


def build_release(commit: str, *arguments: str) -> Path:
    """Runs make with these arguments on that commit, and gives its build directory."""
    tree = BUILD / f"released-{commit}"
    script = """mkdir -p "$1"; exec 9>"$1.lock"; flock 9
        git -c safe.directory='*' archive "$2" | tar -xC "$1"
        cd "$1"; shift 2; make -s -j"$(nproc)" "$@" """
    subprocess.run(["sh", "-ec", script, "sh", tree, commit, *arguments], cwd=REPO, check=True)
    return tree / "build"
