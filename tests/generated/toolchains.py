"""Chooses a compiler, a linker and options that go together."""

import random

LEVELS = {"gcc": "0 1 2 2 3 s g", "clang": "0 1 2 2 3 s z"}
MODELS = ["", "", "-mcmodel=medium", "-mcmodel=large"]
# Each is added to one build in five.
OPTIONS = [
    "-fno-plt",
    "-fno-omit-frame-pointer",
    "-fno-asynchronous-unwind-tables",
    "-fstack-protector-all",
    "-fstack-clash-protection",
    "-fpatchable-function-entry=5",
    "-ffunction-sections -fdata-sections -Wl,--gc-sections",
    "-s",
    "-Wl,-z,now",
    "-Wl,-z,norelro",
]
OWN_OPTIONS = {
    "gcc": ["-fzero-call-used-regs=all", "-mharden-sls=all", "-mtls-dialect=gnu2"],
    "clang": ["-mharden-sls=all"],
    "bfd": ["-Wl,-z,noseparate-code", "-Wl,-z,pack-relative-relocs", "-Wl,--no-relax"],
    "gold": ["-Wl,--icf=safe"],
    "lld": ["-Wl,--icf=all", "-Wl,-z,pack-relative-relocs", "-Wl,--no-rosegment"],
    "mold": ["-Wl,--icf=all", "-Wl,--no-relax"],
}
# These change how a branch is made, so a build has at most one of them.
BRANCHES = {
    "gcc": [
        "-fcf-protection",
        "-mindirect-branch=thunk",
        "-mindirect-branch=thunk-inline",
        "-mfunction-return=thunk",
        "-mfunction-return=thunk-inline",
        "-mindirect-branch=thunk -mfunction-return=thunk -mindirect-branch-register",
        "-mindirect-branch=thunk-inline -mfunction-return=thunk-inline",
    ],
    "clang": ["-fcf-protection", "-mretpoline", "-mlvi-cfi", "-mlvi-hardening"],
}
PLTS = {
    "bfd": ["-Wl,-z,ibtplt"],
    "gold": [],
    "lld": ["-Wl,-z,retpolineplt", "-Wl,-z,force-ibt"],
    "mold": ["-Wl,-z,ibt"],
}


def toolchain(choose: random.Random) -> list[str]:
    """A command that compiles and links."""
    compiler, linker = choose.choice(sorted(LEVELS)), choose.choice(sorted(PLTS))
    model = choose.choice(MODELS)
    branches = choose.choice(["", "", *BRANCHES[compiler]])
    if compiler == "gcc" and "large" in model:
        # gcc cannot reach a thunk that far away.
        branches = branches.replace("thunk-inline", "thunk").replace("thunk", "thunk-inline")
    if (compiler, linker, model) == ("clang", "lld", "-mcmodel=medium"):
        # lld refuses one of clang's relocations.
        model = ""
    words = [
        compiler,
        f"-fuse-ld={linker} -O{choose.choice(LEVELS[compiler].split())} -Wl,-z,lazy",
        model,
        branches,
        choose.choice(["", *PLTS[linker]]),
        *(
            option
            for option in OPTIONS + OWN_OPTIONS[compiler] + OWN_OPTIONS[linker]
            if choose.randrange(5) == 0
        ),
    ]
    return " ".join(words).split()
