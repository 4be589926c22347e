"""The machines that tests run on. Each starts on first use and serves the whole session.

host     this machine, without the module
root     the Debian test root, without the module
user     the same, with the `user` back end; the two above have `wrappers`
guest    the test root in QEMU with the module, once for each of ENX_TEST_KERNELS
machine  host, then each guest
debian   root, in USER_TOO also user, then each guest: for programs from the test root's packages

In the directories of PORTABLE, all but `root` also stand for each of ENX_TEST_PLATFORMS.
"""

import sys
from contextlib import ExitStack

import pytest
from harness import KERNELS, REPO, SEED, Guest, Host, Root, hand_of
from harness.parts import PARTS, part_of
from harness.platforms import DEBIAN_13, PLATFORMS, glibc_of, kernel_of

GUESTS = [f"guest-{kernel}" for kernel in KERNELS]
DEBUG = "guest-debug"
STOCK = [guest for guest in GUESTS if guest != DEBUG]
# `make test` runs one in so many of the cases that are marked `sampled`.
SAMPLE = 3
# And one in so many of all the cases on another platform.
PLATFORM_SAMPLE = 16
PORTABLE = {"awkward", "platforms", "user", "violations"}
USER_TOO = {"awkward", "calls", "compat", "generated", "unusual"}
OTHER_GUESTS = [f"guest-{name}" for name in PLATFORMS]
OTHER_ROOTS = sorted({f"root+{glibc_of(name)}" for name in PLATFORMS if glibc_of(name)})
OTHER_USERS = [name.replace("root", "user") for name in OTHER_ROOTS]


def pytest_addoption(parser):
    parser.addoption("--part", choices=PARTS, help="run one part of `make test-full`")


def pytest_configure():
    if not KERNELS:
        raise pytest.UsageError("ENX_TEST_KERNELS names no kernel")
    if (REPO / "Makefile").stat().st_mode & 0o004 == 0 or REPO.stat().st_mode & 0o005 != 0o005:
        raise pytest.UsageError(f"tests run as other users too: chmod -R a+rX {REPO}")


def pytest_report_header():
    return f"ENX_TEST_SEED={SEED} repeats this run"


def pytest_generate_tests(metafunc):
    directory = metafunc.definition.path.parent.name
    guests, roots = GUESTS, []
    if named := metafunc.definition.get_closest_marker("kernel"):
        # pytest 7 keeps a fixture only while its parameter is the same object.
        guests = [sys.intern(f"guest-{named.args[0]}")]
    elif directory in PORTABLE:
        guests, roots = GUESTS + OTHER_GUESTS, OTHER_ROOTS
    elif directory == "module" and not metafunc.definition.get_closest_marker("one_kernel"):
        guests = GUESTS + [name for name in OTHER_GUESTS if not glibc_of(name)]
    users = ["user", *(OTHER_USERS if directory in PORTABLE else [])]
    if directory == "compat":
        users += [name for name in OTHER_USERS if glibc_of(name) == glibc_of(DEBIAN_13)]
    choices = {
        "guest": guests,
        "machine": ["host", *roots, *guests],
        "debian": ["root", *roots, *(users if directory in USER_TOO else []), *guests],
    }
    # Elsewhere, "user" is a test's own parameter.
    if directory in PORTABLE | USER_TOO:
        choices["user"] = users
    if roots:
        choices["host"] = ["host", *roots]
    for fixture in sorted(choices.keys() & metafunc.fixturenames):
        metafunc.parametrize(fixture, choices[fixture], indirect=True, scope="session")


def machines_of(item, names):
    params = item.callspec.params if hasattr(item, "callspec") else {}
    return [value for value in params.values() if isinstance(value, str) and value in names]


def guests_of(item):
    return machines_of(item, GUESTS + OTHER_GUESTS)


def runs_on_host_alone(item):
    elsewhere = {"root", "installed", "guest", "own_guest"} & {
        *item.fixturenames,
        *(mark.name for mark in item.iter_markers()),
    }
    return not (
        elsewhere
        or guests_of(item)
        or machines_of(item, ["root", "user", *OTHER_ROOTS, *OTHER_USERS])
    )


def is_too_slow(item):
    """The debug kernel is many times slower, and so is a run of CPython's suite on each kernel."""
    if item.get_closest_marker("one_kernel"):
        return guests_of(item) not in ([], STOCK[-1:], [f"guest-{DEBIAN_13}"])
    return DEBUG in guests_of(item) and item.get_closest_marker("full")


def cannot_run(item):
    if item.get_closest_marker("stock_kernel") and DEBUG in guests_of(item):
        return True
    return item.get_closest_marker("needs_debians_glibc") and "+2.34" in item.name


def is_out_of_turn(item):
    """For `make test`, deals the tests out among Debian's kernels, anew for each commit."""
    if machines_of(item, OTHER_GUESTS + OTHER_ROOTS + OTHER_USERS):
        return item.path.parent.name != "platforms" and hand_of(item.name, PLATFORM_SAMPLE) != 0
    guest = next(iter(guests_of(item)), None)
    share = SAMPLE if len(STOCK) > 1 and item.get_closest_marker("sampled") else 1
    if guest is None:
        return hand_of(item.name, share) != 0
    if guest not in STOCK:
        return False
    return hand_of(item.name.replace(guest, ""), len(STOCK) * share) != STOCK.index(guest)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    """In a parallel run, each guest boots in one process, and those start first."""
    items[:] = [item for item in items if not is_too_slow(item) and not cannot_run(item)]
    if part := config.getoption("part"):
        items[:] = [item for item in items if part_of(item.nodeid) == part]
    for item in items:
        guests = guests_of(item)
        if guests:
            item.add_marker("guest")
        if runs_on_host_alone(item):
            item.add_marker("host")
        if is_out_of_turn(item):
            item.add_marker("full")
        group = guests[0].partition("+")[0] if guests else item.path.stem
        item.add_marker(pytest.mark.xdist_group(group))
    items.sort(key=lambda item: not item.get_closest_marker("guest"))


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    """Whatever a test needs is installed for it, so a skip can only hide a fault."""
    report = (yield).get_result()
    if report.skipped:
        report.outcome = "failed"
        report.longrepr = f"tests may not skip or expect failure: {report.longrepr}"
        vars(report).pop("wasxfail", None)


@pytest.fixture(scope="session")
def machines():
    with ExitStack() as stack:
        kernels = {*KERNELS, *map(kernel_of, PLATFORMS)}
        every = [Host(), Root(), *map(Guest, kernels)]
        named = {machine.name: stack.enter_context(machine) for machine in every}
        named["user"] = named["root"].with_user_backend()
        for name in OTHER_GUESTS + OTHER_ROOTS + OTHER_USERS:
            named[name] = named[name.partition("+")[0]].with_glibc(glibc_of(name))
        yield named


@pytest.fixture(scope="session")
def host(machines, request):
    return machines[getattr(request, "param", "host")]


@pytest.fixture(scope="session")
def root(machines):
    return machines["root"]


@pytest.fixture(scope="session")
def user(machines, request):
    return machines[request.param]


@pytest.fixture(scope="session")
def guest(machines, request):
    return machines[request.param]


@pytest.fixture(scope="session")
def machine(machines, request):
    return machines[request.param]


@pytest.fixture(scope="session")
def debian(machines, request):
    return machines[request.param]
