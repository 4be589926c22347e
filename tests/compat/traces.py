"""Usage: traces.py DIRECTORY

Reads the files of `strace -ff -y`. Prints, as JSON, each program that was run with the code
that it mapped and the calls that it and its forks made.
"""

import json
import os
import re
import sys
from collections import defaultdict
from pathlib import Path

# A number that no call has does nothing, and no table holds it.
CALL = re.compile(r"(?!syscall_0x)(\w+)\(")
EXEC = re.compile(r'execve\("(.*?)", .* = 0$|execveat\(\d+<(.*?)>, "", .* = 0$')
CHILD = re.compile(r"(?:clone3?|v?fork)\(.* = (\d+)$")
CODE = re.compile(r"mmap\(.*PROT_EXEC, MAP_PRIVATE\|MAP_FIXED\|MAP_DENYWRITE, \d+<(.*?)>")


def main(directory):
    files = {int(path.suffix[1:]): path for path in Path(directory).iterdir()}
    programs = defaultdict(lambda: {"calls": set(), "code": set()})
    pending = [(min(files), None)]
    while pending:
        pid, program = pending.pop()
        for line in files.pop(pid).read_text(errors="replace").splitlines():
            if program and (found := CALL.match(line)):
                programs[program]["calls"].add(found[1])
            if found := EXEC.match(line):
                program = found[1] or found[2]
            elif (found := CHILD.match(line)) and int(found[1]) in files:
                pending.append((int(found[1]), program))
            elif (found := CODE.match(line)) and os.path.exists(found[1]):
                programs[program]["code"].add(found[1])
    json.dump(programs, sys.stdout, default=sorted)


if __name__ == "__main__":
    main(*sys.argv[1:])
