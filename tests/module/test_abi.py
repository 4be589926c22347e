"""Each answer that include/enx/abi.h promises, as an unprivileged user gets it."""

import re

import pytest
from harness import REPO, Guest
from module import ABI

HEADER = (REPO / "include/enx/abi.h").read_text()
OPS = {name.lower(): int(op) for name, op in re.findall(r"#define ENX_OP_(\w+) (\d+)", HEADER)}
LIMIT = {name: int(value) for name, value in re.findall(r"#define ENX_MAX_(\w+) (\d+)", HEADER)}
SITES = ["elsewhere", "authorise", "update", "raw"]
CODE = ["gate", "touch", "echo", "authorise_site", "update_site", "raw_site", "libc", "loader"]
KERNEL_ADDRESS = 0xFFFF_FFFF_8100_0000
OPENAT = 257


def ask(guest, *arguments, user="nobody"):
    result = guest.run([ABI, *arguments], user=user)
    assert result.status == 0, result
    return result.stdout.strip()


ENROLMENTS = {
    "enrol": "0",
    "enrol-twice": "EEXIST",
    "enrol-in-child": "EEXIST",
    "enrol-after-exec": "0",
    "enrol-with-threads": "EBUSY",
    "enrol-from 1 0": "EPROTO",
    "enrol-from 1 95": "EPROTO",
    "enrol-from 1 97": "EPROTO",
    f"enrol-from 1 {2**32 + 96}": "EPROTO",
    "enrol-from 0 96": "EFAULT",
    "enrol-from 2 96": "EFAULT",
    f"enrol-from {KERNEL_ADDRESS} 96": "EFAULT",
    f"enrol-from {2**63} 96": "EFAULT",
    "enrol-with-word 0 0": "EPROTO",
    "enrol-with-word 0 1000": "EPROTO",
    **{f"enrol-with-word {field} {2**31}": "EINVAL" for field in (1, 2, 3)},
    **{f"enrol-with-code anonymous {field}": "EINVAL" for field in range(len(CODE))},
    "enrol-with-code file 6": "0",
    **{f"enrol-with-code {kind} 6": "EINVAL" for kind in ["memfd", "writable", "shared", "data"]},
    "enrol-with-code file 0": "EINVAL",
}


@pytest.mark.parametrize("case", ENROLMENTS)
def test_enrolment(guest, case):
    assert ask(guest, *case.split()) == ENROLMENTS[case]


@pytest.mark.full
@pytest.mark.parametrize(
    ("case", "limit"),
    [("enrol-with-mappings", "MAPPINGS"), ("enrol-with-ranges", "RANGES"), ("seal-many", "RANGES")],
)
def test_limits(guest, case, limit):
    assert ask(guest, case, LIMIT[limit] - 100) == "0"
    assert ask(guest, case, LIMIT[limit] + 1) == "E2BIG"


def request(guest, state, site, op, a=0, b=0, offset=0):
    return ask(guest, "request", state, SITES.index(site), OPS.get(op, op), a, b, offset)


@pytest.mark.parametrize("state", ["outside", "enrolled"])
@pytest.mark.parametrize("op", [0, max(OPS.values()) + 1, 2**32 + 1])
def test_an_unknown_operation(guest, state, op):
    assert request(guest, state, "raw", op) == "EOPNOTSUPP"


@pytest.mark.parametrize("op", [op for op in OPS if op != "enrol"])
def test_nothing_but_enrolment_is_open_to_outsiders(guest, op):
    assert request(guest, "outside", op if op in SITES else "raw", op) == "EPERM"


@pytest.mark.parametrize(
    ("op", "site"),
    [
        (op, site)
        for op, own in [("authorise", "authorise"), ("update", "update"), ("report", "raw")]
        for site in SITES
        if site != own
    ],
)
def test_an_operation_has_one_site(guest, op, site):
    assert request(guest, "enrolled", site, op, OPENAT) == "EPERM"
    # After one authorisation, the module has a fast path for the next.
    assert request(guest, "authorised", site, op, OPENAT) == "EPERM"


@pytest.mark.parametrize(
    "op",
    [
        "seal",
        "policy",
        "programs",
        "pick",
        "extend",
        "object",
        "exempt",
        "commit",
        "fetch",
        "echoed",
    ],
)
def test_an_operation_out_of_turn(guest, op):
    assert request(guest, "enrolled", "raw", op, "page", 4096) == "EPERM"


@pytest.mark.parametrize(
    ("site", "start", "size", "answer"),
    [
        ("raw", "page", 4096, "0"),
        ("elsewhere", "page", 4096, "EPERM"),
        ("raw", "page", 0, "EINVAL"),
        ("raw", "page", 2**64 - 4096, "EINVAL"),
        ("raw", KERNEL_ADDRESS, 4096, "EINVAL"),
    ],
)
def test_sealing(guest, site, start, size, answer):
    assert request(guest, "updating", site, "seal", start, size) == answer


