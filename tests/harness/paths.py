"""Where things are. Every machine sees the repository at the same path."""

from pathlib import Path

REPO = Path(__file__).resolve().parents[2]
BUILD = REPO / "build"
PROGRAMS = BUILD / "tests"
LIBENX = BUILD / "libenx.so"
DISASM = BUILD / "enx-disasm"
ENX = BUILD / "enx"
AGENT = ["/usr/bin/python3", "-ISB", str(REPO / "tests/guest/agent.py")]
