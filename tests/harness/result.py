"""What a command did."""

import re
import signal
from dataclasses import dataclass

REPORT = re.compile(r"enx: violation (.*)")
FIELD = re.compile(r'(\w+)=(?:"((?:[^"\\]|\\.)*)"|(\S*))')


class Report(dict[str, str]):
    """The fields of one violation line: report["check"], or report.check."""

    def __getattr__(self, name: str) -> str:
        if name not in self:
            raise AttributeError(f"no field {name} in {self}")
        return self[name]


def parse_reports(text: str) -> list[Report]:
    return [
        Report((key, quoted or bare) for key, quoted, bare in FIELD.findall(line))
        for line in REPORT.findall(text)
    ]


@dataclass(frozen=True, repr=False)
class Result:
    argv: list[str]
    pid: int
    returncode: int | None
    """As in subprocess: minus the signal if one ended it, None while it runs."""
    stdout: str
    stderr: str
    kernel_log: str
    """What a guest's kernel has logged since the command began."""

    @property
    def status(self) -> int | None:
        """The exit status, if it exited."""
        return self.returncode if self.signal is None else None

    @property
    def signal(self) -> int | None:
        """The signal that ended it, if one did."""
        return -self.returncode if self.returncode and self.returncode < 0 else None

    @property
    def reports(self) -> list[Report]:
        """The violations on standard error."""
        return parse_reports(self.stderr)

    @property
    def kernel_reports(self) -> list[Report]:
        """The violations in the kernel log, from any process."""
        return parse_reports(self.kernel_log)

    def check(self) -> "Result":
        """Fails unless the command exited with 0 and no violation was reported anywhere."""
        if self.returncode != 0 or self.reports or self.kernel_reports:
            raise AssertionError(str(self))
        return self

    def __repr__(self) -> str:
        if self.signal:
            end = f"signal {self.signal} ({signal.strsignal(self.signal)})"
        else:
            end = "still running" if self.status is None else f"status {self.status}"
        streams = {"stdout": self.stdout, "stderr": self.stderr, "kernel log": self.kernel_log}
        whole = f"{self.argv}: {end}" + "".join(
            f"\n--- {name}\n{text[-4000:]}" for name, text in streams.items() if text
        )
        # pytest-xdist cannot pass on a report that holds undecodable bytes.
        return whole.encode(errors="backslashreplace").decode()
