"""What the tests of the operator's command share."""

import json
import time
from itertools import count

from harness import PROGRAMS, Root
from harness.machine import PATH

STEPS = PROGRAMS / "core/steps"
FIND_MAP = PROGRAMS / "core/find-map"
LAUNCH = PROGRAMS / "service/launch"
MARKER = PROGRAMS / "service/marker"
INSTALLED = PROGRAMS / "service/installed"
SLOW = 1800

numbers = count()


def install(machine):
    machine.run(["cp", "-r", f"{INSTALLED}/.", "/"]).check()


def sh(machine, script):
    """Its output. Whatever else the machine does meanwhile may log violations."""
    result = machine.run(["sh", "-ec", script], timeout=SLOW)
    assert result.status == 0, result
    return result.stdout


def enx(machine, command, *arguments, status=0):
    """What a command reports as JSON."""
    result = machine.run(["enx", command, "--json", *arguments], timeout=SLOW)
    assert result.status == status, result
    return json.loads(result.stdout)


def refusal(machine, *arguments, status, user=None):
    """The one line with which the command refuses, apart from its progress."""
    result = machine.run(["enx", *arguments], user=user, timeout=SLOW)
    lines = [line for line in result.stderr.splitlines() if ": analysing, " not in line]
    assert (result.status, result.stdout, len(lines)) == (status, "", 1), result
    assert lines[0].startswith("enx: ")
    return lines[0]


def drop_in(unit):
    return f"/etc/systemd/system/{unit}.service.d/zz-enx.conf"


def settings(unit):
    return f"/etc/enx/{unit}.ini"


def new_unit(machine, *lines, name="probe{}"):
    unit = name.format(next(numbers))
    text = "\n".join(["[Service]", *(lines or ["ExecStart=/bin/sleep 1d"]), ""])
    machine.write(f"/etc/systemd/system/{unit}.service", text)
    return unit


def eventually(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(1)
    return found


def seed(guest, *files, store="/var/cache/enx"):
    """Spares the emulator the analysis of these files and what they link to, and of no others."""
    names = " ".join(map(str, files))
    script = f"""{{ ldd {names} | grep -o '[[:space:]]/[^ ]*'; echo {names}; }} |
        xargs -n 1 | sort -u"""
    with Root() as root:
        linked = sh(root, script).split()
        root.analyse(*linked)
        maps = set(sh(root, f"echo {' '.join(linked)} | xargs -n 1 {FIND_MAP}").split())
    sh(guest, f"cd /run/shared-store; cp {' '.join(maps)} {store}")


def seed_all(guest, words):
    """The same for the programs and libraries in commands, patterns and directories."""
    with Root() as root:
        files = root.call("elf_files", names=sh(root, f"echo {words}").split(), search=PATH)
    seed(guest, *files)


def state(guest, unit, status=0):
    [found] = enx(guest, "status", unit, status=status)["units"]
    return found


def systemd_says(guest, unit, name):
    return sh(guest, f"systemctl show -P {name} {unit}").strip()


class Suspect:
    """A service that takes the steps that it is told to, and then stays."""

    def __init__(self, guest, *lines):
        self.guest, self.home = guest, guest.tmpdir("nobody")
        self.program = f"/usr/local/bin/suspect{next(numbers)}"
        sh(guest, f"cp {STEPS} {self.program}; : >{self.home}/steps")
        self.unit = new_unit(
            guest,
            f"ExecStart={self.program} $STEPS stay",
            f"EnvironmentFile={self.home}/steps",
            f"WorkingDirectory={self.home}",
            f"StandardOutput=truncate:{self.home}/out",
            "StandardError=journal",
            "User=nobody",
            *lines,
        )

    def survives(self, steps):
        guest, home = self.guest, self.home
        guest.write(home / "steps", f"STEPS={steps}\n")
        sh(guest, f"systemctl stop {self.unit}; rm -rf {home}/marker {home}/out")
        sh(guest, f"systemctl reset-failed; systemctl start {self.unit}")

        def outcome():
            if guest.exists(home / "out") and "ready" in guest.read(home / "out"):
                return "lives"
            return guest.run(["systemctl", "is-failed", self.unit]).status == 0 and "killed"

        lives = eventually(outcome) == "lives"
        assert guest.exists(home / "marker") == lives
        assert lives or systemd_says(guest, self.unit, "ExecMainStatus") == "9"
        return lives

    def logged(self, total):
        """Its violations, once the journal has that many reports."""

        def complete():
            found = enx(self.guest, "log", self.unit)["violations"]
            return sum(entry["count"] for entry in found) >= total and found

        return eventually(complete)


def live_through_a_false_alarm(guest):
    """From a kill, by way of the log and audit mode, to an exemption and its end."""
    suspect = Suspect(guest)
    unit = suspect.unit
    enx(guest, "enable", unit)
    assert not suspect.survives("bad-stack")
    assert state(guest, unit, status=1)["state"] == "failed"
    [entry] = suspect.logged(1)
    assert (entry["count"], entry["kills"], entry["reason"]) == (1, 1, "no-call")
    frames = [frame for frame in entry["frames"] if not frame["frame"].startswith("libc.so.6+")]
    symbols = [frame["symbol"].split("+")[0].split(".")[0] for frame in frames]
    assert symbols == ["create", "create_under", "create"]
    [own] = [found for found in entry["objects"] if found["path"] == suspect.program]
    assert bytes.fromhex(own["build_id"]) in STEPS.read_bytes() and len(own["build_id"]) == 40
    assert entry["advice"].endswith(f"enx allow --now {unit}.service {entry['id']}")

    enx(guest, "enable", "--audit", unit)
    assert suspect.survives("bad-stack " * 50)
    [again] = suspect.logged(51)
    assert (again["id"], again["count"], again["kills"]) == (entry["id"], 51, 1)
    assert again["first"] == entry["first"] < again["last"]
    assert int(sh(guest, f"journalctl -k | grep -c '{unit}.service'")) < 15
    [process] = state(guest, unit)["processes"]
    assert (process["mode"], process["violations"]) == ("audit", 50)

    enx(guest, "enable", unit)
    assert enx(guest, "allow", unit, entry["id"][:8].upper())["restart_needed"]
    assert not suspect.survives("foreign-stack")
    assert not suspect.survives("bad-origin")
    assert suspect.survives("bad-stack")
    found = state(guest, unit, status=1)
    assert (found["allowed"], found["state"], found["kills"]) == ([entry["id"]], "full", 3)
    origin = suspect.logged(53)[-1]
    assert origin["advice"].endswith(f"enx allow --now {unit}.service {origin['id']}")
    assert enx(guest, "allow", unit, origin["id"])["changed"]
    assert suspect.survives("bad-origin")
    enx(guest, "allow", "--remove", unit, origin["id"])
    assert not suspect.survives("bad-origin")
    assert suspect.survives("bad-stack")

    # The build ID stays, as it does when a file is patched.
    sh(guest, f"cd /usr/local/bin; cp {STEPS} new; echo >>new; mv new {suspect.program}")
    found = state(guest, unit, status=1)
    assert (found["allowed"], found["lapsed"]) == ([], [entry["id"]])
    assert not suspect.survives("bad-stack")
    enx(guest, "disable", unit)
    assert suspect.survives("bad-stack")
