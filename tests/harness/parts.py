"""The parts into which `make test-full` divides pytest's tests. Each test is in exactly one."""

from fnmatch import fnmatchcase

# A test belongs to the first part that has a piece of its ID. A * stands for any text.
PARTS = {
    "platform": ["guest-sid", "+2.3", "+2.4"],
    "fuzz": ["test_the_fuzzer_finds_nothing"],
    "requests": ["test_a_million_random_requests"],
    "churn": ["test_sanitized.py::test_short_lived_threads"],
    "sanitized": ["module/test_sanitized.py"],
    "debug-programs": [f"tests/{name}/*guest-debug" for name in ("awkward", "compat", "calls")],
    "debug": ["guest-debug"],
    "generated": ["tests/generated/"],
    "cpython": ["compat/test_cpython.py"],
    "stress": ["compat/test_stress_ng.py"],
    "runtimes": ["compat/test_runtimes.py"],
    "dwarf": ["compat/test_dwarf.py"],
    "walks": ["compat/test_walks.py"],
    "software": ["compat/test_software.py"],
    "compat": ["tests/compat/"],
    "daemons": ["service/test_daemons.py"],
    "operator": ["service/test_operator.py", "service/test_kills.py"],
    "packages": ["service/test_packages.py", "service/test_systemd.py"],
    "container": ["service/test_container.py"],
    "released": ["test_older.py", "test_released.py"],
    "bench": ["core/test_bench.py"],
    "guests": ["guest-"],
    "rest": [""],
}


def part_of(test_id: str) -> str:
    return next(
        name
        for name, pieces in PARTS.items()
        if any(fnmatchcase(test_id, f"*{piece}*") for piece in pieces)
    )
