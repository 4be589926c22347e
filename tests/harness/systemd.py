"""A guest that runs systemd, and keeps its disk across reboots."""

import shutil
import subprocess
import tempfile
from pathlib import Path

from .guest import Guest
from .local import prepare
from .paths import BUILD, REPO

BOOT = 900.0


class SystemdGuest(Guest):
    """With `module`, the tree's own is loaded at each boot. Its store starts empty."""

    patience = BOOT

    def __init__(self, kernel: str, *, module: bool) -> None:
        super().__init__(kernel, module=module, init=[REPO / "tests/guest/boot-systemd"])
        self._disk: Path | None = None

    def _drive(self) -> str:
        if not self._disk:
            prepare("root")
            self._disk = Path(tempfile.mkdtemp(prefix="enx-disk-")) / "image"
            subprocess.run(["cp", "--sparse=always", BUILD / "root/image", self._disk], check=True)
        return f"file={self._disk}"

    def wait_for_boot(self) -> str:
        """systemd's word for how it went: running, or degraded if a unit failed."""
        return self.run(["systemctl", "is-system-running", "--wait"], timeout=BOOT).stdout.strip()

    def reboot(self, words: str = "") -> str:
        """Shuts down in good order, and boots with `words` on the kernel's command line."""
        self.spawn("sleep 1; exec systemctl reboot")
        assert self._agent
        self._agent[0].wait(BOOT)
        assert not self._fault(), self._diagnosis()
        self.close()
        self._words = words
        return self.wait_for_boot()

    def __exit__(self, *_: object) -> None:
        self.close()
        if self._disk:
            shutil.rmtree(self._disk.parent)
            self._disk = None
