"""Runs commands, with and without enx, on this machine, in the test root and in guests."""

from .guest import KERNELS, Guest
from .local import Host, Root
from .machine import Machine, MachineError, Process
from .paths import BUILD, DISASM, ENX, LIBENX, PROGRAMS, REPO
from .released import RELEASED, build_release
from .result import Report, Result
from .seed import SEED, hand_of
from .systemd import SystemdGuest

__all__ = [
    "BUILD",
    "DISASM",
    "ENX",
    "KERNELS",
    "LIBENX",
    "PROGRAMS",
    "RELEASED",
    "REPO",
    "SEED",
    "Guest",
    "Host",
    "Machine",
    "MachineError",
    "Process",
    "Report",
    "Result",
    "Root",
    "SystemdGuest",
    "build_release",
    "hand_of",
]
