"""A QEMU guest with no network card: the only place where the module is ever loaded."""

import os
import re
import shlex
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Self

from .local import Root, prepare, store
from .machine import Machine, MachineError, Name
from .paths import AGENT, BUILD, REPO

KERNELS = os.environ.get("ENX_TEST_KERNELS", "6.1,6.12").replace(",", " ").split()

# A warning, an oops or a taint that means damage (B, D, W) ends the guest.
CMDLINE = (
    "console=ttyS0 loglevel=5 log_buf_len=4M printk.devkmsg=on no_timer_check tsc=reliable "
    "panic=-1 oops=panic panic_on_warn=1 panic_on_taint=0x2a0 "
    # These leave two routes open that some kernels close, so that enx has to.
    "syscall.x32=y proc_mem.force_override=always"
)
# Lockdep, kmemleak and the stall detectors only print.
TROUBLE = re.compile(
    r"^(?:\[.*?\] )?(?:WARNING: |BUG: |Oops|Kernel panic|watchdog: BUG|rcu: INFO: "
    r"|INFO: task .* blocked|kmemleak: .*(?:leaks|disabled)).*",
    re.MULTILINE,
)


class Guest(Machine):
    """The test root, booted on `kernel` ("6.1", "6.12", "sid" or "debug").

    The repository is read-only, and a file in it must not change once the guest has read it.
    With `icount`, there is one CPU and a nanosecond is an instruction. `init` is a command
    that runs as PID 1 and must exec the arguments added to it.
    """

    def __init__(
        self, kernel: str, *, module: bool = True, icount: bool = False, init: Sequence[Name] = ()
    ) -> None:
        super().__init__()
        self.name, self.kernel, self.has_module = f"guest-{kernel}", kernel, module
        self.backend = "module" if module else "wrappers"
        self._icount, self._init = icount, init
        self._words = ""
        self._files = BUILD / "kernels" / kernel
        self._root = Root()
        self._analysed: set[Name] = set()

    def with_glibc(self, version: str) -> Self:
        view = super().with_glibc(version)
        if version:
            view._root, view._analysed = self._root.with_glibc(version), set()
        return view

    @property
    def module(self) -> Path:
        """The module that was built for this kernel."""
        header = (self._files / "headers/include/generated/utsrelease.h").read_text()
        return BUILD / "kmod" / header.split('"')[1] / "enx.ko"

    def counters(self) -> dict[str, int]:
        """The module's counters."""
        lines = self.read("/proc/enx/counters").splitlines()
        return {name: int(value) for name, value in map(str.split, lines)}

    def relaxations(self) -> dict[str, int]:
        """How often any process has used each relaxation, if ever."""
        _, *pairs = self.read("/proc/enx/relaxations").splitlines()[0].split()
        return {name: int(count) for name, count in (pair.split("=") for pair in pairs)}

    def wait_out_log_limit(self) -> None:
        """Waits out the module's rate limit, so that the next report is logged."""
        self.run(["sleep", "5.5"]).check()

    def analyse(self, *names: Name) -> None:
        """As on any machine, but done outside the guest, where it is many times faster.

        Running a command with enx does this for the command itself.
        """
        if new := set(names) - self._analysed:
            self._root.analyse(*new)
            self._analysed |= new

    def close(self) -> None:
        super().close()
        self._root.close()

    def _enx_env(self, program: str) -> dict[str, str]:
        self.analyse(program)
        return {"ENX_REQUIRE": "kernel"} if self.has_module else {}

    def _drive(self) -> str:
        return "file=build/root/image,snapshot=on"

    def _pack_initramfs(self, archive: Path) -> None:
        tree = archive.with_suffix(".d")
        shutil.copytree(self._files / "modules", tree / "modules")
        (tree / "bin").mkdir()
        shutil.copy("/bin/busybox", tree / "bin")
        shutil.copy(REPO / "tests/guest/init", tree)
        values = {"REPO": REPO, "STORE": store("root"), "MODULE": self.has_module and self.module}
        lines = [f"{name}={shlex.quote(str(value or ''))}" for name, value in values.items()]
        lines.append(f"set -- {shlex.join(map(str, [*self._init, *AGENT]))}\n")
        (tree / "settings").write_text("\n".join(lines))
        pack = f"find . | cpio --quiet -o -H newc -R 0:0 >../{archive.name}"
        subprocess.run(pack, shell=True, cwd=tree, check=True)

    def _launch(self, channel: socket.socket) -> subprocess.Popen[bytes]:
        prepare("kernels", self.kernel)
        prepare("root")
        if self.has_module and not self.module.exists():
            raise MachineError(f"no {self.module}: run make kmod-all KERNELS={self.kernel}")
        self._scratch = Path(tempfile.mkdtemp(prefix="enx-guest-"))
        self._console = self._scratch / "console"
        self._console.touch()
        self._pack_initramfs(self._scratch / "initramfs")
        # Mitigations only slow the emulator down, but they belong in an instruction count.
        cpus = "-smp 1 -icount shift=0,sleep=off" if self._icount else "-smp 2"
        cmdline = CMDLINE if self._icount else f"{CMDLINE} mitigations=off"
        # The older chipset routes interrupts by an ACPI loop that the debug kernel times out in.
        options = f"""
            -M q35 -nodefaults -display none -no-reboot -nic none -accel tcg,thread=single -cpu max
            -m 3G {cpus} -kernel build/kernels/{self.kernel}/vmlinuz
            -drive {self._drive()},format=raw,if=virtio,cache=unsafe
            -virtfs local,path=.,mount_tag=repo,security_model=none,readonly=on,multidevs=remap
            -chardev socket,id=agent,fd={channel.fileno()}
            -device virtio-serial -device virtserialport,chardev=agent
        """.split()
        options += [
            "-initrd",
            str(self._scratch / "initramfs"),
            "-append",
            f"{cmdline} {self._words}",
        ]
        options += ["-serial", f"file:{self._console}"]
        return subprocess.Popen(
            ["setpriv", "--pdeathsig", "KILL", "qemu-system-x86_64", *options],
            cwd=REPO,
            stdin=subprocess.DEVNULL,
            pass_fds=[channel.fileno()],
        )

    def _fault(self) -> str | None:
        trouble = TROUBLE.search(self._console.read_text(errors="replace"))
        return f"has a kernel fault: {trouble[0]}" if trouble else None

    def _diagnosis(self) -> str:
        console = self._console.read_text(errors="replace")
        trouble = TROUBLE.search(console)
        return console[max(0, trouble.start() - 1000) :][:12000] if trouble else console[-4000:]

    def _halt(self, process: subprocess.Popen[bytes]) -> None:
        process.kill()
        process.wait()
        shutil.rmtree(self._scratch)
