"""scripts/layers refuses each kind of use that it is there to refuse."""

import subprocess

import pytest
from harness import REPO

SOUND = {
    "include/enx/abi.h": "",
    "core/map/map.h": "#include <enx/abi.h>",
    "libenx/base/sys.h": "",
    "libenx/checks/args.h": '#include "libenx/base/sys.h"\n#include "core/map/map.h"',
    "libenx/checks/args.c": '#include "args.h"',
}
FAULTS = {
    "higher layer": {"libenx/base/sys.c": '#include "libenx/checks/args.h"'},
    "beside it": {"core/calls/names.c": '#include "core/map/map.h"'},
    "another part": {"tools/enx/main.c": '#include "../../libenx/base/sys.h"'},
    "stay independent": {"libenx/checks/flow.c": '#include "args.h"'},
    "a circle": {
        "libenx/base/sys.c": '#include "text.h"',
        "libenx/base/text.h": '#include "sys.h"',
    },
    "2 files named": {"libenx/gate/args.c": ""},
    "the limit is": {f"kmod/base/{number}.c": "" for number in range(31)},
    "in no layer": {"kmod/misc/other.c": ""},
}


def check(tree, files, *arguments):
    for name, text in files.items():
        (tree / name).parent.mkdir(parents=True, exist_ok=True)
        (tree / name).write_text(text + "\n")
    command = [REPO / "scripts/layers", *arguments]
    return subprocess.run(command, cwd=tree, capture_output=True, text=True, check=False)


@pytest.mark.parametrize("words", FAULTS)
def test_a_fault_is_named(tmp_path, words):
    assert check(tmp_path, SOUND).returncode == 0
    result = check(tmp_path, FAULTS[words])
    assert result.returncode == 1 and words in result.stderr, result


def test_a_circle_that_only_the_symbols_show(tmp_path):
    folder = tmp_path / "kmod/base"
    calls = "void enx_a(void), enx_b(void); void enx_{}(void) {{ enx_{}(); }}"
    files = {f"kmod/base/{a}.c": calls.format(a, b) for a, b in ("ab", "ba")}
    assert check(tmp_path, files).returncode == 0
    subprocess.run(["cc", "-c", "a.c", "b.c"], cwd=folder, check=True)
    assert "a circle" in check(tmp_path, {}, "kmod=kmod").stderr