@pytest.mark.parametrize(
    ("op", "start", "size", "answer"),
    [
        ("object", "page", 23, "EPROTO"),
        ("object", "page", 24, "EINVAL"),
        ("object", KERNEL_ADDRESS, 24, "EFAULT"),
        ("exempt", "page", 512, "0"),
        ("exempt", "page", LIMIT["EXEMPTIONS"] + 1, "E2BIG"),
        ("exempt", KERNEL_ADDRESS, 1, "EFAULT"),
    ],
)
def test_objects_and_exemptions(guest, op, start, size, answer):
    assert request(guest, "updating", "raw", op, start, size) == answer


POLICIES = {
    "0 0 0 0": "0",
    f"{LIMIT['PINS']} 0 1 13": "0",
    "3 0xfffd 0 0": "0",
    "3 0xfffc 7 0": "0",
    "1 0xfffb 0 0": "EINVAL",
    f"{LIMIT['PINS'] + 1} 0 0 0": "E2BIG",
    "1 1024 0 0": "EINVAL",
    f"0 0 {2**31} 0": "EINVAL",
    "0 0 0 512": "EINVAL",
}


@pytest.mark.parametrize("case", POLICIES)
def test_policy(guest, case):
    assert ask(guest, "policy", *case.split()) == POLICIES[case]


@pytest.mark.parametrize(
    ("start", "size", "answer"),
    [("page", 0, "EINVAL"), ("page", 265, "EINVAL"), (KERNEL_ADDRESS, 264, "EFAULT")],
)
def test_a_policy_that_cannot_be_read(guest, start, size, answer):
    assert request(guest, "updating", "raw", "policy", start, size) == answer


@pytest.mark.parametrize(
    ("case", "answer"),
    [
        ("0 0 1", "0"),
        (f"{LIMIT['PROGRAMS']} 0 1", "0"),
        (f"{LIMIT['PROGRAMS'] + 1} 0 1", "E2BIG"),
        ("8 47 1", "EINVAL"),
        ("8 0 2", "EEXIST"),
    ],
)
def test_programs(guest, case, answer):
    assert ask(guest, "programs", *case.split()) == answer


EXTENSIONS = {
    "extend 6 0 1": "0",
    "extend 6 0 2": "EEXIST",
    "extend 0 2 1": "0",
    "extend 0 4 1": "EINVAL",
    "extend 1 0 1": "EINVAL",
    f"extend 1 {LIMIT['GATE_STACKS']} 1": "0",
    f"extend 1 {LIMIT['GATE_STACKS'] + 1} 1": "EINVAL",
    "extend 2 8 1": "EINVAL",
    f"extend 2 {KERNEL_ADDRESS} 1": "EINVAL",
    "extend 3 4096 1": "EINVAL",
    f"extend 3 {2**64 - 4096} 1": "EINVAL",
    "extend 4 4096 1": "EINVAL",
    f"extend 5 {KERNEL_ADDRESS} 1": "EINVAL",
    "extend-with-threads": "EBUSY",
    f"request updating 3 {OPS['extend']} page 39 0": "EPROTO",
    f"request updating 3 {OPS['extend']} {KERNEL_ADDRESS} 40 0": "EFAULT",
}


@pytest.mark.parametrize("case", EXTENSIONS)
def test_extension(guest, case):
    assert ask(guest, *case.split()) == EXTENSIONS[case]


def test_picks_that_cannot_be_read(guest):
    assert request(guest, "updating", "raw", "pick", KERNEL_ADDRESS) == "EFAULT"


@pytest.mark.parametrize(
    ("case", "answer"), [("again", "0"), ("after-call", "EPERM"), ("after-signal", "EPERM")]
)
def test_what_ends_an_update(guest, case, answer):
    assert ask(guest, f"update-{case}") == answer


def test_an_update_goes_through_the_gate(guest):
    def sent_back(op, site):
        before = guest.counters()["sent_back"]
        request(guest, "enrolled", site, op)
        return guest.counters()["sent_back"] - before

    assert sent_back("update", "update") > sent_back("commit", "raw")


def test_nonces_vary_in_every_bit_but_the_verdict_and_the_sign(guest):
    assert int(ask(guest, "nonce-bits"), 16) | 2**63 == 2**64 - 8


@pytest.mark.parametrize(
    ("buffer", "answer"), [(0, "value"), (4096, "EFAULT"), (KERNEL_ADDRESS, "EFAULT")]
)
def test_fetching_a_line(guest, buffer, answer):
    assert ask(guest, "fetch", buffer) == answer


def test_without_the_module_a_request_is_harmless(host):
    assert ask(host, "enrol") == "value"


def test_the_first_process_of_a_namespace_may_enrol(guest):
    assert guest.run(["unshare", "--pid", "--fork", ABI, "enrol"]).check().stdout == "0\n"


@pytest.mark.sampled
def test_the_first_process_of_the_machine_may_not(guest):
    with Guest(guest.kernel, init=[ABI, "enrol-as-init"]) as fresh:
        assert fresh.read("/run/enrolled") == "EPERM\n"
