"""The library's fast paths beside its full checks, on real stacks that are damaged at random.

They are the usual walk, the frames above main, values that are handed down, and knowing a
plugin by its build ID.
"""

import os
import struct

from harness import PROGRAMS, SEED

AWKWARD = PROGRAMS / "awkward/awkward"
BUILDS = ["O0", "O2", "Os", "fixed", "clang"]
COMMANDS = [
    *([AWKWARD, case] for case in ["plugins_at_one_address", "plugin_rewritten_in_place"]),
    *(
        [PROGRAMS / f"calls/sites-{build}", case]
        for build in BUILDS
        for case in ["one_of_few", "handed_down", "other_caller", "tail_call", "openat2"]
    ),
    *([PROGRAMS / "calls/pointers", case] for case in ["other_given_pointer", "tail_index"]),
    [PROGRAMS / "awkward/exceptions", "throw_and_catch"],
    ["python3", "-Ic", "import ssl, sqlite3, tempfile; sqlite3.connect('db').execute('vacuum')"],
    ["git", "init", "--quiet"],
    ["perl", "-MPOSIX", "-e", "POSIX::open('/dev/null')"],
]
TOTALS = struct.Struct("10Q")


def test_a_fast_path_never_passes_what_the_full_check_refuses(root):
    totals = root.tmpdir() / "totals"
    root.write(totals, TOTALS.pack(SEED << 32, *[0] * 9))
    for command in COMMANDS:
        home = root.tmpdir()
        library = PROGRAMS / "unit/fastpaths/libenx.so"
        env = {"LD_PRELOAD": library, "TOTALS": totals, "MARKER": home / "marker"}
        root.run(command, env=env, cwd=home).check()
    _, *counts = TOTALS.unpack(os.fsencode(root.read(totals)))
    for index, kind in enumerate(["walks", "arguments", "identities"]):
        passed, refused, wrongly_passed = counts[3 * index : 3 * index + 3]
        assert wrongly_passed == 0, kind
        assert min(passed, refused) > 200, kind
